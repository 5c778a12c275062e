#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "climate/workflow/layout.hpp"

namespace rackcast {

// Values of one coordinate: `3` or `[2:last:2]`.
struct CoordinateRange {
  static constexpr std::int64_t the_last = -1;
  std::int64_t first = 1;
  std::int64_t last = the_last;
  std::int64_t step = 1;

  [[nodiscard]] CoordinateRange ending_at(std::int64_t highest) const;
};

// A selector of a `*_FROM` key, or the value of a `*_TO` key.
struct Selection {
  enum class Kind : std::uint8_t { natural, all, none, list, previous, grouped };

  Setting setting;
  Kind kind = Kind::list;
  std::vector<CoordinateRange> ranges;  // Only a list has ranges.
  std::int64_t amount = 1;              // How many splits back, or how many in a group.

  // Whether `all`, or the list, holds a value of a coordinate that goes up to `highest`.
  [[nodiscard]] bool holds(std::int64_t value, std::int64_t highest) const;
};

// One level of a dependency's map.
struct DependencyFilter {
  std::optional<Selection> selector;                // The jobs to which this level applies. The top level has none.
  std::array<std::optional<Selection>, 4> targets;  // The parents that it selects, for each axis.
  std::optional<bool> needs_only_start;
  Axis branch_axis = date_axis;
  std::vector<DependencyFilter> branches;
};

struct Dependency {
  Setting setting;
  std::uint32_t parent_section = 0;
  std::int64_t offset = 0;
  DependencyFilter filter;
};

// For each section, its dependencies on sections that exist.
[[nodiscard]] std::vector<std::vector<Dependency>> read_dependencies(const Configuration& configuration,
                                                                     const JobLayout& layout, Warnings& warnings);

}  // namespace rackcast
