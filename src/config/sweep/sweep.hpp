#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "config/schema/normaliser.hpp"
#include "config/sweep/sweep_path.hpp"

namespace rackcast {

inline constexpr std::size_t most_runs = 1'000'000;

// One entry of `sweep`.
struct SweptPath {
  std::string text;
  Json definition;
  std::vector<SweepStep> steps;
  // The path's number among the paths that add scenarios, or the number of the path that it follows.
  std::size_t axis = 0;
  std::vector<Json> written;
  std::vector<Json> settings;  // One for each of `written`.
  std::size_t unread = 0;      // Values that were left out, since the sweep is too large anyway.

  void refuse(Findings& findings, std::string_view complaint) const;
  void warn(Findings& findings, std::string_view complaint) const;
};

// The paths of a sweep, still without values. Wrong ones are reported and left out.
[[nodiscard]] std::vector<SweptPath> read_swept_paths(const Json& sweep, std::span<const JsonMember> additions,
                                                      Findings& findings);

// Fills in values and axes, with repeats dropped. A path that gets no value is reported and left out.
void read_swept_values(std::vector<SweptPath>& paths, Normaliser& normaliser, const InputFiles& files,
                       const TraceCatalog& traces, Findings& findings);

}  // namespace rackcast
