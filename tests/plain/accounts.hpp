#pragma once

#include "plain/cells.hpp"
#include "plain/history.hpp"
#include "plain/supply.hpp"

namespace rackcast::testing::plain {

struct Record {
  const Scenario& scenario;
  const History& history;
  const Supplies& supplies;
};

// The five tables that have rows for each sample.
void add_sampled_rows(const Record& record, Outcome& outcome);
[[nodiscard]] Rows job_rows(const Record& record);
[[nodiscard]] Row summary_row(const Record& record);
// `electricity_cost` is the bill until the last submission, if that is known.
void add_yearly_figures(const Record& record, std::optional<double> electricity_cost, Row& row);

[[nodiscard]] inline Range whole(auto count) { return exactly(static_cast<double>(count)); }

[[nodiscard]] inline double embodied_g(const Embodied& embodied, double time_ms) {
  return embodied.lifetime_years == 0 ? 0 : time_ms * embodied.carbon_kg * 1000 / (embodied.lifetime_years * 31'536e6);
}

}  // namespace rackcast::testing::plain
