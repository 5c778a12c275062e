#include <gtest/gtest.h>

#include <cstdlib>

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

 private:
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
                     .duration = overruns ? length / 4 : length,
                     .time_limit = overruns || up_to(1) == 0 ? never : length + Millis{up_to(40)},
                     .memory_mib = up_to(6),
                     .id = id,
                     .cpu_count = fewest_cores + (up_to(2) == 0 ? up_to(3) : 0),
                     .node_count = 1 + (up_to(1) == 0 ? up_to(5) : 0)},
            .steps = {{length, 500}}};
  }

  SplitMix64 draws_;
};

void expect_plain_results(Backfill backfill) {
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
    const Draft draft = Crowd(seed).draft(backfill);
    if (!difference_in(draft)) continue;
    const Draft small = shrink(draft, [&](const Draft& part) { return difference_in(part).has_value(); });
    FAIL() << "seed " << seed << ": " << *difference_in(small) << "\n" << small.describe();
  }
}

TEST(BatchCrowds, AgreeWithThePlainSimulatorUnderEasy) { expect_plain_results(Backfill::easy); }
TEST(BatchCrowds, AgreeWithThePlainSimulatorUnderConservative) { expect_plain_results(Backfill::conservative); }

}  // namespace
}  // namespace rackcast::testing::plain
