#include "engine/engine.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include "schedule/batch/discipline.hpp"
#include "schedule/filter/placement.hpp"
#include "schedule/filter/signals.hpp"

namespace rackcast::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

auto breaks_invariant(const char* what) {
  return ::testing::ThrowsMessage<std::logic_error>(::testing::HasSubstr(what));
}

// Its hosts have one core of 1,000 MHz, and its tasks ask for all of that.
class EngineRun : public ::testing::Test {
 protected:
  EngineRun() {
    set_hosts(1);
    scenario.workload.tasks = tasks;
    scenario.policy = BatchPolicy{};
  }

  void set_hosts(std::uint32_t count, std::optional<SleepTimes> sleep = {}) {
    auto topology = std::make_shared<Topology>();
    topology->host_names.resize(count);
    topology->clusters.push_back({"main", "main", {0, count}});
    topology->groups.push_back({{0, count}, 0, {.cpu = {1, 1, 1000}, .memory_mib = 1000, .sleep = sleep}});
    scenario.topology = topology;
  }

  Task& add_task(std::int64_t submitted_s, std::int64_t work_s) {
    const Fragment& fragment = fragments_.emplace_back(work_s * one_second, 1000);
    return tasks->tasks.emplace_back(Task{.profile = Profile({&fragment, 1}),
                                          .submission = submitted_s * one_second,
                                          .cpu_count = 1,
                                          .duration = fragment.end});
  }

  void add_outage(std::int64_t at_s, std::int64_t for_s, double share = 1) {
    const auto rows = std::make_shared<std::vector<Outage>>(1, Outage{at_s * one_second, for_s * one_second, share});
    scenario.failures = TracedFailures{.rows = rows, .repeat = false};
  }

  // The start and the end of each attempt, in seconds.
  std::vector<std::pair<double, double>> attempts(const DisciplineMaker& own = {}) {
    Warnings warnings;
    schedule = make_schedule(schedule_input_of(scenario), {warnings}, own);
    std::vector<std::pair<double, double>> spans;
    spans.reserve(schedule.attempts.size());
    for (const Attempt& attempt : schedule.attempts) {
      spans.emplace_back(in_seconds(attempt.started), in_seconds(attempt.ended));
    }
    return spans;
  }

  std::shared_ptr<TaskSet> tasks = std::make_shared<TaskSet>();
  Scenario scenario;
  Schedule schedule;

 private:
  std::deque<Fragment> fragments_;
};

TEST_F(EngineRun, StartsAChildWhenItsParentCompletes) {
  set_hosts(2);
  add_task(0, 10);
  add_task(3, 5);
  tasks->child_offsets = {0, 1, 1};
  tasks->child_ids = {TaskId{1}};
  EXPECT_THAT(attempts(), ElementsAre(Pair(0, 10), Pair(10, 15)));
  EXPECT_EQ(schedule.end, 15 * one_second);
}

TEST_F(EngineRun, TerminatesATaskAtItsLimitAndItsChildWithIt) {
  add_task(0, 10).time_limit = 4 * one_second;
  add_task(0, 5);
  tasks->child_offsets = {0, 1, 1};
  tasks->child_ids = {TaskId{1}};
  EXPECT_THAT(attempts(), ElementsAre(Pair(0, 4)));
  EXPECT_EQ(schedule.service_changes.back().counts.tasks_terminated, 2);
}

TEST_F(EngineRun, GoesOnFromTheLastCheckpointAfterAnOutage) {
  add_task(0, 25);
  add_outage(17, 3);
  scenario.checkpoints = CheckpointModel{.interval = 10 * one_second, .duration = 2 * one_second};
  // By 17 s it has done 15 s of work, of which 10 are saved. The other 15 then need one more checkpoint.
  for (const Scaling scaling : {Scaling::no_delay, Scaling::perfect}) {
    scenario.scaling = scaling;
    EXPECT_THAT(attempts(), ElementsAre(Pair(0, 17), Pair(20, 37)));
    EXPECT_EQ(schedule.attempts[0].lost_ms, 5000);
  }
}

