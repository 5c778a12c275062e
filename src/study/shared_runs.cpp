#include "study/shared_runs.hpp"

#include <algorithm>
#include <mutex>
#include <vector>

#include "base/text.hpp"
#include "io/files/safe_file.hpp"
#include "replay/replay.hpp"
#include "results/report/chart_data.hpp"
#include "results/report/cost_basis.hpp"
#include "results/tables.hpp"
#include "results/yearly.hpp"

namespace rackcast {
namespace {

constexpr double most_rows_of_a_run = 1e11;

bool writes(const Run& run, Table table) { return run.folder && run.scenario.exports.wants(table); }
bool writes_footprints(const Run& run) { return writes(run, Table::job) && run.scenario.exports.task_footprint; }

bool takes_samples(const Run& run) {
  return std::ranges::any_of(all_tables, [&](Table table) { return table != Table::job && writes(run, table); });
}

bool can_share_replay(const Run& one, const Run& other) {
  const Topology& topology = *one.scenario.topology;
  const Topology& other_topology = *other.scenario.topology;
  if (one.scenario.workload.time_zero != other.scenario.workload.time_zero ||
      one.scenario.period != other.scenario.period || one.folder.has_value() != other.folder.has_value()) {
    return false;
  }
  if (one.folder && one.scenario.exports != other.scenario.exports) return false;
  if (&topology == &other_topology) return true;
  return !writes_footprints(one) && topology.groups == other_topology.groups &&
         std::ranges::equal(topology.sites, other_topology.sites, {}, &Site::hosts, &Site::hosts) &&
         (!one.folder || topology.host_names == other_topology.host_names);
}

// Loading checks the number of rows by the workload's span, but queues, outages and slowdown can stretch a run far
// beyond.
void refuse_endless_output(const Run& run, Millis end) {
  if (!takes_samples(run)) return;
  const Millis interval = run.scenario.exports.interval;
  const std::size_t rows_per_sample = writes(run, Table::host) ? run.scenario.topology->host_count() : 1;
  if (in_ms(end) / in_ms(interval) * static_cast<double>(rows_per_sample) <= most_rows_of_a_run) return;
  throw InputError(fmt("the run lasts {} s, so an exportInterval of {} s would give more than 10^11 rows",
                       in_seconds(end), in_seconds(interval)));
}

// The times at which the yearly figures and the periods read the energy of the sites.
std::vector<Millis> breakpoints_of_accounts(const Schedule& schedule, std::span<const PeriodRow> periods,
                                            Millis time_zero) {
  std::vector<Millis> times = breakpoints_of_window(schedule);
  for (const PeriodRow& period : periods) times.push_back(period.start - time_zero);
  std::ranges::sort(times);
  times.erase(std::ranges::unique(times).begin(), times.end());
  return times;
}

template <class Step>
void on_behalf_of(std::size_t run, const Step& step) {
  try {
    step();
  } catch (const InputError& error) {
    throw RunRefusal(run, error);
  }
}

// Runs that share one replay. The first writes the tables that they have in common.
class ReplayGroup {
 public:
  ReplayGroup(const Schedule& schedule, const Run& first, ThreadPool& pool, const Reporter& reporter)
      : schedule_(schedule), first_(first), pool_(pool), reporter_(reporter) {}

  void replay_for(std::vector<SharedSeries> traces, bool wants_charts) {
    refuse_endless_output(first_, schedule_.end);
    periods_ = periods_of_schedule(first_.scenario, schedule_);
    if (first_.folder) make_folders(*first_.folder);
    const TableTarget target = target_of(first_);
    const auto hosts = writes(first_, Table::host) ? open_host_table(target) : StreamedTable<HostRow>{};
    const auto tasks = writes(first_, Table::task) ? open_task_table(target) : StreamedTable<TaskRow>{};
    const bool has_groups = first_.scenario.has_groups();
    const auto use_shares = [&](const Shares& shares) {
      if (has_groups) groups_ = groups_of_schedule(first_.scenario, schedule_, shares.energy_j);
      if (writes(first_, Table::job)) write_job_table(target, schedule_, shares);
    };
    replay_ =
        replay({.schedule = schedule_,
                .topology = *first_.scenario.topology,
                .time_zero = first_.scenario.workload.time_zero,
                .sample_interval = takes_samples(first_) ? first_.scenario.exports.interval : never,
                .traces = std::move(traces),
                .host_rows = hosts.append,
                .task_rows = tasks.append,
                .on_task_shares = use_shares,
                .wants_task_energy = has_groups || writes(first_, Table::job),
                .wants_task_footprints = writes_footprints(first_),
                .bin_width = wants_charts ? chart_bin_width(schedule_.end) : never,
                .more_breakpoints = breakpoints_of_accounts(schedule_, periods_, first_.scenario.workload.time_zero)},
               pool_, reporter_);
    pool_.invoke(
        [&] {
          if (!wants_charts) return;
          chart_data_.emplace(schedule_, *first_.scenario.topology, replay_.heat_map,
                              first_.scenario.workload.time_zero);
        },
        tasks.finish, hosts.finish,
        [&] {
          if (writes(first_, Table::service)) write_service_table(target, schedule_);
        });
  }

