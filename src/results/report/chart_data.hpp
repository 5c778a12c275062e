#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/schedule.hpp"
#include "grid/grid.hpp"
#include "replay/replay.hpp"

namespace rackcast {

inline constexpr std::int64_t most_chart_bins = 384;

// A round width that cuts a run into at most `most_chart_bins`. It divides a quarter hour or is a multiple of one.
[[nodiscard]] Millis chart_bin_width(Millis end);

// A quantity in bins of time. Both lists are empty if the run lacks it.
struct BinnedSeries {
  std::vector<double> means;
  std::vector<double> peaks;
};

// The course of a run at a fixed size, whatever the run exports. This part is the same for all runs of one replay.
class ChartData {
 public:
  // The heat map has bins of `chart_bin_width`.
  ChartData(const Schedule& schedule, const Topology& topology, const HeatMap& heat_map, Millis time_zero);

  // That of one run, as one line of JSON: what a journal stores, and what the page reads.
  [[nodiscard]] std::string text_for(const Topology& topology, std::span<const SiteSupply> sites) const;

 private:
  struct GridSeries {
    BinnedSeries power_kw;
    BinnedSeries battery_kwh;
  };

  [[nodiscard]] Millis bin_start(std::size_t bin) const { return bin_width_ * static_cast<std::int64_t>(bin); }
  [[nodiscard]] Millis bin_end(std::size_t bin) const { return std::min(bin_start(bin + 1), end_); }

  [[nodiscard]] BinnedSeries task_series(const Schedule& schedule, std::int32_t ServiceCounts::* count) const;
  [[nodiscard]] GridSeries grid_series(std::span<const SiteSupply> sites) const;
  // The load, and the generation and the budget if the run has them.
  void append_site_series(std::string& text, const Topology& topology, std::span<const SiteSupply> sites) const;
  [[nodiscard]] BinnedSeries signal_series(const Topology& topology, Signal signal) const;
  void add_cpu_use(const Topology& topology, const HeatMap& heat_map);

  Millis time_zero_;
  Millis end_;
  Millis bin_width_;
  std::size_t bins_;
  std::vector<HostRange> bands_;
  std::string shared_members_;
};

// False for chart data that another version of the program has stored.
[[nodiscard]] bool is_current_chart_data(std::string_view text);

}  // namespace rackcast
