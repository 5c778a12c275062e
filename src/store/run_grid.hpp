#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>

namespace rackcast {

// The runs of an experiment are numbered from 0, in order of scenario and seed.
struct RunGrid {
  std::size_t scenarios = 0;
  std::size_t seeds = 1;
  std::int64_t initial_seed = 0;

  [[nodiscard]] std::size_t size() const { return scenarios * seeds; }
  [[nodiscard]] std::size_t scenario_of(std::size_t run) const { return run / seeds; }
  [[nodiscard]] std::int64_t seed_of(std::size_t run) const {
    return initial_seed + static_cast<std::int64_t>(run % seeds);
  }
  [[nodiscard]] std::optional<std::size_t> run_of(std::int64_t scenario, std::int64_t seed) const;
  // "scenario 3, seed 1", or without the seed if all runs have the same.
  [[nodiscard]] std::string describe(std::size_t run) const;
  // The folder of a run's tables.
  [[nodiscard]] std::filesystem::path folder_of(std::size_t run, const std::filesystem::path& results) const;
};

struct PlannedRun {
  std::uint32_t run = 0;
  std::uint32_t schedule = 0;  // Equal for runs that are expected to share a schedule.
};

// A shard is the part of a study that one process makes: one of `count` stretches of the plan, whose sizes differ by at
// most one run.
struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;

  [[nodiscard]] std::span<const PlannedRun> of(std::span<const PlannedRun> plan) const;
};

inline constexpr std::size_t most_shards = 1'000'000;

}  // namespace rackcast
