#pragma once

#include <cstddef>
#include <vector>

#include "base/reporter.hpp"
#include "base/thread_pool.hpp"
#include "engine/schedule.hpp"
#include "model/site_power.hpp"
#include "replay/attribution.hpp"
#include "replay/rows.hpp"

namespace rackcast {

struct ReplayRequest {
  const Schedule& schedule;
  const Topology& topology;
  Millis time_zero{0};
  Millis sample_interval = never;    // Samples are breakpoints.
  std::vector<SharedSeries> traces;  // Their rows are breakpoints. Footprints need those of the topology among them.
  RowSink<HostRow> host_rows;
  RowSink<TaskRow> task_rows;  // Not for a schedule that a TaskSource has added to.
  // Called once with `Replay::tasks`, beside the writing of the last rows.
  std::function<void(const Shares&)> on_task_shares;
  bool wants_task_energy = false;
  bool wants_task_footprints = false;
  Millis bin_width = never;  // The width of the heat map's bins, if one is wanted. Their ends are breakpoints.
  std::vector<Millis> more_breakpoints;  // In time order, and each once.
};

// The CPU use of bands of neighbouring hosts, in bins of time. The last bin ends with the run.
struct HeatMap {
  std::vector<HostRange> bands;
  std::size_t bins = 0;
  std::vector<double> used_mhz_ms;  // Band by band.
};

struct Replay {
  std::vector<SitePower> sites;  // Their `steps` borrow the schedule and the topology.
  Shares tasks;
  double cpu_used_mhz_ms = 0;
  WorkTotals work;
  HeatMap heat_map;
};

// Works out demand, usage and power from a schedule, a window of time at a time and hosts side by side.
// No bit of the result depends on the threads, the samples or the other breakpoints.
[[nodiscard]] Replay replay(const ReplayRequest& request, ThreadPool& pool, const Reporter& reporter);

}  // namespace rackcast
