#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace rackcast::testing {

// A new folder that is removed with this object.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  // Makes the folders on the way, and returns the file's path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

// The message with which `step` refuses its input, or "accepted".
[[nodiscard]] std::string refusal_of(const std::function<void()>& step);

}  // namespace rackcast::testing
