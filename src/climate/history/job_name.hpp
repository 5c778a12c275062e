#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "climate/workflow/configuration.hpp"

namespace rackcast {

// EXPID[_DATE][_MEMBER][_CHUNK][_SPLIT]_SECTION. A part that the name lacks is empty or 0.
struct JobName {
  std::string_view expid;
  std::int64_t date = 0;  // The digits YYYYMMDDhhmm.
  std::string_view member;
  std::int64_t chunk = 0;
  std::int64_t split = 0;
  std::string_view section;  // In the name's own letter case.
};

// Takes job names apart. The configuration, if any, settles what a name alone leaves open.
class JobNameReader {
 public:
  explicit JobNameReader(std::optional<Configuration> configuration);

  // The result borrows from `name`.
  [[nodiscard]] JobName read(std::string_view name);

 private:
  [[nodiscard]] std::string_view member_at_start_of(std::string_view words) const;
  [[nodiscard]] bool has_no_chunks(std::string_view section);

  std::optional<Configuration> configuration_;
  std::set<std::string, std::less<>> members_;
  std::map<std::string, bool, std::less<>> has_no_chunks_;
};

}  // namespace rackcast
