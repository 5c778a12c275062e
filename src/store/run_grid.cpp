#include "store/run_grid.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace rackcast {

std::optional<std::size_t> RunGrid::run_of(std::int64_t scenario, std::int64_t seed) const {
  if (scenario < 0 || std::cmp_greater_equal(scenario, scenarios) || seed < initial_seed || seed > seed_of(seeds - 1)) {
    return std::nullopt;
  }
  return (static_cast<std::size_t>(scenario) * seeds) + static_cast<std::size_t>(seed - initial_seed);
}

std::string RunGrid::describe(std::size_t run) const {
  return fmt("scenario {}{}", scenario_of(run), seeds > 1 ? fmt(", seed {}", seed_of(run)) : "");
}

std::filesystem::path RunGrid::folder_of(std::size_t run, const std::filesystem::path& results) const {
  return results / fmt("raw-output/{}/seed={}", scenario_of(run), seed_of(run));
}

std::span<const PlannedRun> Shard::of(std::span<const PlannedRun> plan) const {
  const auto start_of = [&](std::size_t shard) {
    return (shard * (plan.size() / count)) + std::min(shard, plan.size() % count);
  };
  return plan.subspan(start_of(index), start_of(index + 1) - start_of(index));
}

}  // namespace rackcast