  // The runs would get the steps one span after the other, and wait for each other meanwhile.
  void replay_steps_for(std::span<const Run> runs, std::span<const std::size_t> members) const {
    for (std::size_t site = 0; site < replay_.sites.size(); ++site) {
      const SitePower& hosts = replay_.sites[site];
      const auto needs_steps = [&](std::size_t run) {
        const Scenario& scenario = runs[run].scenario;
        return needs_every_step(scenario.topology->sites[site], hosts, scenario.workload.time_zero, schedule_.end);
      };
      throw_if_stopped(reporter_.stop);
      if (std::ranges::any_of(members, needs_steps)) hosts.steps->replay_ahead(pool_);
    }
  }

  void finish(const Run& run, RunResult& result) const {
    throw_if_stopped(reporter_.stop);
    const Topology& topology = *run.scenario.topology;
    const Millis time_zero = run.scenario.workload.time_zero;
    std::vector<SiteSupply> sites;
    sites.reserve(topology.sites.size());
    for (std::size_t site = 0; site < topology.sites.size(); ++site) {
      sites.emplace_back(topology.sites[site], replay_.sites[site], time_zero, schedule_.end);
    }
    summarise_replay(result.summary, run.scenario, replay_, sites, schedule_);
    result.groups = groups_;
    result.periods = periods_;
    add_grid_figures(result.periods, result.summary, sites, time_zero, schedule_.end);
    result.cost_basis = cost_basis_of(run.scenario);
    add_warnings_of_ownership(result.warnings, run.scenario);
    add_warnings_of_grid(result.warnings, sites, time_zero, schedule_.end);
    add_warning_of_forecast(result.warnings, run.scenario, schedule_.end);
    if (run.wants_charts && chart_data_) result.charts = chart_data_->text_for(topology, sites);
    if (run.folder) write_own_tables(run, sites);
  }

  // The replay writes tables of the first run before the grid stage can refuse that run.
  void remove_tables() const {
    if (!first_.folder) return;
    for (const Table table : all_tables) remove_file(target_of(first_).file(table));
  }

 private:
  [[nodiscard]] TableTarget target_of(const Run& run) const {
    return {run.scenario, run.folder.value_or(""), pool_, reporter_.stop};
  }

  void write_own_tables(const Run& run, std::span<const SiteSupply> sites) const {
    const TableTarget target = target_of(run);
    make_folders(target.folder);
    for (const Table table : all_tables) {
      if (!writes(run, table)) {
        remove_file(target.file(table));
      } else if (table == Table::power_source) {
        write_source_table(target, sites, schedule_.end);
      } else if (table == Table::battery) {
        write_battery_table(target, sites, schedule_.end);
      } else if (&run != &first_) {
        copy_file_safely(target_of(first_).file(table), target.file(table));
      }
    }
  }

  const Schedule& schedule_;
  const Run& first_;
  ThreadPool& pool_;
  const Reporter& reporter_;
  std::vector<PeriodRow> periods_;  // Without the figures of the grid, in which the runs differ.
  std::vector<GroupRow> groups_;
  Replay replay_;
  std::optional<ChartData> chart_data_;
};

}  // namespace

void finish_runs(const Schedule& schedule, std::span<const Run> runs, ThreadPool& pool, const Reporter& reporter,
                 const RunListener& on_finished) {
  if (runs.empty()) return;
  std::vector<std::vector<std::size_t>> groups;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const auto group =
        std::ranges::find_if(groups, [&](auto& known) { return can_share_replay(runs[known[0]], runs[run]); });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(run);
  }
  const Topology& topology = *runs[0].scenario.topology;
  RunResult common;
  std::once_flag has_common;
  const auto summarise = [&] {
    common = {summarise_schedule(schedule, runs[0].scenario), warnings_of_schedule(schedule, topology)};
  };
  // The progress of one replay says nothing about that of several.
  const Reporter quiet{.warnings = reporter.warnings, .stop = reporter.stop};
  // The extra item lets a second thread summarise while the first begins to replay.
  pool.for_each(groups.size() + 1, [&](std::size_t index) {
    if (index == groups.size()) return std::call_once(has_common, summarise);
    const std::vector<std::size_t>& members = groups[index];
    std::vector<SharedSeries> traces;
    for (const std::size_t run : members) collect_traces(*runs[run].scenario.topology, traces);
    ReplayGroup group(schedule, runs[members[0]], pool, groups.size() == 1 ? reporter : quiet);
    const bool wants_charts = std::ranges::any_of(members, [&](std::size_t run) { return runs[run].wants_charts; });
    on_behalf_of(members[0], [&] { group.replay_for(std::move(traces), wants_charts); });
    group.replay_steps_for(runs, members);
    std::call_once(has_common, summarise);
    try {
      pool.for_each(members.size(), [&](std::size_t member) {
        RunResult result = common;
        on_behalf_of(members[member], [&] { group.finish(runs[members[member]], result); });
        on_finished(members[member], std::move(result));
      });
    } catch (const RunRefusal& refusal) {
      if (refusal.run == members[0]) group.remove_tables();
      throw;
    }
  });
}

}  // namespace rackcast
