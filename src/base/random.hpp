#pragma once

#include <cstdint>

namespace rackcast {

// The SplitMix64 generator. Its sequence is part of the model: placement draws from it.
class SplitMix64 {
 public:
  explicit SplitMix64(std::uint64_t state) : state_(state) {}

  std::uint64_t operator()() {
    state_ += 0x9E3779B97F4A7C15U;
    std::uint64_t mixed = state_;
    mixed = (mixed ^ (mixed >> 30U)) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ (mixed >> 27U)) * 0x94D049BB133111EBU;
    return mixed ^ (mixed >> 31U);
  }

 private:
  std::uint64_t state_;
};

// Each source of chance has its own stream, so that changing one source leaves the draws of the others alone.
// Results depend on the numbers of these enumerators, so never change them.
enum class Chance : std::uint64_t {
  outage_times = 1,
  outage_victims = 2,
  workload_sample = 3,
  forecast = 4,
  workload_demand = 5
};

// The seed of a std::mt19937_64 for one purpose.
[[nodiscard]] inline std::uint64_t stream_seed(std::int64_t run_seed, Chance purpose) {
  const std::uint64_t mixed = SplitMix64(static_cast<std::uint64_t>(run_seed))();
  return SplitMix64(mixed + static_cast<std::uint64_t>(purpose))();
}

}  // namespace rackcast
