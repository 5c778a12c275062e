#include "grid/grid.hpp"

#include <algorithm>
#include <utility>

namespace rackcast {
namespace {

bool can_overdraw(const Site& site, const SiteLoad& load) {
  return site.max_power_w && load.ceiling_w() + (site.battery ? site.battery->charging_w : 0) > *site.max_power_w;
}

}  // namespace

bool is_netted_at_each_step(const Site& site) {
  const std::optional<Battery>& battery = site.battery;
  return !site.plants.empty() ||
         (battery && (!battery->policy.follows_trace() || battery->discharging_w || battery->efficiency < 1));
}

bool needs_every_step(const Site& site, const SitePower& hosts, Millis time_zero, Millis end) {
  const SiteLoad load(hosts, site.pue);
  return is_netted_at_each_step(site) || can_overdraw(site, load) ||
         can_exceed(site.budget, load.ceiling_w(), time_zero, end);
}

SiteSupply::SiteSupply(const Site& site, const SitePower& hosts, Millis time_zero, Millis end)
    : site_(&site), load_(hosts, site.pue), time_zero_(time_zero), end_(end), generation_(site.plants, time_zero, end) {
  if (site.budget.is_set()) budget_.emplace(site.budget, load_, time_zero, end);
  if (is_netted_at_each_step(site)) {
    flows_.emplace(site, load_, generation_, time_zero, end);
  } else if (site.battery) {
    battery_.emplace(site, load_, time_zero, end);
  }
}

BatteryReading SiteSupply::battery_before(Millis time) const {
  if (flows_) return flows_->read(time).battery;
  return battery_ ? battery_->read(time) : BatteryReading{};
}

Nanowatts SiteSupply::battery_output_before(Millis time) const {
  if (flows_) return flows_->read(time).power.output;
  return battery_before(time).state == BatteryState::discharging ? load_.power_before(time) : 0;
}

Picojoules SiteSupply::energy_until(Millis time) const {
  if (flows_) return flows_->grid_energy_until(time);
  return battery_ ? battery_->grid_energy_until(time) : load_.energy_until(time);
}

Nanowatts SiteSupply::power_before(Millis time) const {
  if (flows_) return flows_->read(time).power.grid;
  const BatteryState state = battery_before(time).state;
  if (state == BatteryState::discharging) return 0;
  return load_.power_before(time) + (state == BatteryState::charging ? battery_->charging_power() : 0);
}

template <SiteSupply::Meter meter>
double SiteSupply::total(Signal signal, Millis from, Millis to) const {
  const auto [trace, flat] = site_->tariff(signal);
  if (trace == nullptr && !flat) return 0;
  Picojoules energy = (this->*meter)(from);
  const double flat_part = flat ? *flat * (in_joules((this->*meter)(to)-energy) / joules_per_kwh) : 0;
  double weighted_j = 0;
  if (trace != nullptr) {
    trace->for_each_row(time_zero_, from, to, [&](std::size_t row, Millis /*begin*/, Millis end) {
      const Picojoules before = std::exchange(energy, (this->*meter)(end));
      weighted_j += trace->values[row] * in_joules(energy - before);
    });
  }
  return (weighted_j / joules_per_kwh) + flat_part;
}

double SiteSupply::carbon_g(Millis from, Millis to) const {
  return total<&SiteSupply::energy_until>(Signal::carbon, from, to);
}

double SiteSupply::cost(Millis from, Millis to) const {
  const double paid = total<&SiteSupply::energy_until>(Signal::price, from, to);
  if (site_->export_price_per_kwh == 0) return paid;
  return paid - (site_->export_price_per_kwh * in_joules(exported_until(to) - exported_until(from)) / joules_per_kwh);
}

double SiteSupply::intensity_before(Millis time) const {
  if (!site_->carbon) return 0;
  return site_->carbon->values[site_->carbon->row_at(time_zero_ + std::max(time - one_ms, Millis{0}))];
}

Picojoules SiteSupply::intake_from_grid_until(Millis time) const {
  return flows_ ? flows_->read(time).energy.intake_from_grid : battery_before(time).charged;
}

StoredWorth SiteSupply::stored_worth() const {
  if (!site_->battery) return {};
  const BatteryReading last = battery_before(end_);
  const Picojoules gain = last.charge - battery_before(Millis{0}).charge;
  const double at_mean_kwh = in_joules(std::min(gain, last.delivered)) / joules_per_kwh;
  StoredWorth worth{at_mean_kwh, at_mean_kwh * mean_tariff(Signal::carbon), at_mean_kwh * mean_tariff(Signal::price)};
  if (gain <= last.delivered) return worth;

  // All that the battery stored is its gain and what it delivered. The rest takes its share of the intake for that.
  const double share = to_double(gain - last.delivered) / to_double(gain + last.delivered);
  worth.grid_kwh += share * in_joules(intake_from_grid_until(end_)) / joules_per_kwh;
  worth.carbon_g += share * total<&SiteSupply::intake_from_grid_until>(Signal::carbon, Millis{0}, end_);
  worth.cost += share * total<&SiteSupply::intake_from_grid_until>(Signal::price, Millis{0}, end_);
  return worth;
}

double SiteSupply::mean_tariff(Signal signal) const {
  const Tariff tariff = site_->tariff(signal);
  if (tariff.trace == nullptr || end_ <= Millis{0}) return tariff.at(time_zero_);
  double sum = 0;
  tariff.trace->for_each_row(time_zero_, Millis{0}, end_, [&](std::size_t row, Millis from, Millis to) {
    sum += tariff.in_row(row) * in_ms(to - from);
  });
  return sum / in_ms(end_);
}

std::optional<double> SiteSupply::overdrawn_power_w() const {
  if (!can_overdraw(*site_, load_)) return std::nullopt;
  const double highest_w = in_watts(flows_ ? flows_->highest_grid_power() : highest_power_by_spans());
  // Each host's power is rounded to a nanowatt, which must not count as too much.
  if (highest_w <= *site_->max_power_w * (1 + 1e-9)) return std::nullopt;
  return highest_w;
}

Nanowatts SiteSupply::highest_power_by_spans() const {
  // The run is divided into spans, so that the steps of a large run are never all copied at once.
  const auto spans = static_cast<std::int64_t>(std::min<std::size_t>(load_.stored_points() / 16, 256)) + 1;
  const Millis span = round_up((end_ / spans) + one_ms, quarter_hour);
  Nanowatts highest = 0;
  for (Millis from{0}; from < end_; from += span) {
    const Millis to = std::min(from + span, end_);
    const std::vector<PowerStep> steps = load_.steps(from, to);
    highest = std::max(highest, battery_ ? battery_->highest_grid_power(steps, to)
                                         : std::ranges::max(steps, {}, &PowerStep::power).power);
  }
  return highest;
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

MeteredPeaks meter_peaks(std::span<const SiteSupply> sites, const std::optional<DemandCharge>& charge, Millis from,
                         Millis end) {
  MeteredPeaks peaks;
  const double period_ms = charge ? static_cast<double>(charge->days) * in_ms(one_day) : in_ms(never);
  if (charge) peaks.demand_cost = 0;
  for (Millis period_from = from; period_from < end;) {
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
