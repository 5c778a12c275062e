#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "results/report/baseline.hpp"
#include "results/summary_table.hpp"

namespace rackcast {

// The rows that a page with room for about `room` holds, in order. If that is not all of them, they are: `required`,
// each figure's lowest and highest, those that no other beats on both waiting and carbon, cost or energy, a fair
// sample of whole scenarios, and the baselines of all these.
[[nodiscard]] std::vector<std::size_t> choose_shown_runs(const SummaryTable& summary, const Baseline& baseline,
                                                         std::span<const std::size_t> required, std::size_t room);

}  // namespace rackcast
