#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "config/schema/normaliser.hpp"
#include "config/sweep/sweep_path.hpp"

namespace rackcast {

inline constexpr std::size_t most_runs = 1'000'000;

// One of the lists that a sweep adds to those of the experiment.
struct SweptAxis {
  std::size_t number = 0;  // Its position among the lists of the sweep.
  std::size_t values = 0;
  std::size_t unread = 0;  // Values that were left out, since the sweep is too large anyway.
};

// One column that a sweep adds to the summary. Most are paths that set a key. The labels of a named list, and the
// factors of a list under `times`, set nothing and have no steps.
struct SweptPath {
  std::string text;
  Json definition;
  std::vector<SweepStep> steps;
  std::string list;  // The named list that the column belongs to, if any.
  // The path has a value for each combination of these, of which the last changes fastest. There is more than one only
  // if the path follows another with a list of factors.
  std::vector<SweptAxis> axes;
  std::vector<Json> written;
  std::vector<Json> settings;       // One for each of `written`.
  std::vector<bool> is_left_alone;  // By value: a row of a named list that does not set the path. It may be empty.

  [[nodiscard]] bool is_label() const { return steps.empty(); }
  [[nodiscard]] bool sets(std::size_t value) const { return is_left_alone.empty() || !is_left_alone[value]; }
  void refuse(Findings& findings, std::string_view complaint) const;
  void warn(Findings& findings, std::string_view complaint) const;
};

// The paths of a sweep, still without values. Wrong ones are reported and left out.
[[nodiscard]] std::vector<SweptPath> read_swept_paths(const Json& sweep, std::span<const JsonMember> additions,
                                                      const InputFiles& files, Findings& findings);

// Fills in values and axes, with repeats dropped. A path that gets no value is reported and left out.
void read_swept_values(std::vector<SweptPath>& paths, Normaliser& normaliser, const InputFiles& files,
                       const TraceCatalog& traces, Findings& findings);

}  // namespace rackcast
