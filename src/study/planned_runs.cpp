#include "study/planned_runs.hpp"

#include <algorithm>
#include <mutex>
#include <ranges>
#include <tuple>

#include "base/text.hpp"
#include "engine/engine.hpp"
#include "study/own_policy.hpp"

namespace rackcast {
namespace {

// Adds up the progress of steps that go on side by side. Work is counted in runs.
class StudyProgress {
 public:
  StudyProgress(std::size_t runs, const Reporter& reporter) : runs_(static_cast<double>(runs)), reporter_(reporter) {}

  void add(double work) {
    const std::scoped_lock lock(mutex_);
    done_ += work;
    reporter_.progress(std::min(done_ / runs_, 1.0));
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
  double runs_;
  const Reporter& reporter_;
  std::mutex mutex_;
  double done_ = 0;
};

// Rough shares of a run's time.
constexpr double schedule_share = 0.3;
constexpr double replay_share = 0.5;
constexpr double finishing_share = 1 - schedule_share - replay_share;

// Each run of a chunk may have a topology of its own, and each chunk needs a replay of its own.
std::size_t runs_per_chunk(std::size_t hosts) { return std::clamp<std::size_t>(500'000 / (hosts + 1), 16, 512); }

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

  [[nodiscard]] const OwnPolicy* own_policy_of(PlannedRun planned) const {
    return dynamic_cast<const OwnPolicy*>(experiment_.supplied_policy(grid_.scenario_of(planned.run)));
  }

  // Simulates the first of `runs` and all that share its schedule. Returns the others: the plan sees no sample, so it
  // can be wrong about a sampled workload's time zero.
  [[nodiscard]] std::vector<PlannedRun> simulate_with_first(std::span<const PlannedRun> runs) const {
    ScheduleInput input;
    Schedule schedule;
    try {
      const Scenario scenario = run_at(runs[0].run).scenario;
      const OwnPolicy* own = own_policy_of(runs[0]);
      input = schedule_input_of(scenario);
      progress_.follow(schedule_share * static_cast<double>(runs.size()), [&](const Reporter& reporter) {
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
        if (&planned != runs.data() && schedule_input_of(run.scenario) != input) {
          others.push_back(planned);
          continue;
        }
        chunk.push_back(std::move(run));
        numbers.push_back(planned.run);
      }
      finish_chunk(schedule, chunk, numbers);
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

  void finish_chunk(const Schedule& schedule, std::span<const Run> chunk, std::span<const std::size_t> numbers) const {
    try {
      progress_.follow(replay_share * static_cast<double>(chunk.size()), [&](const Reporter& reporter) {
        finish_runs(schedule, chunk, pool_, reporter, [&](std::size_t index, RunResult result) {
          on_finished_(numbers[index], std::move(result));
          progress_.add(finishing_share);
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
  StudyProgress progress(runs.size(), reporter);
  const PlanRunner runner(experiment, outputs, pool, progress, on_finished);
  std::vector<PlannedRun> alone;
  std::vector<PlannedRun> shared;
  for (const PlannedRun planned : runs) (runner.own_policy_of(planned) != nullptr ? alone : shared).push_back(planned);
  std::ranges::sort(alone, {}, &PlannedRun::run);
  for (const PlannedRun& planned : alone) {
    throw_if_stopped(reporter.stop);
    std::ignore = runner.simulate_with_first({&planned, 1});
  }
  const auto shares_schedule = [](PlannedRun one, PlannedRun next) { return one.schedule == next.schedule; };
  const auto groups = shared | std::views::chunk_by(shares_schedule) | std::ranges::to<std::vector>();
  pool.for_each(groups.size(), [&](std::size_t group) {
    throw_if_stopped(reporter.stop);
    std::vector<PlannedRun> others = runner.simulate_with_first(groups[group]);
    while (!others.empty()) others = runner.simulate_with_first(others);
  });
}

}  // namespace rackcast
