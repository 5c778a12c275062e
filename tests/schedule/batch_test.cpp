#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>

#include "engine/engine.hpp"
#include "model/batch_rules.hpp"
#include "support/scratch.hpp"

namespace rackcast::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Times are in seconds. A job's id is its position, from 1.
struct BatchJob {
  std::int64_t submitted = 0;
  std::int32_t hosts = 1;
  std::int64_t duration = 0;
  std::int64_t limit = 0;  // 0 for none.
  std::int32_t cores = 1;
  std::int64_t memory_mib = 0;
  std::int32_t gpus = 0;
  double gpu_mhz = 0;
  std::int32_t partition = no_partition;
};

struct BatchHosts {
  std::uint32_t count = 1;
  std::int64_t cores = 1;
  std::int32_t gpus = 0;
  std::string cluster = "main";  // Neighbours of one name are one cluster.
  std::optional<SleepTimes> sleep;
};

constexpr double never_started = -1;

class Batch : public ::testing::Test {
 protected:
  Task task_of(const BatchJob& job, std::size_t id) {
    const Fragment& fragment = fragments_.emplace_back(job.duration * one_second, 1000);
    return {.profile = {{&fragment, job.duration > 0 ? 1U : 0U},
                        job.gpu_mhz > 0 ? &gpu_demands_.emplace_back(job.gpu_mhz) : nullptr},
            .submission = job.submitted * one_second,
            .time_limit = job.limit > 0 ? job.limit * one_second : never,
            .memory_mib = job.memory_mib,
            .cpu_count = job.cores,
            .gpu_count = job.gpus,
            .node_count = job.hosts,
            .partition = job.partition,
            .id = static_cast<std::int32_t>(id),
            .duration = fragment.end};
  }

  // Each host has 1,000 MiB, and each GPU 8 cores.
  void set_hosts(const std::vector<BatchHosts>& entries) {
    auto topology = std::make_shared<Topology>();
    for (const BatchHosts& entry : entries) {
      const HostRange range{static_cast<std::uint32_t>(topology->host_count()), entry.count};
      if (topology->clusters.empty() || topology->clusters.back().name != entry.cluster) {
        topology->clusters.push_back({entry.cluster, entry.cluster, {range.first, 0}});
      }
      topology->clusters.back().hosts.count += entry.count;
      const Hardware hardware{
          .cpu = {1, entry.cores, 1000}, .gpu = {entry.gpus, 8, 1000}, .memory_mib = 1000, .sleep = entry.sleep};
      topology->groups.push_back({range, static_cast<std::uint32_t>(topology->clusters.size() - 1), hardware});
      topology->host_names.resize(range.end());
    }
    scenario.topology = topology;
  }

  // Partitions 0, 1 and 2 are named a, b and c.
  void set_jobs(const std::vector<BatchJob>& jobs) {
    tasks = std::make_shared<TaskSet>();
    tasks->partitions = {"a", "b", "c"};
    for (const BatchJob& job : jobs) tasks->tasks.push_back(task_of(job, tasks->tasks.size() + 1));
    scenario.workload.tasks = tasks;
  }

  void fail_all_hosts(std::int64_t at_s, std::int64_t for_s, double share = 1) {
    const auto rows = std::make_shared<std::vector<Outage>>(1, Outage{at_s * one_second, for_s * one_second, share});
    scenario.failures = TracedFailures{.rows = rows, .repeat = false};
  }

  // The last start of each task.
  std::vector<double> starts(Backfill backfill, bool exclusive = false, TaskSource* source = nullptr) {
    scenario.policy = BatchPolicy{backfill, exclusive};
    Warnings warnings;
    schedule = make_schedule(schedule_input_of(scenario), {warnings}, source);
    std::vector<double> seconds;
    for (std::size_t task = 0; task < schedule.records.size(); ++task) {
      const Millis last = schedule.starts_of(id_at<TaskId>(task)).last;
      seconds.push_back(last == never ? never_started : in_seconds(last));
    }
    return seconds;
  }

  [[nodiscard]] std::vector<std::size_t> hosts_of(std::size_t id) const {
    std::vector<std::size_t> hosts;
    for (const HostId host : schedule.hosts_of(schedule.attempt(schedule.records[id - 1].last_attempt))) {
      hosts.push_back(index_of(host));
    }
    return hosts;
  }

  std::string conservative_refusal(bool exclusive = false) {
    scenario.policy = BatchPolicy{Backfill::conservative, exclusive};
    return refusal_of([&] { check_batch_policy(scenario); });
  }

