#include "grid/grid.hpp"

#include <algorithm>
#include <utility>

namespace rackcast {

SiteSupply::SiteSupply(const Site& site, const SitePower& hosts, Millis time_zero, Millis end)
    : site_(&site), load_(hosts, site.pue), time_zero_(time_zero), end_(end) {
  if (site.battery) battery_.emplace(site, load_, time_zero, end);
}

Picojoules SiteSupply::energy_until(Millis time) const {
  if (!battery_) return load_.energy_until(time);
  const BatteryReading battery = battery_->read(time);
  return load_.energy_until(time) + battery.charged - battery.delivered;
}

Nanowatts SiteSupply::power_before(Millis time) const {
  const BatteryState state = battery_ ? battery_->read(time).state : BatteryState::idle;
  if (state == BatteryState::discharging) return 0;
  return load_.power_before(time) + (state == BatteryState::charging ? battery_->charging_power() : 0);
}

double SiteSupply::intensity_before(Millis time) const {
  if (!site_->carbon) return 0;
  return site_->carbon->values[site_->carbon->row_at(time_zero_ + std::max(time - one_ms, Millis{0}))];
}

double SiteSupply::total(Signal signal, Millis from, Millis to) const {
  const auto [trace, flat] = site_->tariff(signal);
  if (trace == nullptr && !flat) return 0;
  Picojoules energy = energy_until(from);
  const double flat_part = flat ? *flat * (in_joules(energy_until(to) - energy) / joules_per_kwh) : 0;
  double weighted_j = 0;
  if (trace != nullptr) {
    for (std::size_t row = trace->row_at(time_zero_ + from); from < to; ++row) {
      from = std::min(trace->row_end(row, time_zero_), to);
      const Picojoules before = std::exchange(energy, energy_until(from));
      weighted_j += trace->values[row] * in_joules(energy - before);
    }
  }
  return (weighted_j / joules_per_kwh) + flat_part;
}

double SiteSupply::stored_kwh() const {
  if (!battery_) return 0;
  return in_joules(battery_->read(end_).charge - battery_->read(Millis{0}).charge) / joules_per_kwh;
}

double SiteSupply::mean_tariff(Signal signal) const {
  const Tariff tariff = site_->tariff(signal);
  if (tariff.trace == nullptr || end_ <= Millis{0}) return tariff.at(time_zero_);
  double sum = 0;
  Millis from{0};
  for (std::size_t row = tariff.trace->row_at(time_zero_); from < end_; ++row) {
    const Millis to = std::min(tariff.trace->row_end(row, time_zero_), end_);
    sum += tariff.in_row(row) * in_ms(to - std::exchange(from, to));
  }
  return sum / in_ms(end_);
}

std::optional<double> SiteSupply::overdrawn_power_w() const {
  const double charging_w = battery_ ? in_watts(battery_->charging_power()) : 0;
  if (!site_->max_power_w || load_.ceiling_w() + charging_w <= *site_->max_power_w) return std::nullopt;
  // The run is divided into spans, so that the steps of a large run are never all in memory at once.
  const auto spans = static_cast<std::int64_t>(std::min<std::size_t>(load_.stored_points() / 16, 256)) + 1;
  const Millis span = round_up((end_ / spans) + one_ms, quarter_hour);
  Nanowatts highest = 0;
  for (Millis from{0}; from < end_; from += span) {
    const Millis to = std::min(from + span, end_);
    const std::vector<PowerStep> steps = load_.steps(from, to);
    highest = std::max(highest, battery_ ? battery_->highest_grid_power(steps, to)
                                         : std::ranges::max(steps, {}, &PowerStep::power).power);
  }
  // Each host's power is rounded to a nanowatt, which must not count as too much.
  if (in_watts(highest) <= *site_->max_power_w * (1 + 1e-9)) return std::nullopt;
  return in_watts(highest);
}

double closing_power_kw(std::span<const SiteSupply> sites, Millis end) {
  const Millis from = std::max(end - quarter_hour, Millis{0});
  Picojoules energy = 0;
  for (const SiteSupply& site : sites) energy += site.energy_until(end) - site.energy_until(from);
  return in_joules(energy) / in_ms(end - from);
}

std::optional<double> peak_power_kw(std::span<const SiteSupply> sites, Millis from, Millis to, Millis end) {
  from = round_up(from, quarter_hour);
  if (from >= to) return std::nullopt;
  Picojoules energy = 0;
  for (const SiteSupply& site : sites) energy += site.energy_until(from);
  double peak_kw = 0;
  for (; from < to; from += quarter_hour) {
    if (from + quarter_hour >= end) return std::max(peak_kw, closing_power_kw(sites, end));
    const Picojoules before = std::exchange(energy, 0);
    for (const SiteSupply& site : sites) energy += site.energy_until(from + quarter_hour);
    peak_kw = std::max(peak_kw, in_joules(energy - before) / in_ms(quarter_hour));
  }
  return peak_kw;
}

MeteredPeaks meter_peaks(std::span<const SiteSupply> sites, const std::optional<DemandCharge>& charge, Millis end) {
  MeteredPeaks peaks;
  const double period_ms = charge ? static_cast<double>(charge->days) * in_ms(one_day) : in_ms(never);
  if (charge) peaks.demand_cost = 0;
  for (Millis period_from{0}; period_from < end;) {
    const Millis period_to = std::min(later_by(period_from, millis_or_never(period_ms)), end);
    const double peak_kw = peak_power_kw(sites, period_from, period_to, end).value_or(0);
    peaks.peak_kw = std::max(peaks.peak_kw.value_or(0), peak_kw);
    if (charge) *peaks.demand_cost += charge->per_kw * peak_kw * (in_ms(period_to - period_from) / period_ms);
    period_from = period_to;
  }
  return peaks;
}

void collect_traces(const Topology& topology, std::vector<SharedSeries>& traces) {
  for (const Site& site : topology.sites) {
    for (const SiteTrace& kind : site_traces) {
      const SharedSeries& series = site.*kind.series;
      if (series && !std::ranges::contains(traces, series)) traces.push_back(series);
    }
  }
}

}  // namespace rackcast
