#include "plain/random_draft.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "plain/dice.hpp"

namespace rackcast::testing::plain {
namespace {

class Drafter : Dice {
 public:
  Drafter(std::uint64_t seed, Breadth breadth) : Dice(seed), is_wide_(breadth == Breadth::wide) {}

  Draft draft() { return draft_under(chance(45) ? AllocationPolicy(batch_policy()) : filter_policy(), 40); }

  Draft budgeted_draft() {
    const BatchPolicy policy{chance(75) ? Backfill::easy : Backfill::none, chance(40),
                             chance(70) ? QueueOrder::submission : kind_up_to(QueueOrder::widest)};
    return draft_under(policy, 100);
  }

  Draft with_budgets_under_slurm(Draft draft) {
    unit_ = draft.unit;
    time_zero_ = draft.settings.workload.time_zero;
    jitter_percent_ = pick({0, 0, 20});
    PowerRules& rules = std::get<SlurmPolicy>(draft.settings.policy).power;
    if (chance(85)) give_budgets(draft, rules);
    if (chance(35)) give_shift(draft, rules);
    return draft;
  }

 private:
  Draft draft_under(const AllocationPolicy& policy, int budget_percent) {
    Draft draft;
    draft.settings.policy = policy;
    auto* batch = std::get_if<BatchPolicy>(&draft.settings.policy);
    whole_hosts_ = batch != nullptr && batch->backfill == Backfill::conservative;
    // An overdue task makes conservative backfilling plan anew each millisecond, so its times are short.
    unit_ = Millis{whole_hosts_ ? pick({2, 5}) : pick({250, 500, 500, 1000, 1000, 1000, 300'000, 3'600'000})};
    jitter_percent_ = pick({0, 0, 10, 30});
    time_zero_ = Millis{1'700'000'000'000 + pick({0, 0, 123})};
    choose_features(time_shift_of(draft.settings.policy) != nullptr);

    draft.unit = unit_;
    draft.settings.workload.time_zero = time_zero_;
    draft.settings.scaling = chance(50) ? Scaling::perfect : Scaling::no_delay;
    draft.settings.seed = between(-2, 5);
    draft.settings.max_failures = pick({1, 2, 3, 10});
    if (chance(40)) draft.settings.failures = chance(75) ? FailureModel(traced_failures()) : sampled_failures();
    if (chance(35)) draft.settings.checkpoints = {time(1, 6), time(1, 2), pick({1.0, 1.0, 0.5, 1.5, 1e300})};
    draft.settings.exports.interval = seconds(is_wide_ ? 10 : 2, is_wide_ ? 40 : 12);
    draft.settings.exports.running_totals = chance(15);
    draft.settings.exports.task_footprint = chance(50);
    if (chance(30)) draft.demand_charge = {12, pick({1, 1, 30})};

    first_hosts_ = hosts();
    for (int count = pick({1, 1, 2, 3}); count > 0; --count) draft.sites.push_back(site(draft.sites));
    draft.partitions = {"a", "B", "elsewhere"};
    for (int id = is_wide_ ? between(30, 70) : between(1, 14); id > 0; --id) {
      draft.tasks.push_back(task(id, draft.tasks));
    }
    draft.tasks.back().task.submission = Millis{0};
    if (chance(75)) make_tasks_fit(draft);
    if (batch != nullptr && whole_hosts_) suit_conservative(draft, batch->exclusive);
    if (chance(40)) give_speedups(draft);
    if (starts_as_recorded(draft.settings.policy)) record_waits(draft);
    if (chance(40)) cap_gpus(draft);
    if (batch != nullptr && batch->can_keep_budget() && chance(budget_percent)) give_budgets(draft, batch->power);
    if (batch != nullptr && batch->order != QueueOrder::recorded && chance(35)) give_shift(draft, batch->power);
    return draft;
  }

  template <class Kind>
  Kind kind_up_to(Kind last) {
    return static_cast<Kind>(between(0, static_cast<int>(last)));
  }

  // Above 0 if `low` is.
  Millis time(int low, int high) {
    const Millis on_grid = between(low, high) * unit_;
    return on_grid > Millis{0} && chance(jitter_percent_) ? on_grid + Millis{pick({-1, 1})} : on_grid;
  }

  Millis seconds(int low, int high) { return round_up(between(low, high) * unit_, one_second); }

  void choose_features(bool shifts) {
    gpus_ = chance(35);
    odd_sharing_ = chance(45);
    microgrids_ = chance(40);
    sleep_ = !whole_hosts_ && chance(30);
    workflows_ = chance(30);
    multi_node_ = chance(whole_hosts_ ? 90 : 40);
    limits_ = chance(35);
    partitions_ = chance(25);
    equal_hosts_ = whole_hosts_ || chance(35);
    trace_percent_ = shifts ? 80 : pick({0, 60, 100});
    arrival_units_ = pick({0, 4, 12, 30});
  }

  BatchPolicy batch_policy() {
    BatchPolicy policy{chance(20) ? Backfill::easy : kind_up_to(Backfill::greedy), chance(40)};
    if (policy.backfill != Backfill::conservative && chance(65)) policy.order = kind_up_to(QueueOrder::recorded);
    if (policy.order == QueueOrder::recorded) policy.backfill = Backfill::greedy;
    return policy;
  }

  void give_speedups(Draft& draft) {
    draft.for_each_host_entry([&](DraftHosts& hosts) {
      if (chance(75)) hosts.hardware.speedup = pick({2.0, 2.0, 1.0, 0.5, 1.5, 4.0, 1.1, 3.0, 0.7, 600.0});
    });
  }

  void cap_gpus(Draft& draft) {
    draft.for_each_host_entry([&](DraftHosts& hosts) {
      if (hosts.hardware.gpu.devices == 0 || chance(20)) return;
      hosts.hardware.gpu.has_power_cap = true;
      hosts.hardware.gpu.core_speed_mhz *= pick({1.0, 0.8, 0.5});
    });
  }

  // The levels lie between the site's idle power and its highest, and often leave exactly the power of some hosts.
  void give_budgets(Draft& draft, PowerRules& rules) {
    rules.estimate = chance(40) ? PowerEstimate::nameplate : kind_up_to(PowerEstimate::off);
    for (auto& [site, clusters] : draft.sites) {
      double idle_w = 0;
      double range_w = 0;
      for (const DraftCluster& cluster : clusters) {
        for (const auto& [count, hardware, power, features, weight] : cluster.hosts) {
          idle_w += count * (power.cpu.idle_w + hardware.gpu.devices * power.gpu.idle_w);
          range_w += count * (power.cpu.max_w - power.cpu.idle_w + hardware.gpu.devices * 100);
        }
      }
      const auto level = [&](double share) { return site.pue * (idle_w + 50 * std::ceil(share * range_w / 50)); };
      if (chance(45)) site.budget.fixed_w = level(pick({0.2, 0.4, 0.6}));
      if (chance(65))
        site.budget.trace = series({level(-0.1), level(0.1), level(0.3), level(0.3), level(0.6), level(1)});
    }
  }

  void give_shift(Draft& draft, PowerRules& rules) {
    rules.shift = {chance(15) ? 2 * one_day : time(0, 12), signal(), kind_up_to(ShiftForecast::perfect)};
    if (chance(20)) rules.shift->forecast_trace = series({0, 100, 100, 200, 0.1, 0.2, 0.3});
    // A plain run through days of waiting would be too long, unless its unit of time is long too.
    if (unit_ < quarter_hour) rules.shift->max_delay = std::min(rules.shift->max_delay, 12 * unit_);
    for (auto& [site, clusters] : draft.sites) {
      SharedSeries& trace = site.*site_trace_of(rules.shift->signal).series;
      if (chance(25)) continue;
      Series days = *series({0, 100, 100, 200, 300, 412.7});
      for (Millis& row : days.times) row -= one_day;
      const SharedSeries today = series({0, 100, 100, 200, 300, 412.7});
      for (std::size_t row = 0; row < today->times.size(); ++row) {
        if (today->times[row] <= days.times.back()) continue;
        days.times.push_back(today->times[row]);
        days.values.push_back(today->values[row]);
      }
      trace = std::make_shared<const Series>(days);
    }
  }

  void record_waits(Draft& draft) {
    for (DraftTask& drafted : draft.tasks) {
      if (chance(80)) drafted.task.recorded_wait = time(0, 9);
    }
  }

  FilterPolicy filter_policy() {
    FilterPolicy policy;
    for (const FilterKind kind : {FilterKind::vcpu, FilterKind::ram, FilterKind::instance_count,
                                  FilterKind::vcpu_capacity, FilterKind::vgpu, FilterKind::vcpu}) {
      if (chance(policy.filters.empty() && kind == FilterKind::vcpu ? 70 : 22)) {
        policy.filters.push_back({kind, pick({1.0, 1.0, 1.0, 1.5, 2.0, 0.75}), between(1, 3)});
      }
    }
    for (int count = pick({0, 1, 1, 1, 2, 3}); count > 0; --count) {
      policy.weighers.push_back({kind_up_to(WeigherKind::vgpu), pick({1.0, -1.0, 1.0, -1.0, 2.5, -0.5, 0.0})});
    }
    policy.subset_size = pick<std::int64_t>({1, 1, 1, 1, 2, 3, unlimited_subset});
    policy.gpu_tasks_need_gpu = chance(40);
    policy.skips = chance(30);
    if (policy.skips) {
      policy.weighers = {{WeigherKind::instance_count, -1}};
      policy.subset_size = 1;
    }
    if (chance(35)) {
      policy.time_shift = {signal(), chance(60), between(1, 6), share(), share(), between(1, 5)};
      if (chance(45)) policy.time_shift->stopper = {chance(50), between(1, 5), share(), between(1, 5)};
    }
    return policy;
  }

  Signal signal() { return chance(30) ? Signal::price : Signal::carbon; }
  double share() { return pick({0.0, 0.2, 0.35, 0.5, 0.6, 1.0}); }

  TracedFailures traced_failures() {
    auto rows = std::make_shared<std::vector<Outage>>();
    for (int count = between(0, 4); count > 0; --count) {
      rows->push_back({time(0, 8), time(0, 4), pick({0.0, 0.25, 0.34, 0.5, 0.5, 1.0})});
    }
    const bool repeat = chance(50);
    // Leaves all hosts up on some whole second.
    if (repeat) rows->push_back({time(6, 20), time(0, 3), 0.5});
    return {rows, pick({0.0, 0.0, 0.5}), repeat};
  }

  SampledFailures sampled_failures() {
    const double unit_hours = in_ms(unit_) / in_ms(one_hour);
    return {{Law::exponential, 10 * unit_hours}, {Law::uniform, -unit_hours, 3 * unit_hours}, {Law::uniform, 0, 1}};
  }

  // Every row of `power_curves` is drawn, with a parameter that is its default or within its range for `fit`.
  PowerModel power_model() {
    const CurveDefinition& curve = power_curves[random_() % power_curves.size()];
    PowerModel model{.curve = curve.curve, .idle_w = pick({50.0, 100.0, 32.5}), .dvfs = chance(50)};
    if (curve.curve == PowerCurve::constant && chance(50)) model.idle_w = 0;
    model.max_w = model.idle_w + (curve.curve == PowerCurve::constant ? 0 : pick({100.0, 100.0, 147.5, 0.0}));
    if (const std::optional<CurveParameter>& parameter = curve.parameter) {
      model.parameter = std::clamp(pick({0.3, 0.7, 1.0, 1.4, 2.5}), parameter->fit.least, parameter->fit.most);
      if (chance(30)) model.parameter = parameter->fallback.value_or(model.parameter);
    }
    return model;
  }

  DevicePool pool(int devices) {
    DevicePool result{devices, pick({1, 2, 4, 4}), pick({1000.0, 1000.0, 1500.0})};
    if (odd_sharing_) {
      result.distribution = kind_up_to(Distribution::best_effort);
      result.share_ratio = pick({0.25, 0.5, 1.0, 2.0});
      result.time_slice = time(1, 3);
    }
    return result;
  }

  DraftHosts hosts() {
    DraftHosts result;
    result.hardware.cpu = pool(1);
    result.hardware.memory_mib = pick({400, 800, 800});
    result.power.cpu = power_model();
    if (gpus_ && chance(75)) {
      DevicePool& gpu = result.hardware.gpu = pool(between(1, 3));
      gpu.overhead = chance(50) ? Overhead::none : kind_up_to(Overhead::share_based);
      if (gpu.overhead == Overhead::constant) gpu.overhead_share = pick({0.05, 0.25, 0.5, 0.0, 1.0});
      result.power.gpu = power_model();
    }
    if (sleep_ && chance(80)) {
      result.hardware.sleep = {seconds(0, 4), seconds(0, 4)};
      result.power.boot_w = 125;
      result.power.off_w = pick({10.0, 0.0});
    }
    if (chance(20)) result.power.embodied = {1752, pick({4.0, 0.0})};
    return result;
  }

  DraftCluster cluster(bool may_be_empty) {
    DraftCluster result{.partition = pick({"a", "a", "b", "c"})};
    if (may_be_empty && !whole_hosts_ && chance(5)) return result;
    for (int count = pick({1, 1, 2}); count > 0; --count) {
      result.hosts.push_back(equal_hosts_ ? first_hosts_ : hosts());
      result.hosts.back().count = static_cast<std::uint32_t>(is_wide_ ? between(1, pick({6, 12, 40}))
                                                                      : pick({1, 1, multi_node_ ? 4 : 1, 2, 3}));
    }
    return result;
  }

  SharedSeries series(std::initializer_list<double> levels) {
    auto result = std::make_shared<Series>(Series{.file = "trace.parquet"});
    Millis at = time_zero_ + between(-8, 2) * unit_;
    for (int count = between(1, 20); count > 0; --count) {
      result->times.push_back(at);
      result->values.push_back(pick(levels));
      at += time(1, 4);
    }
    return result;
  }

  Battery battery() {
    Battery result{.name = "battery"};
    // What one host of 100 W draws in some units of time.
    result.capacity_j = 100 * in_seconds(unit_) * pick({0.0, 1.0, 4.0, 6.0, 17.3, 60.0});
    result.initial_charge_j = result.capacity_j * pick({0.0, 0.5, 1.0});
    result.charging_w = pick({0.0, 50.0, 100.0, 100.0, 400.0, 333.0});
    result.embodied = {100, pick({0.0, 10.0})};
    result.policy = {
        .rule = kind_up_to(BatteryRule::running_mean_plus), .signal = signal(), .window_rows = between(1, 5)};
    for (double* level : {&result.policy.threshold, &result.policy.lower_threshold, &result.policy.upper_threshold}) {
      *level =
          result.policy.signal == Signal::price ? pick({0.0, 0.125, 0.25, 0.4}) : pick({100.0, 150.0, 200.0, 300.0});
    }
    if (!microgrids_) return result;
    if (chance(60)) result.policy.rule = pick({BatteryRule::self_consumption, BatteryRule::peak_shaving});
    result.policy.peak_w = pick({0.0, 100.0, 150.0, 400.0, 621.5});
    if (chance(50)) result.discharging_w = pick({0.0, 50.0, 100.0, 271.0});
    result.efficiency = pick({1.0, 1.0, 0.5, 0.85});
    return result;
  }

  void add_plants(Site& site) {
    for (int count = pick({1, 1, 1, 2, 3}); count > 0; --count) {
      site.plants.push_back({.trace = series({0, 0, 0.25, 0.5, 1, 1, 0.613, 1.2}),
                             .peak_w = pick({0.0, 100.0, 200.0, 400.0, 600.0, 1500.0}),
                             .trace_delay = chance(30) ? time(0, 4) - 2 * unit_ : Millis{0},
                             .carbon_g_per_kwh = pick({0.0, 40.0})});
    }
    if (chance(50)) site.export_limit_w = pick({0.0, 50.0, 150.0});
    if (site.price || site.flat_price_per_kwh) site.export_price_per_kwh = pick({0.0, 0.0625, -0.03});
  }

  DraftSite site(const std::vector<DraftSite>& earlier) {
    DraftSite result;
    for (int count = pick({1, 1, 1, 2}); count > 0; --count) result.clusters.push_back(cluster(!earlier.empty()));
    if (chance(trace_percent_)) result.site.carbon = series({0, 100, 100, 200, 200, 300, 412.7});
    if (!earlier.empty() && chance(20)) result.site.carbon = earlier.front().site.carbon;
    if (chance(trace_percent_ * 2 / 3)) result.site.price = series({-0.125, 0, 0.125, 0.125, 0.25, 0.31});
    if (chance(25)) result.site.flat_price_per_kwh = pick({0.125, 0.0625});
    result.site.pue = pick({1.0, 1.0, 1.2, 1.5});
    if (chance(microgrids_ ? 75 : 40)) result.site.battery = battery();
    if (microgrids_ && chance(70)) add_plants(result.site);
    if (chance(30)) result.site.max_power_w = pick({50.0, 150.0, 400.0, 900.0});
    return result;
  }

  std::vector<Step> steps() {
    std::vector<Step> result;
    const bool uses_gpu = gpus_ && chance(60);
    for (int count = chance(8) ? 0 : pick({1, 1, 2, 3, 5, 9}); count > 0; --count) {
      Step step{time(1, 4), pick({0.0, 500.0, 1000.0, 1000.0, 1500.0, 2000.0, 3000.0, 733.3})};
      if (uses_gpu) step.gpu_mhz = pick({0.0, 500.0, 1000.0, 2000.0, 4000.0, 1212.1});
      if (!result.empty() && chance(25)) step = {step.length, result.back().cpu_mhz, result.back().gpu_mhz};
      result.push_back(step);
    }
    return result;
  }

  // A task's parents were drafted before it, so there is no cycle, but they may be submitted after it.
  DraftTask task(int id, const std::vector<DraftTask>& earlier) {
    DraftTask result{.steps = steps()};
    Task& task = result.task;
    task.id = id;
    task.submission = time(0, arrival_units_);
    for (const Step& step : result.steps) task.duration += step.length;
    if (limits_ && chance(60)) {
      task.time_limit = std::max(one_ms, task.duration + (chance(70) ? time(0, 6) : -time(1, 3)));
    }
    if (chance(15)) task.duration = chance(50) || whole_hosts_ ? time(0, 10) : 2 * one_hour - Millis{pick({0, 1})};
    task.cpu_count = pick({1, 1, 1, 1, 1, 2, 2, 2, 4, 3, 0});
    task.cpu_capacity_mhz = task.cpu_count * pick({500.0, 1000.0, 1000.0, 1500.0});
    task.memory_mib = pick({0, 100, 100, 200, 200, 400, 400, 600});
    if (gpus_) task.gpu_count = pick({0, 0, 1, 1, 2});
    if (multi_node_ && chance(50)) task.node_count = between(2, is_wide_ ? 9 : 3);
    if (partitions_) task.partition = between(-1, 2);
    task.deferrable = chance(70);
    if (chance(80)) task.deadline = task.submission + task.duration + time(0, 16) - 2 * unit_;
    if (chance(10)) task.recorded_wait = time(0, 9);
    for (const DraftTask& other : earlier) {
      if (workflows_ && chance(is_wide_ ? 2 : 15)) result.parent_ids.push_back(other.task.id);
    }
    return result;
  }

  // Otherwise a third of all tasks would be terminated unplaced, and test little.
  void make_tasks_fit(Draft& draft) {
    for (auto& [task, steps, parent_ids] : draft.tasks) {
      const DraftCluster& cluster = draft.sites[random_() % draft.sites.size()].clusters.back();
      if (cluster.hosts.empty()) continue;
      const auto& [count, hardware, power, features, weight] = cluster.hosts.front();
      task.node_count = std::min(task.node_count, static_cast<std::int32_t>(count));
      task.cpu_count = std::min(task.cpu_count, static_cast<std::int32_t>(hardware.cpu.cores()));
      task.cpu_capacity_mhz = std::min(task.cpu_capacity_mhz, task.cpu_count * hardware.cpu.core_speed_mhz);
      task.memory_mib = std::min(task.memory_mib, hardware.memory_mib);
      task.gpu_count = std::min(task.gpu_count, hardware.gpu.devices);
      if (task.partition != no_partition) task.partition = cluster.partition == "c" ? 2 : cluster.partition[0] - 'a';
    }
  }

  // It refuses tasks that could share a host, and a mix of tasks with and without a partition.
  void suit_conservative(Draft& draft, bool is_exclusive) {
    const bool all_in_partitions = chance(30);
    draft.sites.front().clusters.front().partition = "a";
    draft.partitions = {"a", draft.sites.back().clusters.back().partition};
    if (draft.partitions[1] == "a") draft.partitions.pop_back();
    for (DraftTask& drafted : draft.tasks) {
      Task& task = drafted.task;
      task.partition = all_in_partitions ? between(0, static_cast<int>(draft.partitions.size()) - 1) : no_partition;
      if (!is_exclusive) task.cpu_count = static_cast<std::int32_t>(first_hosts_.hardware.cpu.cores());
    }
  }

  bool is_wide_;
  Millis unit_ = one_second;
  Millis time_zero_{0};
  int jitter_percent_ = 0, trace_percent_ = 0, arrival_units_ = 0;
  bool whole_hosts_ = false, equal_hosts_ = false, gpus_ = false, odd_sharing_ = false, sleep_ = false;
  bool workflows_ = false, multi_node_ = false, limits_ = false, partitions_ = false, microgrids_ = false;
  DraftHosts first_hosts_;
};

}  // namespace

Draft random_draft(std::uint64_t seed, Breadth breadth) { return Drafter(seed, breadth).draft(); }

Draft random_budgeted_draft(std::uint64_t seed, Breadth breadth) { return Drafter(seed, breadth).budgeted_draft(); }

Draft random_budgeted_slurm_draft(std::uint64_t seed, Breadth breadth) {
  return Drafter(seed + 1, breadth).with_budgets_under_slurm(random_slurm_draft(seed, breadth));
}

}  // namespace rackcast::testing::plain
