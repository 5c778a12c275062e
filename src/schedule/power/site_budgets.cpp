#include "schedule/power/site_budgets.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <memory>
#include <ranges>
#include <utility>

#include "model/speedup.hpp"
#include "model/task_gpus.hpp"

namespace rackcast {
namespace {

// The budget from time zero on. Rows that repeat a value make no step.
std::vector<BudgetStep> steps_of_budget(const PowerBudget& budget, Millis time_zero) {
  std::vector<BudgetStep> steps{{Millis{0}, budget.at_w(time_zero)}};
  if (!budget.trace) return steps;
  for (std::size_t row = budget.trace->row_at(time_zero) + 1; row < budget.trace->times.size(); ++row) {
    if (budget.in_row_w(row) == steps.back().power_w) continue;
    steps.push_back({budget.trace->times[row] - time_zero, budget.in_row_w(row)});
  }
  return steps;
}

// What `devices` of a kind, or a share of one, draw above their idle power if they divide a demand evenly.
double added_power_w(const PowerModel& model, double device_mhz, double devices, double demand_mhz) {
  if (devices == 0) return 0;
  const double load = std::min(1.0, demand_mhz / (devices * device_mhz));
  return devices * (model.max_w - model.idle_w) * dynamic_share(model, load);
}

}  // namespace

SiteBudgets::SiteBudgets(const ScheduleInput& input, const Dispatcher& dispatcher, PowerEstimate estimate)
    : input_(input), dispatcher_(dispatcher), estimate_(estimate), kinds_(input.clusters.size()) {
  const ScheduleInput::Budgets& budgets = *input.policy_budgets;
  std::vector<double> idle_w(budgets.sites.size());
  for (std::uint32_t index = 0; index < input.groups.size(); ++index) {
    const ScheduleInput::Group& group = input.groups[index];
    const ScheduleInput::Budgets::OfGroup& power = budgets.groups[index];
    idle_w[input.clusters[group.cluster].site] +=
        group.hosts.count * (power.cpu.idle_w + (group.hardware.gpu.devices * power.gpu.idle_w));
    const auto is_alike = [&](std::uint32_t other) {
      return input.groups[other].hardware == group.hardware && budgets.groups[other] == power;
    };
    if (std::ranges::none_of(kinds_[group.cluster], is_alike)) kinds_[group.cluster].push_back(index);
  }
  // The copies of a cluster have equal budgets, and share one list of steps.
  std::map<std::pair<const Series*, std::optional<double>>, std::shared_ptr<const std::vector<BudgetStep>>> known;
  timelines_.reserve(budgets.sites.size());
  for (const auto& [budget, pue] : budgets.sites) {
    auto& steps = known[{budget.trace.get(), budget.fixed_w}];
    if (!steps) {
      steps = std::make_shared<const std::vector<BudgetStep>>(steps_of_budget(budget, budgets.time_zero));
      for (const BudgetStep& step : *steps | std::views::drop(1)) changes_.push_back(step.time);
    }
    timelines_.emplace_back(steps, pue, idle_w[timelines_.size()]);
  }
  std::ranges::sort(changes_);
}

SiteBudgets::Claimant& SiteBudgets::claimant(TaskId id) {
  if (index_of(id) >= claimants_.size()) claimants_.resize(index_of(id) + 1);
  return claimants_[index_of(id)];
}

Demand SiteBudgets::expected_demand(TaskId id) {
  constexpr double unbounded = std::numeric_limits<double>::infinity();
  if (estimate_ == PowerEstimate::nameplate) return {unbounded, unbounded};
  std::optional<Demand>& demand = claimant(id).demand;
  if (!demand) demand = (estimate_ == PowerEstimate::peak ? peak_demand : mean_demand)(dispatcher_.task(id).profile);
  return *demand;
}

Nanowatts SiteBudgets::claim_on(std::span<const std::uint32_t> groups, TaskId id, bool takes_whole_hosts) {
  const Task& task = dispatcher_.task(id);
  const Demand demand = expected_demand(id);
  double highest_w = 0;
  for (const std::uint32_t group : groups) {
    const Hardware& hardware = input_.groups[group].hardware;
    const ScheduleInput::Budgets::OfGroup& power = (*input_.policy_budgets).groups[group];
    if (!capacity_of(hardware).suits(need_of(task))) continue;
    const double cpu_share = takes_whole_hosts ? 1 : task.cpu_count / static_cast<double>(hardware.cpu.cores());
    const double cpu_mhz = CpuScale(task, hardware)(demand.cpu_mhz);
    const std::int32_t gpus = gpus_of(task, hardware.gpu, GpuUnit::device);
    highest_w = std::max(highest_w, added_power_w(power.cpu, hardware.cpu.device_mhz(), cpu_share, cpu_mhz) +
                                        added_power_w(power.gpu, hardware.gpu.device_mhz(), gpus, demand.gpu_mhz));
  }
  return Nanowatts{to_nanowatts(highest_w)} * task.node_count;
}

void SiteBudgets::drop_plans() {
  for (ClaimTimeline& timeline : timelines_) timeline.drop_plans();
}

Millis SiteBudgets::next_change(Millis after) const {
  const auto next = std::ranges::upper_bound(changes_, after);
  return next != changes_.end() ? *next : never;
}

void SiteBudgets::on_placed(TaskId id, std::uint32_t cluster, Nanowatts claim, Millis expected_end) {
  Claimant& placed = claimant(id);
  placed.timeline = &timeline_of(cluster);
  placed.claim = placed.timeline->add(claim, expected_end);
}

void SiteBudgets::on_left(TaskId id) {
  const Claimant& leaving = claimant(id);
  leaving.timeline->remove(leaving.claim);
}

}  // namespace rackcast
