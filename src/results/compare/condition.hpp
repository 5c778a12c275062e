#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/compare/compared_study.hpp"
#include "results/summary.hpp"

// The language of `compare --where`, `size --until` and `--baseline`. The report's filter reads it too, in
// web/conditions.js. Each refusal says what is wrong with a condition, without repeating its text.
namespace rackcast {

enum class Relation : std::uint8_t { less, at_most, greater, at_least, equal, unequal };

// "<=" for `at_most`.
[[nodiscard]] std::string_view sign_of(Relation relation);
// The relation that holds where this one does not.
[[nodiscard]] Relation opposite_of(Relation relation);

// NAME OP VALUE as it was written, such as "wait_p95_s<=3h" or "policy=Mem".
struct Condition {
  std::string name;
  Relation relation = Relation::equal;
  std::string value;

  [[nodiscard]] std::string text() const;
};

[[nodiscard]] Condition parse_condition(std::string_view text);

// A condition on a number.
struct Bound {
  Relation relation = Relation::equal;
  double limit = 0;

  // A number that is unknown meets no bound.
  [[nodiscard]] bool holds_for(std::optional<double> number) const;
  // Sums, and amounts written in another unit, are off in their last digits. Here, twelve equal digits are the limit.
  [[nodiscard]] bool holds_within_rounding(std::optional<double> number) const;
};

// Refuses a value that is no amount in `unit`.
[[nodiscard]] Bound bound_of(const Condition& condition, std::string_view unit);

// In any letter case. Null if the summary has no such figure.
[[nodiscard]] const SummaryColumn* find_figure(std::string_view name);
// The same, but an unknown name is refused with the nearest ones.
[[nodiscard]] const SummaryColumn& figure_called(std::string_view name);

// For each of the setting's values, whether it meets the condition. A text that no run has is refused.
[[nodiscard]] std::vector<bool> values_that_meet(const Condition& condition, const RunSetting& setting);

// "no run has X as its Y; there are ...".
[[nodiscard]] std::string lack_of_value(std::string_view value, const RunSetting& setting);

}  // namespace rackcast
