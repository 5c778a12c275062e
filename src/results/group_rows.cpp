#include "results/group_rows.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "base/units.hpp"
#include "results/duration_sample.hpp"
#include "results/tables.hpp"

namespace rackcast {
namespace {

struct GroupTotals {
  std::int64_t tasks = 0;
  Int128 reserved_core_ms = 0;
  double energy_j = 0;
  DurationSample waits;
  std::int64_t recorded_waits = 0;
  Int128 recorded_wait_ms = 0;

  [[nodiscard]] GroupRow row(std::string_view kind, std::string_view name) const {
    GroupRow made{.kind = std::string(kind),
                  .name = std::string(name),
                  .tasks = static_cast<double>(tasks),
                  .core_hours = to_double(reserved_core_ms) / in_ms(one_hour),
                  .energy_kwh = energy_j / joules_per_kwh,
                  .wait_mean_s = waits.mean_s(),
                  .wait_p50_s = waits.percentile_s(50),
                  .wait_p95_s = waits.percentile_s(95)};
    if (recorded_waits > 0) {
      made.recorded_wait_mean_s = to_double(recorded_wait_ms) / (1000 * static_cast<double>(recorded_waits));
    }
    return made;
  }
};

// For each kind, the totals of the tasks without a name, and then those of each of its texts.
using TotalsByKind = std::array<std::vector<GroupTotals>, group_columns.size()>;

TotalsByKind add_up_groups(const Scenario& scenario, const Schedule& schedule, std::span<const double> energies_j) {
  const TaskSet& set = *schedule.trace;
  TotalsByKind totals;
  for (std::size_t kind = 0; kind < totals.size(); ++kind) {
    totals[kind].resize((set.*group_columns[kind].texts).size() + 1);
  }
  for (std::size_t index = 0; index < set.tasks.size(); ++index) {
    const Task& task = set.tasks[index];
    const TaskRecord& record = schedule.records[index];
    const Millis started = schedule.first_start_of(id_at<TaskId>(index));
    Int128 reserved_core_ms = 0;
    for (AttemptId next = record.first_attempt; next != no_attempt; next = schedule.attempt(next).next) {
      const Attempt& attempt = schedule.attempt(next);
      reserved_core_ms +=
          Int128{reserved_cores(scenario, schedule, attempt)} * (attempt.ended - attempt.placed).count();
    }
    for (std::size_t kind = 0; kind < totals.size(); ++kind) {
      GroupTotals& group = totals[kind][static_cast<std::size_t>(std::int64_t{task.*group_columns[kind].code} + 1)];
      ++group.tasks;
      group.reserved_core_ms += reserved_core_ms;
      group.energy_j += energies_j[index];
      if (!schedule.is_measured(task)) continue;
      if (started != never) group.waits.add(started - record.ready);
      group.recorded_waits += task.recorded_wait ? 1 : 0;
      group.recorded_wait_ms += task.recorded_wait.value_or(Millis{0}).count();
    }
  }
  return totals;
}

}  // namespace

std::vector<GroupRow> groups_of_schedule(const Scenario& scenario, const Schedule& schedule,
                                         std::span<const double> task_energies_j) {
  const TotalsByKind totals = add_up_groups(scenario, schedule, task_energies_j);
  std::vector<GroupRow> rows;
  for (std::size_t kind = 0; kind < totals.size(); ++kind) {
    const LabelColumn& label = group_columns[kind];
    const std::vector<std::string>& names = (*schedule.trace).*label.texts;
    const std::ptrdiff_t first = std::ssize(rows);
    for (std::size_t group = 0; group < totals[kind].size(); ++group) {
      if (totals[kind][group].tasks == 0) continue;
      rows.push_back(totals[kind][group].row(label.name, group == 0 ? std::string_view() : names[group - 1]));
    }
    std::ranges::sort(rows.begin() + first, rows.end(), {}, &GroupRow::name);
  }
  return rows;
}

}  // namespace rackcast
