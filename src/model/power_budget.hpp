#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <optional>

#include "model/series.hpp"

namespace rackcast {

// A load may be this far above a budget and still count as within it, so that rounding decides nothing.
inline constexpr double budget_tolerance_w = 0.001;

// The highest load that a site's scheduler may plan for: a fixed power, a trace, or the lower of the two.
struct PowerBudget {
  std::optional<double> fixed_w;
  SharedSeries trace;

  [[nodiscard]] bool is_set() const { return fixed_w || trace; }
  [[nodiscard]] double in_row_w(std::size_t row) const { return std::min(trace->values[row], ceiling_w()); }
  // Infinite if the site has no budget.
  [[nodiscard]] double at_w(Millis time_since_1970) const {
    return trace ? in_row_w(trace->row_at(time_since_1970)) : ceiling_w();
  }
  bool operator==(const PowerBudget&) const = default;

 private:
  [[nodiscard]] double ceiling_w() const { return fixed_w.value_or(std::numeric_limits<double>::infinity()); }
};

}  // namespace rackcast
