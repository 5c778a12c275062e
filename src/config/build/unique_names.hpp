#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace rackcast {

// The first use of a name keeps it; later uses get -0, -1 and so on, passing over names that are taken.
// It remembers only the names that were asked for, which must outlive it.
class UniqueNames {
 public:
  [[nodiscard]] std::string take(std::string_view name);
  void take(std::string_view name, std::uint32_t copies, std::vector<std::string>& names);

 private:
  // Each name that was asked for is taken, and so are all its suffixes below this one.
  std::map<std::string_view, std::uint64_t> next_suffix_;
  bool some_name_has_suffix_ = false;
};

}  // namespace rackcast