  Scenario scenario;
  std::shared_ptr<TaskSet> tasks;
  Schedule schedule;

 private:
  std::deque<Fragment> fragments_;
  std::deque<double> gpu_demands_;
};

constexpr std::array all_backfills{Backfill::none, Backfill::easy, Backfill::conservative};

TEST_F(Batch, StartsTheSixTasksOfTheManual) {
  set_jobs({{0, 6, 100, 100}, {1, 8, 100, 100}, {2, 9, 100, 100}, {3, 2, 250, 250}, {4, 2, 50, 90}, {5, 2, 20, 200}});
  for (const bool exclusive : {false, true}) {
    set_hosts({{.count = 10, .cores = exclusive ? 4 : 1}});
    EXPECT_THAT(starts(Backfill::none, exclusive), ElementsAre(0, 100, 200, 300, 300, 300));
    EXPECT_THAT(starts(Backfill::easy, exclusive), ElementsAre(0, 100, 253, 3, 4, 353));
    EXPECT_THAT(starts(Backfill::conservative, exclusive), ElementsAre(0, 100, 200, 300, 4, 300));
  }
}

TEST_F(Batch, TerminatesWhatCouldNeverStartAndBlocksNothing) {
  set_hosts({{.count = 2, .cluster = "a"}, {.count = 2, .cluster = "b"}});
  set_jobs({{0, 3, 10},
            {.duration = 10, .cores = 2},
            {.duration = 10, .memory_mib = 1001},
            {.duration = 10, .gpus = 1},
            {0, 2, 10}});
  for (const Backfill backfill : all_backfills) {
    EXPECT_THAT(starts(backfill), ElementsAre(never_started, never_started, never_started, never_started, 0));
    EXPECT_TRUE(schedule.records[0].is_unplaceable);
  }
}

TEST_F(Batch, FreesHostsAtTheTimeLimitAndAfterATaskOfNoLength) {
  set_hosts({{}});
  set_jobs({{0, 1, 100, 30}, {0, 1, 0}, {0, 1, 10}});
  for (const Backfill backfill : all_backfills) {
    EXPECT_THAT(starts(backfill), ElementsAre(0, 30, 30));
    EXPECT_FALSE(schedule.records[0].has_completed);
  }
}

TEST_F(Batch, QueuesAChildWhenItsParentCompletes) {
  set_hosts({{}});
  set_jobs({{0, 1, 10}, {1, 1, 10}, {2, 1, 10}, {10, 1, 10}});
  tasks->child_offsets = {0, 1, 1, 1, 1};
  tasks->child_ids = {TaskId{1}};
  for (const Backfill backfill : all_backfills) EXPECT_THAT(starts(backfill), ElementsAre(0, 20, 10, 30));
}

TEST_F(Batch, SharesHostsWithoutOvercommittingCoresMemoryOrWholeGpus) {
  set_hosts({{.count = 3, .cores = 4, .gpus = 1}});
  set_jobs({{.duration = 10, .cores = 2, .memory_mib = 600},
            {.duration = 10, .cores = 3},
            {.duration = 10, .memory_mib = 500, .gpus = 1},
            {.hosts = 2, .duration = 10, .gpus = 1},
            {.duration = 10, .gpus = 1}});
  EXPECT_THAT(starts(Backfill::none), ElementsAre(0, 0, 0, 0, 10));
  EXPECT_THAT(hosts_of(2), ElementsAre(1));
  EXPECT_THAT(hosts_of(3), ElementsAre(1));
  EXPECT_THAT(hosts_of(4), ElementsAre(0, 2));
  EXPECT_THAT(starts(Backfill::none, true), ElementsAre(0, 0, 0, 10, 10));
}

TEST_F(Batch, BackfillsOnSharedHostsWhatTheHeadCanSpare) {
  set_hosts({{.count = 2, .cores = 4}});
  // The head needs 3 cores of each host at 100, so one long task may stay on each. Task 4 is offered only the
  // first host, where task 3 is, until task 5 has filled that one for a while.
  set_jobs({{.hosts = 2, .duration = 100, .cores = 2},
            {.submitted = 1, .hosts = 2, .duration = 100, .cores = 3},
            {2, 1, 500},
            {3, 1, 500},
            {4, 1, 96},
            {5, 1, 500}});
  EXPECT_THAT(starts(Backfill::easy), ElementsAre(0, 100, 2, 5, 4, 200));
  EXPECT_THAT(hosts_of(4), ElementsAre(1));
}

