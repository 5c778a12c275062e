#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <stop_token>
#include <string_view>
#include <vector>

#include "climate/history/history.hpp"
#include "climate/metrics/formulas.hpp"

namespace rackcast {

struct Metrics;

// A job of the critical path. It owns the time from its parent's finish to its own, and these parts add up to that.
struct PathStep {
  std::size_t job = 0;  // In `Metrics::jobs`.
  double run_s = 0;
  double queue_s = 0;
  double failed_s = 0;  // Within an earlier attempt.
  double idle_s = 0;    // Rounds, job limits, or a stopped experiment.

  [[nodiscard]] double lost_s() const { return queue_s + failed_s + idle_s; }
};

// The sums over the critical path.
struct LostTime {
  double span_s = 0;
  double sim_run_s = 0;
  double other_run_s = 0;
  double queue_s = 0;
  double failed_s = 0;
  double idle_s = 0;
};

struct LostTimePart {
  std::string_view key;  // As in the JSON.
  std::string_view label;
  double LostTime::* seconds;
};

// The span comes first, and the others add up to it.
inline constexpr auto lost_time_parts = std::to_array<LostTimePart>({
    {"span", "Critical path", &LostTime::span_s},
    {"sim_run", "Model running", &LostTime::sim_run_s},
    {"other_run", "Other jobs running", &LostTime::other_run_s},
    {"queue", "Queueing", &LostTime::queue_s},
    {"failed", "Failed attempts", &LostTime::failed_s},
    {"idle", "Idle", &LostTime::idle_s},
});

// The attempts that ran to an end, and failed or were run again.
struct WastedAttempts {
  std::size_t attempts = 0;
  double run_s = 0;
  Figure core_hours = 0;  // Unknown unless each of them recorded its CPUs.
};

// Where an experiment lost time and core-hours.
struct Losses {
  std::vector<PathStep> critical_path;  // In the order of time.
  std::optional<LostTime> lost_time;    // Unknown without a SIM job.
  WastedAttempts wasted;
  std::vector<std::size_t> slowest;  // The five SIM jobs with the greatest r / y, as positions in `Metrics::jobs`.

  // The five steps that lost most, the worst first. A step that lost nothing is not among them.
  [[nodiscard]] std::vector<PathStep> worst_steps() const;
};

// `metrics` must have its jobs and its figures. It may have taken over the names of `history`.
[[nodiscard]] Losses losses_of(const History& history, const Metrics& metrics, const std::stop_token& stop);

}  // namespace rackcast