TEST_F(EngineRun, BootsAHostThatHasSwitchedOff) {
  set_hosts(1, SleepTimes{.idle = 5 * one_second, .boot = 7 * one_second});
  add_task(0, 10);
  add_task(14, 1);  // The host would switch off at 15 s, and does so at 20 s.
  add_task(30, 1);
  EXPECT_THAT(attempts(), ElementsAre(Pair(0, 10), Pair(14, 15), Pair(37, 38)));
  EXPECT_EQ(schedule.host_boots, 1);
}

TEST_F(EngineRun, SlowsTasksThatShareAHostOnlyUnderPerfectScaling) {
  scenario.policy = FilterPolicy{};
  add_task(0, 10);
  add_task(4, 2);
  EXPECT_THAT(attempts(), ElementsAre(Pair(0, 10), Pair(4, 6)));
  scenario.scaling = Scaling::perfect;
  EXPECT_THAT(attempts(), ElementsAre(Pair(0, 12), Pair(4, 8)));
}

TEST_F(EngineRun, RunsATaskOfTwoHostsAtTheSpeedOfTheBusierOne) {
  set_hosts(2);
  scenario.policy = FilterPolicy{};
  scenario.scaling = Scaling::perfect;
  add_task(0, 10).node_count = 2;
  add_task(0, 3);
  EXPECT_THAT(attempts(), ElementsAre(Pair(0, 13), Pair(0, 6)));
}

// A broken discipline, which puts each task on the first host as often as it is told to.
class RecklessDiscipline final : public Discipline {
 public:
  RecklessDiscipline(BatchState& state, int times) : state_(state), times_(times) {}
  void on_queued(const QueuedTask& task) override { queued_.push_back(task); }
  void run(Millis /*now*/) override {
    const HostId first{0};
    for (const QueuedTask& task : std::exchange(queued_, {})) {
      for (int time = 0; time < times_; ++time) state_.place(task, {&first, 1});
    }
  }

 private:
  BatchState& state_;
  int times_;
  std::vector<QueuedTask> queued_;
};

TEST_F(EngineRun, StopsOnABrokenInvariant) {
  const auto placing = [&](int times) {
    return
        [=, this] { attempts([=](BatchState& state) { return std::make_unique<RecklessDiscipline>(state, times); }); };
  };
  add_task(0, 10);
  EXPECT_THAT(placing(2), breaks_invariant("only a queued task is placed"));
  add_task(1, 10);
  EXPECT_THAT(placing(1), breaks_invariant("no host is overbooked"));
  tasks->tasks.pop_back();
  add_outage(5, 3);
  EXPECT_THAT(placing(1), breaks_invariant("no task is placed on a host that is down"));
}

TEST_F(EngineRun, StopsOnAReservationThatIsReleasedTwice) {
  const Task& task = add_task(0, 10);
  HostStatus host;
  host.reserve(task);
  host.release(task);
  EXPECT_THAT([&] { host.release(task); }, breaks_invariant("a reservation is released once"));
}

TEST_F(EngineRun, SharesAScheduleBetweenSeedsOnlyIfNothingReadsThem) {
  const auto shares_schedule = [&] {
    Scenario other = scenario;
    ++other.seed;
    const ScheduleInput input = schedule_input_of(scenario);
    const ScheduleInput other_input = schedule_input_of(other);
    EXPECT_EQ(input.hash() == other_input.hash(), input == other_input);
    return input == other_input;
  };
  set_hosts(2);
  EXPECT_TRUE(shares_schedule());
  scenario.policy = FilterPolicy{.subset_size = 2};
  EXPECT_FALSE(shares_schedule());
  scenario.policy = FilterPolicy{};
  add_outage(5, 3);
  EXPECT_TRUE(shares_schedule());
  add_outage(5, 3, 0.5);
  EXPECT_FALSE(shares_schedule());
}

TEST_F(EngineRun, StopsAPolicyThatReadsWhatItHasNotDeclared) {
  const Task& task = add_task(0, 10);
  const ScheduleInput input = schedule_input_of(scenario);  // The batch policy declares nothing.
  const Fleet fleet(input);
  const FilterPolicy drawing{.subset_size = 2};
  Placement placement(input, drawing, fleet);
  EXPECT_THAT([&] { return placement.choose(task, {}).size(); }, breaks_invariant("declares what it reads"));
  EXPECT_THAT([&] { return Signals(input, TimeShift{}).next_row(); }, breaks_invariant("declares what it reads"));
}

}  // namespace
}  // namespace rackcast::testing