TEST_F(Batch, BackfillsALongTaskThatItsMemorySendsToAHostTheHeadCannotUse) {
  set_hosts({{.cores = 4}, {.cores = 2}});
  set_jobs({{.duration = 100, .memory_mib = 600},
            {.duration = 100, .cores = 4},
            {.duration = 500, .memory_mib = 400},
            {.duration = 500, .memory_mib = 401}});
  EXPECT_THAT(starts(Backfill::easy), ElementsAre(0, 100, 100, 0));
}

TEST_F(Batch, KeepsOneClusterForTheHeadWhereTwoWouldDo) {
  set_hosts({{.count = 2, .cluster = "x"}, {.count = 2, .cluster = "y"}});
  set_jobs({{0, 1, 100}, {0, 1, 1}, {0, 1, 100}, {2, 2, 10}, {2, 1, 500}, {2, 1, 500}});
  EXPECT_THAT(starts(Backfill::easy), ElementsAre(0, 0, 0, 100, 2, 100));
  EXPECT_THAT(hosts_of(4), ElementsAre(2, 3));
}

TEST_F(Batch, RunsThePartitionsQueuesApartAndBeforeTheOtherTasks) {
  set_hosts({{.cluster = "b"}, {.cluster = "a"}});
  set_jobs({{.duration = 10, .partition = 2},
            {.duration = 30, .partition = 0},
            {.duration = 10, .partition = 0},
            {.duration = 10, .partition = 1},
            {.duration = 5, .partition = 1}});
  EXPECT_THAT(starts(Backfill::none), ElementsAre(15, 0, 30, 0, 10));
  EXPECT_THAT(hosts_of(2), ElementsAre(1));
  EXPECT_THAT(conservative_refusal(), HasSubstr(R"(task 2 has the partition "a", which is a cluster, and task 1 may)"));
}

TEST_F(Batch, KeepsAFailedTasksPlaceInTheQueue) {
  set_hosts({{.count = 2}});
  set_jobs({{0, 2, 100}, {1, 2, 10}});
  fail_all_hosts(50, 20, 0.5);
  for (const Backfill backfill : all_backfills) EXPECT_THAT(starts(backfill), ElementsAre(70, 170));
}

TEST_F(Batch, BackfillsAllThatFitsWhileTheHeadWaitsForHostsThatAreDown) {
  set_hosts({{.count = 2}});
  set_jobs({{0, 2, 100}, {1, 1, 500}});
  fail_all_hosts(50, 20, 0.5);
  EXPECT_THAT(starts(Backfill::none), ElementsAre(70, 170));
  EXPECT_THAT(starts(Backfill::easy), ElementsAre(550, 50));
  EXPECT_THAT(starts(Backfill::conservative), ElementsAre(550, 50));
}

TEST_F(Batch, PrefersHostsThatAreOnAndCountsTheBootOfABackfilledTask) {
  const SleepTimes sleep{.idle = 5 * one_second, .boot = 20 * one_second};
  set_hosts({{.count = 3, .sleep = sleep}, {}});
  // Task 4 would end at 101 after its boot, and task 5 ends at 100.
  set_jobs({{0, 1, 100}, {10, 1, 90}, {11, 4, 10}, {30, 1, 51}, {30, 1, 50}});
  EXPECT_THAT(starts(Backfill::easy), ElementsAre(0, 10, 120, 130, 50));
  EXPECT_THAT(hosts_of(2), ElementsAre(3));
  EXPECT_THAT(conservative_refusal(), HasSubstr(R"(cluster "main" has powerSaving)"));
}

TEST_F(Batch, ExpectsAnOverdueTaskToEndAtAnyMoment) {
  set_hosts({{.count = 2}});
  // Waking in each ms of the 116 days for which task 1 is overdue would never end.
  set_jobs({{0, 1, 10'000'000}, {1, 2, 10}, {2, 1, 5}, {20, 1, 5}});
  tasks->tasks[0].duration = 10 * one_second;
  EXPECT_THAT(starts(Backfill::easy), ElementsAre(0, 10'000'000, 2, 10'000'010));
  EXPECT_THAT(starts(Backfill::conservative), ElementsAre(0, 10'000'000, 2, 10'000'010));
}

