#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>

#include "base/text.hpp"
#include "engine/engine.hpp"
#include "plain/demand.hpp"
#include "plain/product.hpp"
#include "plain/random_draft.hpp"
#include "plain/simulator.hpp"
#include "study/shared_runs.hpp"
#include "support/scratch.hpp"
#include "traces/demand.hpp"

namespace rackcast::testing::plain {
namespace {

#ifdef RACKCAST_SANITIZED
constexpr std::uint64_t default_seeds = 24;
#else
constexpr std::uint64_t default_seeds = 400;
#endif

std::uint64_t number_from_environment(const char* name, std::uint64_t fallback) {
  const char* text = std::getenv(name);
  return text == nullptr ? fallback : std::stoull(text);
}

// What is wrong with a scenario's results, if anything.
using Fault = std::optional<std::string>;
using Check = std::function<Fault(const Draft&)>;
using DraftMaker = Draft (*)(std::uint64_t seed, Breadth breadth);

Fault fault_of(const Check& check, const Draft& draft) {
  try {
    return check(draft);
  } catch (const std::exception& error) {
    return fmt("it throws: {}", error.what());
  }
}

// Checks one in `thinning` of RACKCAST_SEEDS scenarios from RACKCAST_FIRST_SEED on, and shows the first few that
// fail, each cut down to its cause.
void check_seeds(std::uint64_t thinning, const Check& check, Breadth breadth = Breadth::narrow,
                 DraftMaker make_draft = random_draft) {
  const std::uint64_t first = number_from_environment("RACKCAST_FIRST_SEED", 0);
  const std::uint64_t count = (number_from_environment("RACKCAST_SEEDS", default_seeds) + thinning - 1) / thinning;
  int failures = 0;
  for (std::uint64_t seed = first; seed < first + count && failures < 5; ++seed) {
    const Draft draft = make_draft(seed, breadth);
    const Fault fault = fault_of(check, draft);
    if (!fault) continue;
    ++failures;
    const Draft small = shrink(draft, [&](const Draft& part) { return fault_of(check, part).has_value(); });
    ADD_FAILURE() << fmt("RACKCAST_FIRST_SEED={}: {}\ncut down: {}\n{}", seed, *fault,
                         fault_of(check, small).value_or("no fault this time"), small.describe());
  }
}

// With `samples` above 0, a run is sampled about that often.
void check_agreement(std::uint64_t thinning, Breadth breadth, double samples = 0,
                     DraftMaker make_draft = random_draft) {
  int compared = 0;
  int too_long = 0;
  const auto agrees = [&](const Draft& draft) -> Fault {
    Scenario scenario = draft.build();
    if (samples > 0) {
      scenario.exports.interval = one_ms + millis_or_never(*run_product(scenario, {})["makespan_s"] * 1000 / samples);
    }
    const std::optional<Outcome> expected = simulate_plainly(scenario);
    ++(expected ? compared : too_long);
    return expected ? first_difference(*expected, product_outcome(scenario)) : std::nullopt;
  };
  check_seeds(thinning, agrees, breadth, make_draft);
  EXPECT_GT(compared, 9 * too_long);
}

TEST(RandomScenarios, AgreeWithThePlainSimulator) { check_agreement(1, Breadth::narrow); }
TEST(RandomScenarios, AgreeWithThePlainSimulatorWhenWide) { check_agreement(24, Breadth::wide); }
TEST(RandomScenarios, AgreeWithThePlainSimulatorUnderSlurm) {
  check_agreement(1, Breadth::narrow, 3, random_slurm_draft);
}
TEST(RandomScenarios, AgreeWithThePlainSimulatorUnderSlurmWhenWide) {
  check_agreement(24, Breadth::wide, 3, random_slurm_draft);
}
// So many that replay takes several windows, and the tables several batches.
TEST(RandomScenarios, AgreeWithThePlainSimulatorOverThousandsOfSamples) { check_agreement(200, Breadth::narrow, 2500); }

TEST(RandomScenarios, AgreeWithThePlainSimulatorUnderABudget) {
  check_agreement(2, Breadth::narrow, 0, random_budgeted_draft);
}
TEST(RandomScenarios, AgreeWithThePlainSimulatorUnderABudgetWhenWide) {
  check_agreement(40, Breadth::wide, 0, random_budgeted_draft);
}

TEST(RandomScenarios, AgreeWithThePlainSimulatorUnderSlurmWithABudget) {
  check_agreement(2, Breadth::narrow, 3, random_budgeted_slurm_draft);
}
TEST(RandomScenarios, AgreeWithThePlainSimulatorUnderSlurmWithABudgetWhenWide) {
  check_agreement(80, Breadth::wide, 3, random_budgeted_slurm_draft);
}

Fault unless_near(std::string_view what, double left, double right, double scale) {
  if (std::abs(left - right) <= 1e-6 * scale + 1e-6) return std::nullopt;
  return fmt("{}: {} against {}", what, left, right);
}

// For each site and sample, the grid and the plants give what the hosts and their overhead take, what is exported or
// curtailed, and what the battery gains or loses.
Fault site_balance(const Scenario& scenario, const Outcome& outcome, std::size_t index) {
  const Topology& topology = *scenario.topology;
  const Site& site = topology.sites[index];
  Rows battery_rows = outcome.rows(Table::battery);
  std::erase_if(battery_rows, [&](const Row& row) { return text_in(row, "cluster_name") != site.name; });
  const double capacity_j = site.battery ? site.battery->capacity_j : 0;
  double charge_j = site.battery ? site.battery->initial_charge_j : 0;
  for (std::size_t sample = 0; sample < outcome.rows(Table::service).size(); ++sample) {
    double load_j = 0;
    for (std::size_t host = site.hosts.first; host < site.hosts.end(); ++host) {
      load_j +=
          site.pue * number_in(outcome.rows(Table::host).at(sample * topology.host_count() + host), "energy_usage");
    }
    const double before_j = std::exchange(charge_j, site.battery ? number_in(battery_rows.at(sample), "charge") : 0);
    if (charge_j < 0 || charge_j > static_cast<float>(capacity_j)) return fmt("a charge of {} J", charge_j);
    const Row& source = outcome.rows(Table::power_source).at(sample * topology.sites.size() + index);
    const auto of_plants = [&](std::string_view column) {
      return topology.has_plant() ? number_in(source, column) : 0;
    };
    const double given_j = number_in(source, "energy_usage") + of_plants("energy_generated");
    double taken_j = load_j + of_plants("energy_exported") + of_plants("energy_curtailed");
    if (site.battery) {
      const double output_j = number_in(battery_rows.at(sample), "energy_usage");
      const double intake_j = (charge_j - before_j + output_j) / site.battery->efficiency;
      taken_j += charge_j - before_j + ((1 - site.battery->efficiency) * intake_j);
    }
    if (Fault fault =
            unless_near(fmt("{}, sample {}", site.name, sample), given_j, taken_j, given_j + load_j + capacity_j)) {
      return fault;
    }
  }
  return std::nullopt;
}

TEST(RandomScenarios, EnergyAddsUpAndBatteriesStayWithinTheirCapacity) {
  check_seeds(5, [](Draft draft) -> Fault {
    draft.settings.exports.running_totals = false;
    const Scenario scenario = draft.build();
    const Outcome outcome = product_outcome(scenario);
    for (std::size_t site = 0; site < draft.sites.size(); ++site) {
      if (Fault fault = site_balance(scenario, outcome, site)) return fault;
    }
    for (const auto& [table, column, figure, factor] :
         {std::tuple(Table::host, "energy_usage", "host_energy_kwh", 3.6e6),
          std::tuple(Table::power_source, "energy_usage", "grid_energy_kwh", 3.6e6),
          std::tuple(Table::power_source, "energy_generated", "generated_kwh", 3.6e6),
          std::tuple(Table::power_source, "energy_exported", "exported_kwh", 3.6e6),
          std::tuple(Table::power_source, "energy_curtailed", "curtailed_kwh", 3.6e6),
          std::tuple(Table::power_source, "energy_over_budget", "over_budget_kwh", 3.6e6),
          std::tuple(Table::power_source, "carbon_emission", "carbon_operational_kg", 1000.0)}) {
      if (std::holds_alternative<std::monostate>(value_in(outcome.summary, figure))) continue;
      const double sum = column_sum(outcome.rows(table), column);
      if (Fault fault = unless_near(figure, number_in(outcome.summary, figure) * factor, sum, sum)) return fault;
    }
    return std::nullopt;
  });
}

TEST(RandomScenarios, TasksShareAllEnergyOfHostsThatDrawNoneWhenEmpty) {
  check_seeds(8, [](Draft draft) {
    draft.for_each_host_entry([](DraftHosts& hosts) {
      hosts.power = {.cpu = {.curve = PowerCurve::sqrt, .idle_w = 0}, .gpu = {.idle_w = 0}};
    });
    const Outcome outcome = product_outcome(draft.build());
    const double hosts_j = number_in(outcome.summary, "host_energy_kwh") * 3.6e6;
    return unless_near("tasks against hosts", column_sum(outcome.rows(Table::job), "energy_j"), hosts_j,
                       hosts_j / 1000);
  });
}

TEST(RandomScenarios, EveryTaskEndsOnceAndItsTimeAddsUp) {
  check_seeds(5, [](Draft draft) -> Fault {
    draft.for_each_host_entry([](DraftHosts& hosts) { hosts.hardware.speedup.reset(); });
    const Scenario scenario = draft.build();
    const Outcome outcome = product_outcome(scenario);
    std::map<double, const Row*> last_rows;
    for (const Row& row : outcome.rows(Table::task)) {
      const double id = number_in(row, "task_id");
      if (last_rows.contains(id)) return fmt("task {} has a row after its end", id);
      if (text_in(row, "task_state") == "COMPLETED" || text_in(row, "task_state") == "TERMINATED") last_rows[id] = &row;
    }
    for (const Task& task : scenario.workload.tasks->tasks) {
      if (!last_rows.contains(task.id)) return fmt("task {} never ends", task.id);
      const Row& row = *last_rows[task.id];
      if (scenario.scaling == Scaling::perfect || text_in(row, "task_state") != "COMPLETED") continue;
      const double parts_ms = in_ms(task.submission + task.profile.length()) + number_in(row, "scheduling_delay") +
                              number_in(row, "failure_delay") + number_in(row, "checkpoint_delay");
      if (Fault fault = unless_near(fmt("task {}", task.id), number_in(row, "finish_time"), parts_ms, 0)) return fault;
    }
    return std::nullopt;
  });
}

// The task table names only a task's first host, so the other hosts of multi-node tasks are counted in the total.
Fault overbooking(const Scenario& scenario, const Outcome& outcome) {
  std::map<std::pair<double, std::string>, std::array<double, 2>> reserved;
  for (const Row& row : outcome.rows(Table::task)) {
    if (text_in(row, "task_state") != "RUNNING") continue;
    auto& [cores, memory_mib] = reserved[{number_in(row, "timestamp"), text_in(row, "host_name")}];
    cores += number_in(row, "cpu_count");
    memory_mib += number_in(row, "mem_capacity");
  }
  const auto* batch = std::get_if<BatchPolicy>(&scenario.policy);
  for (const Row& row : outcome.rows(Table::host)) {
    const auto [cores, memory_mib] = reserved[{number_in(row, "timestamp"), text_in(row, "host_name")}];
    if (cores > number_in(row, "core_count") || memory_mib > number_in(row, "mem_capacity") ||
        number_in(row, "cpu_usage") > number_in(row, "cpu_capacity") ||
        number_in(row, "tasks_running") > (batch != nullptr && batch->exclusive ? 1 : number_in(row, "core_count"))) {
      return fmt("{} is overbooked at {}", text_in(row, "host_name"), number_in(row, "timestamp"));
    }
  }
  return std::nullopt;
}

TEST(RandomScenarios, NoHostIsOverbooked) {
  check_seeds(5, [](Draft draft) {
    if (auto* policy = std::get_if<FilterPolicy>(&draft.settings.policy)) {
      policy->filters = {{FilterKind::vcpu}, {FilterKind::ram}};
    }
    for (DraftTask& drafted : draft.tasks) drafted.task.cpu_count = std::max(drafted.task.cpu_count, 1);
    const Scenario scenario = draft.build();
    return overbooking(scenario, product_outcome(scenario));
  });
}

TEST(RandomScenarios, ADeferredTaskThatCouldMeetItsDeadlineDoes) {
  double waited_s = 0;
  check_seeds(2, [&](Draft draft) -> Fault {
    const TimeShift* drawn = time_shift_of(draft.settings.policy);
    TimeShift shift = drawn != nullptr ? *drawn : TimeShift{};
    shift.stopper.reset();
    // Without filters any number of tasks can start at once, and nothing else is left that could delay one.
    draft.settings = {.workload = draft.settings.workload, .policy = FilterPolicy{.time_shift = shift}};
    draft.for_each_host_entry([](DraftHosts& hosts) { hosts.hardware.sleep.reset(); });
    for (auto& [task, steps, parent_ids] : draft.tasks) {
      parent_ids.clear();
      task.duration = Millis{0};
      for (const Step& step : steps) task.duration += step.length;
      const Millis longest = 2 * task.duration;  // No host that is drawn is slower.
      task.deadline = std::max(task.deadline, round_up(task.submission, one_second) + one_second + longest);
    }
    const RunSummary summary = run_product(draft.build(), {});
    waited_s += std::max(0.0, summary["wait_max_s"].value_or(0) - 1);
    return summary["tasks_late"] == 0 ? Fault() : fmt("{} tasks are late", *summary["tasks_late"]);
  });
  EXPECT_GT(waited_s, 0) << "no task was deferred";
}

TEST(RandomScenarios, ABudgetThatNeverBindsChangesNoSchedule) {
  const auto jobs_under = [](Draft draft, std::optional<double> budget_w) {
    for (DraftSite& drafted : draft.sites) drafted.site.budget = {.fixed_w = budget_w};
    Outcome jobs;
    jobs.rows(Table::job) = product_outcome(draft.build()).rows(Table::job);
    return jobs;
  };
  const auto is_equal = [&](const Draft& draft) {
    return first_difference(jobs_under(draft, {}), jobs_under(draft, 1e9));
  };
  check_seeds(10, is_equal, Breadth::narrow, random_budgeted_draft);
  check_seeds(20, is_equal, Breadth::narrow, random_budgeted_slurm_draft);
}

// The summary and the bytes of every file.
struct Bits {
  RunSummary summary;
  std::map<std::string, std::string> files;
};

Bits bits_in(const std::filesystem::path& folder, const RunSummary& summary) {
  Bits bits{summary};
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    bits.files[entry.path().filename()] = (std::ostringstream() << std::ifstream(entry.path()).rdbuf()).str();
  }
  return bits;
}

Bits bits_of(const Scenario& scenario, std::size_t threads = 1) {
  const Scratch scratch;
  return bits_in(scratch.path(), run_product(scenario, scratch.path(), threads));
}

Fault unless_identical(const Bits& one, const Bits& other) {
  if (one.files.size() != all_tables.size()) return fmt("{} files", one.files.size());
  for (const auto& [name, bytes] : one.files) {
    if (bytes != other.files.at(name)) return name + " differs";
  }
  return one.summary == other.summary ? Fault() : "the summary differs";
}

// The same schedule with the traces, batteries and prices of another scenario, as far as they cannot change it.
Draft on_grid_of(Draft draft, const Draft& other) {
  const bool has_budget = draft.build().topology->has_budget();
  for (std::size_t index = 0; index < draft.sites.size(); ++index) {
    const Site before = std::exchange(draft.sites[index].site, other.sites[index % other.sites.size()].site);
    draft.sites[index].site.budget = before.budget;
    if (has_budget) draft.sites[index].site.pue = before.pue;
    if (time_shift_of(draft.settings.policy) == nullptr && start_shift_of(draft.settings.policy) == nullptr) continue;
    draft.sites[index].site.carbon = before.carbon;
    draft.sites[index].site.price = before.price;
  }
  draft.demand_charge = other.demand_charge;
  return draft;
}

TEST(RandomScenarios, RunsThatShareAScheduleGetTheBytesTheyWouldGetAlone) {
  check_seeds(16, [](const Draft& draft) -> Fault {
    std::array drafts{draft, on_grid_of(draft, random_draft(draft.tasks.size())),
                      on_grid_of(draft, random_draft(draft.tasks.size() + 100)), draft};
    if (!schedule_input_of(draft.build()).policy_budgets.has_value()) {
      drafts.back().for_each_host_entry([](DraftHosts& hosts) { hosts.power.cpu.max_w += 10; });
    }
    const Scratch scratch;
    std::vector<rackcast::Run> runs;
    runs.reserve(drafts.size());
    for (const Draft& variant : drafts) runs.push_back({variant.build(), scratch.path() / std::to_string(runs.size())});

    ThreadPool pool(2);
    Warnings warnings;
    const Reporter reporter{.warnings = warnings};
    std::vector<RunSummary> summaries(runs.size());
    finish_runs(make_schedule(schedule_input_of(runs[0].scenario), reporter, nullptr, &pool), runs, pool, reporter,
                [&](std::size_t run, const RunResult& result) { summaries[run] = result.summary; });
    for (std::size_t run = 0; run < runs.size(); ++run) {
      if (Fault fault = unless_identical(bits_in(*runs[run].folder, summaries[run]), bits_of(runs[run].scenario))) {
        return fmt("run {}: {}", run, *fault);
      }
    }
    return std::nullopt;
  });
}

TEST(RandomScenarios, TheBytesAreTheSameWithAnyThreads) {
  check_seeds(
      16,
      [](const Draft& draft) {
        return unless_identical(bits_of(draft.build()), bits_of(draft.build(), 2 + draft.tasks.size() % 4));
      },
      Breadth::wide);
}

// Thousands of changes between two events make all hosts catch up side by side, and fill the blocks of a lone task.
TEST(RandomScenarios, AgreeWithThePlainSimulatorWhenFragmentsAreMany) {
  int compared = 0;
  check_seeds(25, [&](Draft draft) -> Fault {
    draft.settings.scaling = Scaling::perfect;
    draft.tasks.resize(std::min<std::size_t>(draft.tasks.size(), 5));
    for (DraftTask& task : draft.tasks) {
      const Step first = task.steps.empty() ? Step{} : task.steps[0];
      task.parent_ids.clear();
      for (int step = 0; step < 1500; ++step) {
        task.steps.push_back({Millis{1 + (step % 3)}, first.cpu_mhz * (1 + (step % 4)) / 4, first.gpu_mhz});
      }
    }
    const Scenario scenario = draft.build();
    const std::optional<Outcome> expected = simulate_plainly(scenario);
    if (!expected) return std::nullopt;
    ++compared;
    const Fault difference = first_difference(*expected, product_outcome(scenario));
    return difference ? difference : unless_identical(bits_of(scenario), bits_of(scenario, 3));
  });
  EXPECT_GT(compared, 0);
}

TEST(RandomScenarios, JoinedFragmentsChangeNoBit) {
  check_seeds(6, [](Draft draft) {
    draft.settings.scaling = Scaling::no_delay;
    Draft joined = draft;
    for (DraftTask& task : joined.tasks) {
      for (const Step& step : std::exchange(task.steps, {})) {
        if (task.steps.empty() || task.steps.back().cpu_mhz != step.cpu_mhz ||
            task.steps.back().gpu_mhz != step.gpu_mhz) {
          task.steps.push_back(step);
        } else {
          task.steps.back().length += step.length;
        }
      }
    }
    return unless_identical(bits_of(draft.build()), bits_of(joined.build()));
  });
}

// The hosts keep their key in the halved trace, so that the tasks' demands are the same in both.
TEST(RandomScenarios, ASpeedupOfTwoEverywhereEqualsATraceOfHalfTheLength) {
  const auto is_equal = [](Draft halved) {
    halved.for_each_host_entry([](DraftHosts& hosts) { hosts.hardware.speedup = 1; });
    Draft whole = halved;
    whole.for_each_host_entry([](DraftHosts& hosts) { hosts.hardware.speedup = 2; });
    for (auto& [task, steps, parent_ids] : whole.tasks) {
      task.duration *= 2;
      if (task.time_limit != never) task.time_limit *= 2;
      for (Step& step : steps) step.length *= 2;
    }
    // The backlog counts in the hours of the trace, of which the whole one has twice as many.
    Bits doubled = bits_of(halved.build());
    const auto backlog = std::ranges::find(summary_columns(), "backlog_core_hours", &SummaryColumn::name);
    SummaryValue& core_hours = doubled.summary.figures[static_cast<std::size_t>(backlog - summary_columns().begin())];
    if (core_hours) *core_hours *= 2;
    return unless_identical(bits_of(whole.build()), doubled);
  };
  check_seeds(5, is_equal);
  check_seeds(10, is_equal, Breadth::narrow, random_slurm_draft);
}

// Submissions are spread over weeks, so that copies can move. Tasks that wait for each other may lie weeks apart.
Draft spread_over_weeks(Draft draft) {
  for (DraftTask& drafted : draft.tasks) {
    const Millis move = drafted.task.id % 3 * 8 * one_day;
    drafted.task.submission += move;
    if (drafted.task.deadline != never) drafted.task.deadline += move;
  }
  return draft;
}

Fault unless_same_tasks(const Workload& expected, const Workload& drawn) {
  if (expected.time_zero != drawn.time_zero) return "time zero differs";
  if (expected.tasks->tasks.size() != drawn.tasks->tasks.size()) return "the number of tasks differs";
  const auto fields = [](const Task& task) {
    return std::tuple(task.id, task.submission, task.deadline, task.recorded_wait, task.partition,
                      task.profile.fragments().data());
  };
  for (std::size_t index = 0; index < drawn.tasks->tasks.size(); ++index) {
    const auto id = id_at<TaskId>(index);
    if (fields(expected.tasks->tasks[index]) != fields(drawn.tasks->tasks[index]) ||
        !std::ranges::equal(expected.tasks->children(id), drawn.tasks->children(id))) {
      return fmt("the task at position {} differs", index);
    }
  }
  return std::nullopt;
}

double demand_for(const Draft& draft) { return std::array{0.05, 0.6, 1.3, 2.0, 2.5, 3.0}[draft.tasks.size() % 6]; }

TEST(RandomScenarios, ADemandGivesTheTasksOfThePlainReference) {
  check_seeds(1, [](const Draft& draft) {
    const Scenario scenario = spread_over_weeks(draft).build();
    return unless_same_tasks(plain_demand(scenario.workload, demand_for(draft), scenario.seed, 100),
                             with_demand(scenario.workload, demand_for(draft), scenario.seed, 100));
  });
}

TEST(RandomScenarios, AgreeWithThePlainSimulatorUnderADemand) {
  int compared = 0;
  const auto agrees = [&](const Draft& draft) -> Fault {
    Scenario plainly = draft.build();
    Scenario scenario = plainly;
    plainly.workload = plain_demand(plainly.workload, demand_for(draft), plainly.seed, 100);
    scenario.workload = with_demand(scenario.workload, demand_for(draft), scenario.seed, 100);
    const std::optional<Outcome> expected = simulate_plainly(plainly);
    compared += expected ? 1 : 0;
    return expected ? first_difference(*expected, product_outcome(scenario)) : std::nullopt;
  };
  check_seeds(10, agrees);
  check_seeds(40, agrees, Breadth::narrow, random_slurm_draft);
  EXPECT_GT(compared, 0);
}

TEST(RandomScenarios, TheSummaryIsTheSameWhateverIsExported) {
  check_seeds(5, [](const Draft& draft) -> Fault {
    Scenario scenario = draft.build();
    const RunSummary without_tables = run_product(scenario, {});
    const Millis interval = scenario.exports.interval;
    for (const std::size_t variant : {0U, 1U, 2U}) {
      scenario.exports.interval = std::array{interval, round_up(interval / 3, one_second), 1000 * one_day}[variant];
      scenario.exports.task_footprint = variant == 1;
      for (std::size_t table = 0; table < all_tables.size(); ++table) {
        scenario.exports.tables[table].is_wanted = variant == 0 || (table + draft.tasks.size()) % 3 == variant;
      }
      const RunSummary summary = run_product(scenario, Scratch().path());
      for (const SummaryColumn& column : summary_columns()) {
        if (summary[column] == without_tables[column]) continue;
        return fmt("with a sample every {} ms, {} is {} and not {}", scenario.exports.interval.count(), column.name,
                   summary[column].value_or(-1), without_tables[column].value_or(-1));
      }
    }
    return std::nullopt;
  });
}

}  // namespace
}  // namespace rackcast::testing::plain
