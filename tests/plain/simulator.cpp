#include "plain/simulator.hpp"

#include "plain/accounts.hpp"

namespace rackcast::testing::plain {

std::optional<Outcome> simulate_plainly(const Scenario& scenario, std::size_t max_stretches) {
  const std::optional<History> history = history_of(scenario, max_stretches);
  if (!history) return std::nullopt;
  const Supplies supplies = supplies_of(scenario, *history);
  const Record record{scenario, *history, supplies};
  Outcome outcome{.summary = summary_row(record)};
  add_sampled_rows(record, outcome);
  outcome.rows(Table::job) = job_rows(record);
  return outcome;
}

}  // namespace rackcast::testing::plain
