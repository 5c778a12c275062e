#include <gtest/gtest.h>

#include <cstdlib>
#include <functional>

#include "base/random.hpp"
#include "plain/draft.hpp"
#include "plain/product.hpp"
#include "plain/simulator.hpp"

namespace rackcast::testing::plain {
namespace {

// Long queues on few hosts, where backfilling decides nearly every start. Times are a few ms, so that ties are
// common and the plain simulator can follow an overdue task through each of them.
class Crowd {
 public:
  explicit Crowd(std::uint64_t seed) : draws_(seed) {}

  Draft draft(Backfill backfill) {
    const bool is_whole = backfill == Backfill::conservative;
    Draft draft;
    draft.settings.policy = BatchPolicy{backfill, is_whole || up_to(3) == 0};
    draft.partitions = {"a", "b"};
    draft.sites.emplace_back();
    const bool can_sleep = !is_whole && up_to(2) == 0;
    for (std::int32_t cluster = up_to(1); cluster >= 0; --cluster) {
      DraftCluster& added = draft.sites[0].clusters.emplace_back(cluster == 0 ? "a" : "b");
      for (std::int32_t entry = up_to(1); entry >= 0; --entry) added.hosts.push_back(hosts(is_whole, can_sleep));
    }
    const bool has_partitions = !is_whole && up_to(2) == 0;
    const bool has_overruns = up_to(1) == 0;
    const std::int32_t fewest_cores = 1 + (2 * up_to(1));
    for (std::int32_t id = 0; id < 40; ++id) {
      DraftTask& added = draft.tasks.emplace_back(task(id, fewest_cores, has_overruns));
      if (has_partitions) added.task.partition = up_to(2) - 1;
    }
    if (up_to(3) == 0) {
      const Outage outage{Millis{20 + up_to(60)}, Millis{1 + up_to(30)}, 0.3};
      draft.settings.failures = TracedFailures{std::make_shared<std::vector<Outage>>(2, outage), 0, false};
    }
    return draft;
  }

  // Rows of equal tasks, most of which end early, with other tasks between them. Some outlive their estimate.
  Draft job_arrays() {
    Draft arrays = draft(Backfill::conservative);
    if (up_to(3) > 0) arrays.sites[0].clusters.resize(1);
    const bool has_overruns = up_to(2) == 0;
    Task shape;
    for (DraftTask& drafted : arrays.tasks) {
      if (shape.duration == Millis{0} || up_to(6) == 0) {
        shape = {.submission = shape.submission + Millis{up_to(1) * up_to(20)},
                 .node_count = 1 + (up_to(1) * up_to(3)),
                 .duration = Millis{2 + up_to(30)}};
      }
      shape.submission += Millis{up_to(9) == 0 ? 1 : 0};
      const Millis length{1 + up_to(static_cast<std::uint64_t>(shape.duration.count() - 1))};
      drafted.task = {.submission = shape.submission,
                      .cpu_count = 4,
                      .node_count = shape.node_count,
                      .id = drafted.task.id,
                      .duration = shape.duration};
      drafted.steps = {{has_overruns && up_to(7) == 0 ? length + shape.duration : length, 500}};
    }
    return arrays;
  }

  // Most tasks outlive their estimate, so there is hardly a moment without an overdue one.
  Draft overruns() {
    Draft late = draft(Backfill::conservative);
    for (DraftTask& drafted : late.tasks) {
      drafted.task.time_limit = never;
      drafted.task.duration = drafted.steps[0].length * (4 + up_to(4)) / 8;
    }
    return late;
  }

  // Nodes that are listed one by one, and whose memory differs by about as much as that of the tasks.
  Draft uneven_nodes() {
    Draft uneven = draft(up_to(3) == 0 ? Backfill::greedy : Backfill::easy);
    for (DraftCluster& cluster : uneven.sites[0].clusters) {
      cluster.hosts.assign(static_cast<std::size_t>(up_to(8)) + 4, cluster.hosts[0]);
      for (DraftHosts& entry : cluster.hosts) {
        entry.count = 1;
        entry.hardware.memory_mib = 5 + up_to(3);
      }
    }
    return uneven;
  }

  // Deferrable tasks, more than fit at once, for two or three sites whose traces are low at different times.
  Draft sites(FilterPolicy policy) {
    Draft spread;
    policy.filters = {{FilterKind::vcpu}, {FilterKind::ram}};
    spread.settings.policy = policy;
    spread.partitions = {"a", "b"};
    for (std::int32_t site = 1 + up_to(1); site >= 0; --site) {
      DraftSite& added = spread.sites.emplace_back();
      added.site.carbon = trace();
      DraftCluster& cluster = added.clusters.emplace_back(site == 0 ? "a" : "b");
      for (std::int32_t entry = up_to(1); entry >= 0; --entry) {
        cluster.hosts.push_back(hosts(false, false));
        cluster.hosts.back().hardware.memory_mib *= 11;
        if (policy.subset_size > 1) cluster.hosts.back().count *= 1 + static_cast<std::uint32_t>(up_to(1) * 8);
        if (up_to(3) == 0) cluster.hosts.back().hardware.sleep = {up_to(3) * one_second, up_to(3) * one_second};
      }
    }
    for (std::int32_t id = 0; id < 60; ++id) {
      DraftTask& added = spread.tasks.emplace_back(task(id, 1, false));
      added.task.submission *= 300;
      added.task.duration = added.steps[0].length *= 500;
      added.task.time_limit = never;
      added.task.memory_mib = up_to(70);
      added.task.node_count = up_to(5) == 0 ? 2 : 1;
      added.task.partition = up_to(1) == 0 ? no_partition : up_to(1);
      added.task.deferrable = up_to(7) > 0;
      added.task.deadline = added.task.submission + ((30 + up_to(60)) * one_second);
    }
    return spread;
  }

