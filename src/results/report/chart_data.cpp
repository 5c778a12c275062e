#include "results/report/chart_data.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/text.hpp"
#include "io/json/json_writer.hpp"
#include "results/report/page.hpp"

namespace rackcast {
namespace {

constexpr std::string_view chart_data_opening = R"({"format":1)";
// One letter for each 2% of CPU use.
constexpr std::string_view heat_letters = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmno";
constexpr auto wait_limits_s =
    std::to_array<std::int64_t>({0, 1, 10, 60, 300, 900, 3600, 10'800, 21'600, 43'200, 86'400, 259'200, 604'800});

// Each value gets the seven digits of a float, which is more than a chart can show.
void append_list(std::string& text, std::span<const double> values) {
  text += '[';
  std::array<char, 32> digits{};
  for (const double value : values) {
    if (text.back() != '[') text += ',';
    if (value == 0) {
      text += '0';
    } else if (std::abs(value) <= std::numeric_limits<float>::max()) {
      text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), static_cast<float>(value)).ptr);
    } else {
      text += "null";
    }
  }
  text += ']';
}

void append_series(std::string& text, std::string_view key, const BinnedSeries& series) {
  if (series.means.empty()) return;
  text += fmt(R"(,"{}":{{"means":)", key);
  append_list(text, series.means);
  if (!series.peaks.empty() && series.peaks != series.means) append_list(text += R"(,"peaks":)", series.peaks);
  text += '}';
}

void append_waits(std::string& text, const Schedule& schedule) {
  std::array<std::int64_t, wait_limits_s.size() + 1> tasks{};
  for (std::size_t index = 0; index < schedule.records.size(); ++index) {
    const Millis started = schedule.first_start_of(id_at<TaskId>(index));
    if (started == never) continue;
    const std::int64_t wait_ms = (started - schedule.records[index].ready).count();
    std::size_t longer_than = 0;
    while (longer_than < wait_limits_s.size() && wait_ms > 1000 * wait_limits_s[longer_than]) ++longer_than;
    ++tasks[longer_than];
  }
  JsonWriter json(JsonWriter::Layout::compact);
  json.begin_object().key("limits_s").list(wait_limits_s).key("tasks").list(tasks).end_object();
  text.append(R"(,"waits":)").append(json.text());
}

double capacity_of_band_mhz(const Topology& topology, HostRange band) {
  double capacity_mhz = 0;
  auto group = std::ranges::upper_bound(topology.groups, band.first, {}, [](auto& known) { return known.hosts.end(); });
  for (; group != topology.groups.end() && group->hosts.first < band.end(); ++group) {
    const std::uint32_t hosts = std::min(group->hosts.end(), band.end()) - std::max(group->hosts.first, band.first);
    capacity_mhz += group->hardware.cpu.device_mhz() * hosts;
  }
  return capacity_mhz;
}

// A trace, or none, and what is added to it. It stands for some hosts.
struct WeightedSignal {
  const Series* trace = nullptr;
  double offset = 0;
  double hosts = 0;
};

std::vector<WeightedSignal> distinct_signals(const Topology& topology, Signal signal) {
  std::vector<WeightedSignal> signals;
  for (const Site& site : topology.sites) {
    const Tariff tariff = site.tariff(signal);
    if (site.hosts.count == 0 || !tariff.is_known()) continue;
    const Series* trace = tariff.trace;
    const double offset = tariff.flat.value_or(0);
    if (signals.empty() || signals.back().trace != trace || signals.back().offset != offset) {
      signals.push_back({trace, offset});
    }
    signals.back().hosts += site.hosts.count;
  }
  return signals;
}

}  // namespace

