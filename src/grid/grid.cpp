#include "grid/grid.hpp"

#include <algorithm>

namespace rackcast {

SiteSupply::SiteSupply(const Site& site, const SitePower& hosts, Millis time_zero, Millis end)
    : site_(&site), load_(hosts, site.pue), time_zero_(time_zero), end_(end) {
  if (site.battery) battery_.emplace(site, load_, time_zero, end);
}

Picojoules SiteSupply::energy_until(Millis cut) const {
  if (!battery_) return load_.energy_until(cut);
  const BatteryReading battery = battery_->read(cut);
  return load_.energy_until(cut) + battery.charged - battery.delivered;
}

Nanowatts SiteSupply::power_before(Millis cut) const {
  const BatteryState state = battery_ ? battery_->read(cut).state : BatteryState::idle;
  if (state == BatteryState::discharging) return 0;
  return load_.power_before(cut) + (state == BatteryState::charging ? battery_->charging_power() : 0);
}

double SiteSupply::intensity_before(Millis cut) const {
  if (!site_->carbon) return 0;
  return site_->carbon->values[site_->carbon->row_at(time_zero_ + std::max(cut - one_ms, Millis{0}))];
}

double SiteSupply::weighted_kwh(const SharedSeries& series, Millis from, Millis to) const {
  if (!series) return 0;
  double sum = 0;
  Picojoules energy = energy_until(from);
  for (std::size_t row = series->row_at(time_zero_ + from); from < to; ++row) {
    from = std::min(series->row_end(row, time_zero_), to);
    const Picojoules before = std::exchange(energy, energy_until(from));
    sum += series->values[row] * in_joules(energy - before);
  }
  return sum / joules_per_kwh;
}

double SiteSupply::cost(Millis from, Millis to) const {
  const double energy_kwh = in_joules(energy_until(to) - energy_until(from)) / joules_per_kwh;
  return weighted_kwh(site_->price, from, to) + (site_->flat_price_per_kwh.value_or(0) * energy_kwh);
}

std::optional<double> SiteSupply::overdrawn_power_w() const {
  const double charging_w = battery_ ? in_watts(battery_->charging_power()) : 0;
  if (!site_->max_power_w || load_.ceiling_w() + charging_w <= *site_->max_power_w) return std::nullopt;
  // A few spans, so that the steps of a large run are never in memory at once.
  const auto spans = static_cast<std::int64_t>(std::min<std::size_t>(load_.changing_cuts() / 16, 256)) + 1;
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

MeteredPeaks meter_peaks(std::span<const SiteSupply> sites, const std::optional<DemandCharge>& charge, Millis end) {
  MeteredPeaks peaks;
  const double period_ms = charge ? static_cast<double>(charge->days) * in_ms(one_day) : in_ms(never);
  if (charge) peaks.demand_cost = 0;
  Picojoules energy = 0;
  for (Millis period_from{0}; period_from < end;) {
    const Millis period_to = std::min(later_by(period_from, millis_or_never(period_ms)), end);
    double peak_kw = 0;
    for (Millis from = period_from; from < period_to; from += quarter_hour) {
      const Millis to = std::min(from + quarter_hour, end);
      const Picojoules before = std::exchange(energy, 0);
      for (const SiteSupply& site : sites) energy += site.energy_until(to);
      peak_kw =
          std::max(peak_kw, to < end ? in_joules(energy - before) / in_ms(quarter_hour) : closing_power_kw(sites, end));
    }
    peaks.peak_kw = std::max(peaks.peak_kw.value_or(0), peak_kw);
    if (charge) *peaks.demand_cost += charge->per_kw * peak_kw * (in_ms(period_to - period_from) / period_ms);
    period_from = period_to;
  }
  return peaks;
}

void collect_traces(const Topology& topology, std::vector<SharedSeries>& traces) {
  for (const Site& site : topology.sites) {
    for (const SharedSeries& series : {site.carbon, site.price}) {
      if (series && !std::ranges::contains(traces, series)) traces.push_back(series);
    }
  }
}

}  // namespace rackcast
