#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <vector>

#include "climate/history/history.hpp"
#include "climate/metrics/options.hpp"

namespace rackcast {

// A double holds a time since 1970 to a fraction of a microsecond, so a span between two is rounded to whole ones.
[[nodiscard]] inline double seconds_between(double from_s, double to_s) {
  const double span_s = to_s - from_s;
  return std::abs(to_s) < 1e8 || span_s == std::trunc(span_s) ? span_s : std::round(span_s * 1e6) / 1e6;
}

// r, if the record has both ends of the attempt. It may be negative.
[[nodiscard]] inline std::optional<double> run_time_s(const JobAttempt& attempt) {
  if (!attempt.start_s || !attempt.finish_s) return std::nullopt;
  return attempt.elapsed_s.value_or(seconds_between(*attempt.start_s, *attempt.finish_s));
}

// The dates, members and chunks of a history's configuration. A history also keeps the jobs of earlier configurations.
class WorkflowExtent {
 public:
  explicit WorkflowExtent(const History& history);

  [[nodiscard]] bool holds(const JobAttempt& attempt) const {
    return has_member_[attempt.member] &&
           (attempt.chunk == 0 || (attempt.chunk >= first_chunk_ && attempt.chunk <= last_chunk_)) &&
           (attempt.date == 0 || dates_.empty() || std::ranges::binary_search(dates_, attempt.date));
  }

 private:
  std::vector<std::int64_t> dates_;
  std::vector<bool> has_member_;
  std::int64_t first_chunk_ = 1;
  std::int64_t last_chunk_ = INT64_MAX;
};

// A job that counts: its last attempt completed, it belongs to the workflow, and it has a run time.
struct CountedJob {
  NameTable::Id name = 0;
  NameTable::Id section = 0;
  std::uint32_t attempt = 0;  // In `History::attempts`.
  std::int32_t split = 0;     // 0 if it has none.
  std::int64_t chunk = 0;     // 0 if it has none.
  double start_s = 0;
  double finish_s = 0;
  double running_s = 0;   // r
  double queue_s = 0;     // q
  double years = 0;       // y; 0 if it has no chunk and is no SIM job, or if no chunk length is known.
  double energy_j = 0;    // 0 if unknown.
  std::int64_t cpus = 0;  // As recorded; 0 if unknown.
  std::optional<std::int64_t> run;
  std::uint32_t wrapper = 0;
  bool is_sim = false;
  bool has_submit_time = false;
  bool followed_in_wrapper = false;  // It started after another job of its wrapper had ended.
  bool is_outlier = false;           // Among the SIM jobs.

  [[nodiscard]] double run_s() const { return running_s; }
};

enum class LeftOutReason { not_in_workflow, no_run_time, outlier };

// A completed SIM job that does not count.
struct LeftOutJob {
  NameTable::Id name = 0;
  LeftOutReason reason = LeftOutReason::not_in_workflow;
  std::int64_t chunk = 0;
  std::int64_t split = 0;
};

struct CountedJobs {
  std::vector<CountedJob> jobs;  // By name.
  std::vector<LeftOutJob> left_out;
  bool workflow_has_transfer = false;
};

// Uses the chunk length and the SIM section of `options`. The names are those of the history's tables.
[[nodiscard]] CountedJobs count_jobs(const History& history, const MetricsOptions& options,
                                     const std::stop_token& stop);

}  // namespace rackcast
