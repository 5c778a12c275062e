#include "study/planned_runs.hpp"

#include <algorithm>
#include <mutex>
#include <ranges>
#include <tuple>

#include "engine/engine.hpp"
#include "study/own_policy.hpp"

namespace rackcast {
namespace {

// Adds up the progress of steps that go on side by side.
class StudyProgress {
 public:
  StudyProgress(double work, const Reporter& reporter) : work_(work), reporter_(reporter) { reporter.progress(0); }

  void add(double work) {
    const std::scoped_lock lock(mutex_);
    done_ += work;
    reporter_.progress(std::min(done_ / work_, 1.0));
  }

  // Calls `step` with a reporter whose progress from 0 to 1 stands for `work`.
  template <class Step>
  void follow(double work, const Step& step) {
    double reported = 0;
    const auto advance = [&](double share) {
      if (share > reported) add(work * (share - std::exchange(reported, share)));
    };
    step(Reporter{.warnings = reporter_.warnings, .progress = advance, .stop = reporter_.stop});
    advance(1);
  }

 private:
  double work_;
  const Reporter& reporter_;
  std::mutex mutex_;
  double done_ = 0;
};

// Rough amounts of work. Runs that share a schedule and a replay cost little more than one of them, so to count runs
// would make a study seem to race or to stall.
constexpr double schedule_work = 30;
constexpr double replay_work = 70;
constexpr double finishing_work = 1;  // For each run.

// Each run of a chunk may have a topology of its own, and each chunk needs a replay of its own.
std::size_t runs_per_chunk(std::size_t hosts) { return std::clamp<std::size_t>(500'000 / (hosts + 1), 16, 512); }

const OwnPolicy* own_policy_of(const Experiment& experiment, PlannedRun planned) {
  return dynamic_cast<const OwnPolicy*>(experiment.supplied_policy(run_grid_of(experiment).scenario_of(planned.run)));
}

class PlanRunner {
 public:
  PlanRunner(const Experiment& experiment, const RunOutputs& outputs, ThreadPool& pool, StudyProgress& progress,
             const RunListener& on_finished)
      : experiment_(experiment),
        grid_(run_grid_of(experiment)),
        outputs_(outputs),
        pool_(pool),
        progress_(progress),
        on_finished_(on_finished) {}

  // Simulates the first of `runs` and all that share its schedule. Returns the others: the plan sees no sample, so it
  // can be wrong about a sampled workload's time zero.
  [[nodiscard]] std::vector<PlannedRun> simulate_with_first(std::span<const PlannedRun> runs) const {
    ScheduleInputs inputs;
    ScheduleInput input;
    Schedule schedule;
    try {
      const Scenario scenario = run_at(runs[0].run).scenario;
      const OwnPolicy* own = own_policy_of(experiment_, runs[0]);
      input = inputs.of(scenario);
      progress_.follow(schedule_work, [&](const Reporter& reporter) {
        schedule = own != nullptr ? own->schedule(scenario, input,
                                                  experiment_.supplied_params(grid_.scenario_of(runs[0].run)), reporter)
                                  : make_schedule(input, reporter, nullptr, &pool_);
      });
    } catch (const InputError& error) {
      refuse(runs[0].run, error);
    }
    std::vector<PlannedRun> others;
    const std::size_t chunk_size = runs_per_chunk(input.host_count());
    for (std::size_t first = 0; first < runs.size(); first += chunk_size) {
      std::vector<Run> chunk;
      std::vector<std::size_t> numbers;
      for (const PlannedRun& planned : runs.subspan(first, std::min(chunk_size, runs.size() - first))) {
        Run run = run_at(planned.run);
        if (&planned != runs.data() && inputs.of(run.scenario) != input) {
          others.push_back(planned);
          continue;
        }
        chunk.push_back(std::move(run));
        numbers.push_back(planned.run);
      }
      finish_chunk(schedule, chunk, numbers, static_cast<double>(chunk.size()) / static_cast<double>(runs.size()));
    }
    return others;
  }

 private:
  [[nodiscard]] Run run_at(std::size_t number) const {
    Run run{experiment_.scenario(grid_.scenario_of(number), grid_.seed_of(number))};
    run.wants_charts = outputs_.wants_charts && outputs_.wants_charts(number);
    if (outputs_.tables) run.folder = grid_.folder_of(number, experiment_.results_folder());
    return run;
  }

  void finish_chunk(const Schedule& schedule, std::span<const Run> chunk, std::span<const std::size_t> numbers,
                    double share_of_schedule) const {
    try {
      progress_.follow(replay_work * share_of_schedule, [&](const Reporter& reporter) {
        finish_runs(schedule, chunk, pool_, reporter, [&](std::size_t index, RunResult result) {
          on_finished_(numbers[index], std::move(result));
          progress_.add(finishing_work);
        });
      });
    } catch (const RunRefusal& refusal) {
      refuse(numbers[refusal.run], refusal);
    }
  }

  [[noreturn]] void refuse(std::size_t run, const InputError& cause) const {
    throw cause.within({experiment_.file().string()}, grid_.describe(run) + ": ");
  }

  const Experiment& experiment_;
  RunGrid grid_;
  const RunOutputs& outputs_;
  ThreadPool& pool_;
  StudyProgress& progress_;
  const RunListener& on_finished_;
};

}  // namespace

void simulate_runs(const Experiment& experiment, std::span<const PlannedRun> runs, const RunOutputs& outputs,
                   ThreadPool& pool, const Reporter& reporter, const RunListener& on_finished) {
  std::vector<PlannedRun> alone;
  std::vector<PlannedRun> shared;
  for (const PlannedRun planned : runs)
    (own_policy_of(experiment, planned) != nullptr ? alone : shared).push_back(planned);
  std::ranges::sort(alone, {}, &PlannedRun::run);
  const auto shares_schedule = [](PlannedRun one, PlannedRun next) { return one.schedule == next.schedule; };
  const auto groups = shared | std::views::chunk_by(shares_schedule) | std::ranges::to<std::vector>();
  StudyProgress progress(((schedule_work + replay_work) * static_cast<double>(alone.size() + groups.size())) +
                             (finishing_work * static_cast<double>(runs.size())),
                         reporter);
  const PlanRunner runner(experiment, outputs, pool, progress, on_finished);
  for (const PlannedRun& planned : alone) {
    throw_if_stopped(reporter.stop);
    std::ignore = runner.simulate_with_first({&planned, 1});
  }
  pool.for_each(groups.size(), [&](std::size_t group) {
    throw_if_stopped(reporter.stop);
    std::vector<PlannedRun> others = runner.simulate_with_first(groups[group]);
    while (!others.empty()) others = runner.simulate_with_first(others);
  });
}

}  // namespace rackcast