TEST_F(Batch, StartsATaskInTheMillisecondInWhichASlidingReservationMakesWay) {
  set_hosts({{.count = 4}});
  // Task 4 waits for the overdue task 1, and must end before task 3 takes all hosts at 100. From 70 s on it cannot.
  set_jobs({{0, 2, 1000}, {0, 1, 100}, {1, 4, 10}, {1, 3, 30}, {11, 1, 20}});
  tasks->tasks[0].duration = 10 * one_second;
  EXPECT_THAT(starts(Backfill::conservative), ElementsAre(0, 0, 1000, 1010, 70));
}

TEST_F(Batch, MovesReservationsUpAfterAnEarlyEndAndToAnotherCluster) {
  set_hosts({{.count = 2, .cluster = "x"}, {.count = 2, .cluster = "y"}});
  set_jobs({{0, 2, 100, 100}, {0, 2, 30, 200}, {1, 2, 50, 50}, {2, 2, 50, 50}});
  EXPECT_THAT(starts(Backfill::conservative), ElementsAre(0, 0, 30, 80));
  EXPECT_THAT(hosts_of(4), ElementsAre(2, 3));
}

TEST_F(Batch, GivesGpuWorkAHostWithAGpuThoughItReservesNone) {
  set_hosts({{}, {.gpus = 1}});
  set_jobs({{.duration = 10, .gpu_mhz = 100}, {.duration = 10, .gpu_mhz = 100}});
  EXPECT_THAT(starts(Backfill::easy), ElementsAre(0, 10));
  EXPECT_THAT(hosts_of(1), ElementsAre(1));
}

TEST_F(Batch, RefusesConservativeOnHostsThatDifferWithinAQueue) {
  set_hosts({{.cores = 1, .cluster = "a"}, {.cores = 2, .cluster = "b"}});
  set_jobs({{.duration = 10}});
  EXPECT_THAT(conservative_refusal(true),
              HasSubstr(R"(1 core of 1000 MHz, 1,000 MiB and 0 GPUs in cluster "a", and 2)"));
  set_jobs({{.duration = 10, .partition = 0}, {.duration = 10, .partition = 1}});
  EXPECT_EQ(conservative_refusal(), "accepted");
}

TEST_F(Batch, RefusesConservativeIfTwoTasksCouldShareAHost) {
  set_hosts({{.cores = 4}});
  std::vector<BatchJob> jobs{
      {.cores = 3}, {.cores = 2, .memory_mib = 600}, {.cores = 2, .memory_mib = 500}, {.hosts = 2}};
  set_jobs(jobs);
  EXPECT_EQ(conservative_refusal(), "accepted");
  jobs.push_back({.cores = 2, .memory_mib = 500});
  set_jobs(jobs);
  EXPECT_THAT(conservative_refusal(), HasSubstr(R"(tasks 3 and 5 could share one; set "exclusive": true)"));
  EXPECT_EQ(conservative_refusal(true), "accepted");
}

// Submits one task, and ends the run with it.
class OneMoreTask final : public TaskSource {
 public:
  explicit OneMoreTask(const Task& task) : task_(task) {}

  void submit_due(Millis now, Submitter& submitter) override {
    if (now < task_.submission) return;
    task_.submission = never;
    submitter.submit(task_);
  }
  void on_started(TaskId /*task*/, Millis /*now*/) override {}
  void on_requeued(TaskId /*task*/, Millis /*now*/) override {}
  void on_finished(TaskId /*task*/, Millis /*now*/, bool /*has_completed*/) override { is_done_ = true; }
  [[nodiscard]] Millis next_wake() const override { return task_.submission; }
  [[nodiscard]] bool is_done() const override { return is_done_; }

 private:
  Task task_;
  bool is_done_ = false;
};

TEST_F(Batch, FindsRoomForAnAddedTaskThatIsSmallerThanAnyOfTheTrace) {
  set_hosts({{.cores = 4}});
  set_jobs({{.duration = 100, .cores = 3}, {.duration = 100, .cores = 3}});
  const auto starts_with_one_more = [&](Backfill backfill, bool exclusive) {
    OneMoreTask source(task_of({5, 1, 150}, 3));
    return starts(backfill, exclusive, &source);
  };
  EXPECT_THAT(starts_with_one_more(Backfill::none, false), ElementsAre(0, 100, 100));
  EXPECT_THAT(starts_with_one_more(Backfill::easy, false), ElementsAre(0, 100, 5));
  EXPECT_THAT(starts_with_one_more(Backfill::conservative, true), ElementsAre(0, 100, 200));
  EXPECT_THAT(refusal_of([&] { starts_with_one_more(Backfill::conservative, false); }), HasSubstr("could share one"));
}

}  // namespace
}  // namespace rackcast::testing