  Draft shifting() {
    FilterPolicy policy{.skips = up_to(3) == 0, .time_shift = TimeShift{.forecast_rows = 4, .short_threshold = 0.5}};
    for (std::int32_t count = up_to(2); count > 0; --count) {
      policy.weighers.push_back({count == 1 ? WeigherKind::ram : WeigherKind::vcpu, up_to(1) == 0 ? 1.0 : -1.0});
    }
    if (policy.skips) policy.weighers = {{WeigherKind::instance_count, -1}};
    return sites(policy);
  }

  Draft drawing() { return sites({.subset_size = up_to(2) == 0 ? 64 : unlimited_subset}); }

 private:
  SharedSeries trace() {
    auto series = std::make_shared<Series>(Series{.file = "trace.parquet"});
    for (std::int32_t row = 0; row < 24; ++row) {
      series->times.push_back(row * (5 * one_second));
      series->values.push_back(100 + up_to(100));
    }
    return series;
  }

  std::int32_t up_to(std::uint64_t most) { return static_cast<std::int32_t>(draws_() % (most + 1)); }

  DraftHosts hosts(bool is_whole, bool can_sleep) {
    DraftHosts hosts{.count = static_cast<std::uint32_t>(2 + up_to(4)),
                     .hardware = {.cpu = {1, 4, 1000}, .memory_mib = 8}};
    if (!is_whole && up_to(2) == 0) hosts.hardware = {.cpu = {1, 3 + up_to(5), 1000}, .memory_mib = 4 + up_to(8)};
    if (can_sleep) hosts.hardware.sleep = {Millis{up_to(5)}, Millis{up_to(8)}};
    return hosts;
  }

  DraftTask task(std::int32_t id, std::int32_t fewest_cores, bool may_overrun) {
    const Millis length{1 + up_to(up_to(1) == 0 ? 10 : 50)};
    const bool overruns = may_overrun && up_to(3) == 0;
    return {.task = {.submission = Millis{up_to(100)},
                     .time_limit = overruns || up_to(1) == 0 ? never : length + Millis{up_to(40)},
                     .memory_mib = up_to(6),
                     .cpu_count = fewest_cores + (up_to(2) == 0 ? up_to(3) : 0),
                     .node_count = 1 + (up_to(1) == 0 ? up_to(5) : 0),
                     .id = id,
                     .duration = overruns ? length / 4 : length},
            .steps = {{length, 500}}};
  }

  SplitMix64 draws_;
};

void expect_plain_results(const std::function<Draft(Crowd&)>& draft_of) {
#ifdef RACKCAST_SANITIZED
  constexpr std::uint64_t default_seeds = 2;
#else
  constexpr std::uint64_t default_seeds = 30;
#endif
  const auto difference_in = [](const Draft& draft) {
    const Scenario scenario = draft.build();
    return first_difference(simulate_plainly(scenario).value(), product_outcome(scenario));
  };
  const char* wanted = std::getenv("RACKCAST_SEEDS");
  for (std::uint64_t seed = 0; seed < (wanted != nullptr ? std::stoull(wanted) : default_seeds); ++seed) {
    Crowd crowd(seed);
    const Draft draft = draft_of(crowd);
    if (!difference_in(draft)) continue;
    const Draft small = shrink(draft, [&](const Draft& part) { return difference_in(part).has_value(); });
    FAIL() << "seed " << seed << ": " << *difference_in(small) << "\n" << small.describe();
  }
}

TEST(Crowds, AgreeWithThePlainSimulatorUnderEasy) {
  expect_plain_results([](Crowd& crowd) { return crowd.draft(Backfill::easy); });
}

TEST(Crowds, AgreeWithThePlainSimulatorUnderConservative) {
  expect_plain_results([](Crowd& crowd) { return crowd.draft(Backfill::conservative); });
}

TEST(Crowds, AgreeWithThePlainSimulatorOnJobArrays) { expect_plain_results(&Crowd::job_arrays); }
TEST(Crowds, AgreeWithThePlainSimulatorWhenMostTasksOverrun) { expect_plain_results(&Crowd::overruns); }
TEST(Crowds, AgreeWithThePlainSimulatorOnUnevenNodes) { expect_plain_results(&Crowd::uneven_nodes); }
TEST(Crowds, AgreeWithThePlainSimulatorWhenShiftedBetweenSites) { expect_plain_results(&Crowd::shifting); }
TEST(Crowds, AgreeWithThePlainSimulatorWhenHostsAreDrawn) { expect_plain_results(&Crowd::drawing); }

}  // namespace
}  // namespace rackcast::testing::plain
