#include <algorithm>
#include <vector>

#include "plain/accounts.hpp"

namespace rackcast::testing::plain {

Millis end_of_stragglers(const TaskSet& set) {
  std::vector<Millis> submissions;
  Millis first_end = never;
  for (const Task& task : set.tasks) {
    if (!task.recorded_wait) continue;
    submissions.push_back(task.submission);
    first_end = std::min(first_end, task.submission + *task.recorded_wait + task.profile.length());
  }
  const auto earlier = static_cast<double>(std::erase_if(submissions, [&](Millis time) { return time < first_end; }));
  const auto later = static_cast<double>(submissions.size());
  if (later < 100 || submissions.front() < one_hour || !set.tasks.front().recorded_wait) return Millis{0};
  const double expected = later * in_ms(submissions.front()) / in_ms(submissions.back() - submissions.front());
  return expected >= 20 && 2 * earlier < expected ? submissions.front() : Millis{0};
}

void add_yearly_figures(const Record& record, std::optional<double> electricity_cost, Row& row) {
  const Scenario& scenario = record.scenario;
  const std::vector<Task>& specs = scenario.workload.tasks->tasks;
  const Millis window = last_submission(scenario);
  const Millis since = end_of_stragglers(*scenario.workload.tasks);
  const double years = in_ms(window - since) / (365 * 24 * 3.6e6);

  double energy_j = 0;
  for (std::size_t index = 0; index < record.history.stretches.size(); ++index) {
    if (record.history.stretches[index].to > window) break;
    if (record.history.stretches[index].from < since) continue;
    for (const std::vector<Supply>& site : record.supplies) energy_j += site[index].grid_j;
  }
  double submitted = 0;
  double done = 0;
  double done_before = 0;
  double slack = 1e-9;  // The product rounds the work that a failure costs to a millisecond.
  for (std::size_t task = 0; task < specs.size(); ++task) {
    const double core_hours_per_ms = specs[task].cpu_count * specs[task].node_count / 3.6e6;
    submitted += core_hours_per_ms * in_ms(specs[task].profile.length());
    done += core_hours_per_ms * record.history.trace_ms_at_last_submission[task];
    done_before += core_hours_per_ms * record.history.trace_ms_after_stragglers[task];
    slack += core_hours_per_ms * 8;
  }
  double cost = electricity_cost.value_or(0) / years;
  for (const Asset& asset : scenario.topology->assets) {
    for (std::int64_t each = 0; each < asset.count; ++each) {
      cost += asset.yearly_cost + (asset.purchase_price == 0 ? 0 : asset.purchase_price / asset.lifetime_years);
    }
  }

  const bool is_long = window - since >= one_day;
  const bool has_cost = is_long && electricity_cost && !scenario.topology->assets.empty();
  const double done_within = done - done_before;
  const auto [least, most] =
      std::minmax({cost * years / (done_within + slack), cost * years / std::max(done_within - slack, 1e-300)});
  row.insert(row.end(), {{"energy_per_year_kwh", is_long ? Value(as_double(energy_j / 3.6e6 / years)) : null_value},
                         {"backlog_core_hours",
                          is_long ? Value(Range{submitted - done - slack, submitted - done + slack}) : null_value},
                         {"ownership_cost_per_year", has_cost ? Value(as_double(cost)) : null_value},
                         {"cost_per_core_hour", has_cost && done_within > 0 ? Value(Range{least, most}) : null_value}});
}

}  // namespace rackcast::testing::plain