Millis chart_bin_width(Millis end) {
  if (end <= Millis{0}) return never;
  const Millis least = (end + Millis{most_chart_bins - 1}) / most_chart_bins;
  for (const std::int64_t ms : {1, 10, 100, 1000, 5000, 10'000, 30'000, 60'000, 180'000, 300'000}) {
    if (Millis{ms} >= least) return Millis{ms};
  }
  for (const std::int64_t quarters : {1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48}) {
    if (quarters * quarter_hour >= least) return quarters * quarter_hour;
  }
  return round_up(least, one_day);
}

ChartData::ChartData(const Schedule& schedule, const Topology& topology, const HeatMap& heat_map, Millis time_zero)
    : time_zero_(time_zero),
      end_(schedule.end),
      bin_width_(chart_bin_width(end_)),
      bins_(heat_map.bins),
      bands_(heat_map.bands),
      shared_members_(fmt(R"(,"time_zero_ms":{},"end_ms":{},"bin_ms":{})", time_zero.count(), end_.count(),
                          bins_ > 0 ? bin_width_.count() : 0)) {
  append_series(shared_members_, "running", task_series(schedule, &ServiceCounts::tasks_active));
  append_series(shared_members_, "waiting", task_series(schedule, &ServiceCounts::tasks_pending));
  append_waits(shared_members_, schedule);
  add_cpu_use(topology, heat_map);
}

BinnedSeries ChartData::task_series(const Schedule& schedule, std::int32_t ServiceCounts::* count) const {
  BinnedSeries series;
  auto change = schedule.service_changes.begin();
  std::int32_t tasks = 0;
  for (std::size_t bin = 0; bin < bins_; ++bin) {
    const Millis to = bin_end(bin);
    double task_ms = 0;
    std::int32_t peak = 0;
    for (Millis now = bin_start(bin); now < to;) {
      for (; change != schedule.service_changes.end() && change->time <= now; ++change) tasks = change->counts.*count;
      const Millis next = change == schedule.service_changes.end() ? to : std::min(change->time, to);
      task_ms += tasks * in_ms(next - now);
      peak = std::max(peak, tasks);
      now = next;
    }
    series.means.push_back(task_ms / in_ms(to - bin_start(bin)));
    series.peaks.push_back(peak);
  }
  return series;
}

void ChartData::add_cpu_use(const Topology& topology, const HeatMap& heat_map) {
  BinnedSeries utilization{.means = std::vector<double>(bins_)};
  double whole_capacity_mhz = 0;
  std::string& text = shared_members_ += R"(,"heat":[)";
  for (std::size_t band = 0; band < bands_.size(); ++band) {
    const double capacity_mhz = capacity_of_band_mhz(topology, bands_[band]);
    whole_capacity_mhz += capacity_mhz;
    text += band > 0 ? ",\"" : "\"";
    for (std::size_t bin = 0; bin < bins_; ++bin) {
      const double used_mhz = heat_map.used_mhz_ms[(band * bins_) + bin] / in_ms(bin_end(bin) - bin_start(bin));
      utilization.means[bin] += used_mhz;
      const std::int64_t level = used_mhz > 0 ? round_half_up(50 * used_mhz / capacity_mhz) : 0;
      text += heat_letters[std::min(static_cast<std::size_t>(level), heat_letters.size() - 1)];
    }
    text += '"';
  }
  text += ']';
  for (double& mean : utilization.means) mean = 100 * std::max(mean, 0.0) / whole_capacity_mhz;
  append_series(text, "utilization_percent", utilization);
}

// The peaks are those of quarter hours, so the highest power is the summary's.
ChartData::GridSeries ChartData::grid_series(std::span<const SiteSupply> sites) const {
  const bool has_battery = std::ranges::any_of(sites, [](auto& site) { return site.site().battery.has_value(); });
  GridSeries series;
  Picojoules energy = 0;
  for (std::size_t bin = 0; bin < bins_; ++bin) {
    const Picojoules energy_at_start = energy;
    const double width_ms = in_ms(bin_end(bin) - bin_start(bin));
    double peak_kw = 0;
    double mean_kwh = 0;
    double peak_kwh = 0;
    for (Millis from = bin_start(bin); from < bin_end(bin); from += quarter_hour) {
      const Millis to = std::min(from + quarter_hour, bin_end(bin));
      const Picojoules before = std::exchange(energy, 0);
      double charge_kwh = 0;
      for (const SiteSupply& site : sites) {
        energy += site.energy_until(to);
        if (site.site().battery) charge_kwh += in_joules(site.battery_before(to).charge) / joules_per_kwh;
      }
      const bool is_cut_short = to == end_ && bin_width_ >= quarter_hour;
      peak_kw = std::max(peak_kw,
                         is_cut_short ? closing_power_kw(sites, end_) : in_joules(energy - before) / in_ms(to - from));
      mean_kwh += charge_kwh * (in_ms(to - from) / width_ms);
      peak_kwh = std::max(peak_kwh, charge_kwh);
    }
    series.power_kw.means.push_back(in_joules(energy - energy_at_start) / width_ms);
    series.power_kw.peaks.push_back(peak_kw);
    if (!has_battery) continue;
    series.battery_kwh.means.push_back(mean_kwh);
    series.battery_kwh.peaks.push_back(peak_kwh);
  }
  return series;
}

void ChartData::append_site_series(std::string& text, const Topology& topology,
                                   std::span<const SiteSupply> sites) const {
  const auto append_sum = [&](std::string_view key, const auto& mean_kw_of) {
    BinnedSeries series{.means = std::vector<double>(bins_)};
    for (std::size_t bin = 0; bin < bins_; ++bin) {
      for (const SiteSupply& site : sites) series.means[bin] += mean_kw_of(site, bin_start(bin), bin_end(bin));
    }
    append_series(text, key, series);
  };
  append_sum("load_kw", [](const SiteSupply& site, Millis from, Millis to) {
    return in_joules(site.load().energy_until(to) - site.load().energy_until(from)) / in_ms(to - from);
  });
  if (topology.has_plant()) {
    append_sum("generation_kw", [](const SiteSupply& site, Millis from, Millis to) {
      return in_joules(site.generated_until(to) - site.generated_until(from)) / in_ms(to - from);
    });
  }
  // The budget of only some sites would mislead beside the load of all.
  if (std::ranges::all_of(topology.sites,
                          [](const Site& site) { return site.budget.is_set() || site.hosts.count == 0; })) {
    append_sum("budget_kw", [](const SiteSupply& site, Millis from, Millis to) {
      return site.site().hosts.count > 0 ? site.budget()->mean_budget_w(from, to) / 1000 : 0;
    });
  }
}

// The mean is over the hosts that have the signal, and the peak is the highest at any of them.
BinnedSeries ChartData::signal_series(const Topology& topology, Signal signal) const {
  const std::vector<WeightedSignal> signals = distinct_signals(topology, signal);
  if (signals.empty()) return {};
  double hosts = 0;
  for (const WeightedSignal& source : signals) hosts += source.hosts;
  BinnedSeries series{std::vector<double>(bins_), std::vector(bins_, std::numeric_limits<double>::lowest())};
  for (const auto& [trace, offset, weight] : signals) {
    std::size_t row = trace != nullptr ? trace->row_at(time_zero_) : 0;
    for (std::size_t bin = 0; bin < bins_; ++bin) {
      for (Millis now = bin_start(bin); now < bin_end(bin);) {
        const Millis row_end = trace != nullptr ? trace->row_end(row, time_zero_) : never;
        const Millis next = std::min(row_end, bin_end(bin));
        const double value = offset + (trace != nullptr ? trace->values[row] : 0);
        series.means[bin] += value * (in_ms(next - now) / in_ms(bin_end(bin) - bin_start(bin))) * (weight / hosts);
        series.peaks[bin] = std::max(series.peaks[bin], value);
        if (next == row_end) ++row;
        now = next;
      }
    }
  }
  return series;
}

std::string ChartData::text_for(const Topology& topology, std::span<const SiteSupply> sites) const {
  std::string text(chart_data_opening);
  text.reserve(2 * shared_members_.size());
  text += shared_members_;
  const GridSeries grid = grid_series(sites);
  append_series(text, "power_kw", grid.power_kw);
  if (topology.has_budget() || std::ranges::any_of(topology.sites, is_netted_at_each_step)) {
    append_site_series(text, topology, sites);
  }
  append_series(text, "battery_kwh", grid.battery_kwh);
  append_series(text, "carbon_g_per_kwh", signal_series(topology, Signal::carbon));
  append_series(text, "price_per_kwh", signal_series(topology, Signal::price));
  JsonWriter bands(JsonWriter::Layout::compact);
  bands.begin_list();
  for (const HostRange band : bands_) {
    bands.begin_object().key("hosts").value(band.count).key("first").value(page_label(topology.host_names[band.first]));
    bands.key("last").value(page_label(topology.host_names[band.end() - 1])).end_object();
  }
  text.append(R"(,"bands":)").append(bands.end_list().text()) += '}';
  return text;
}

bool is_current_chart_data(std::string_view text) {
  return text.starts_with(chart_data_opening) && text.substr(chart_data_opening.size()).starts_with(',');
}

}  // namespace rackcast
