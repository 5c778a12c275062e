// A battery is idle, charges from the grid at its one speed, or carries the whole load of its site. At each row of the
// carbon or price trace, its policy asks it to charge, to discharge, or neither. The battery keeps its state until the
// trace takes another value, or until it is full or empty, so a run falls into a list of *phases*. `Planner` works that
// list out once; a reading then finds its phase and adds what has flowed since the phase began.
//
// For example, a site needs 1 kW. Its empty battery holds 1.5 kWh, charges at 2 kW, and has a threshold of 200 g/kWh.
// The intensity is 100 g/kWh in the first hour, and 300 from then on:
//
//   from   state         from the grid
//   0:00   charging      3 kW
//   0:45   idle (full)   1 kW
//   1:00   discharging   0
//   2:30   idle (empty)  1 kW
//
// The load's energy is known cheaply only at breakpoints, which include the rows of the trace. To find the time within
// a row at which a battery runs empty, the row has to be replayed (`RowLoad`). That is done only where the battery goes
// straight from discharging to charging, or back. Such a time need not be a whole millisecond (`ExactTime`).
#include "grid/battery.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/error.hpp"

namespace rackcast {
namespace {

// A battery that is full or empty this close to a whole millisecond is so at that very time.
constexpr double snap_ms = 1e-6;

Picojoules snap_energy(Nanowatts power) { return nearest_amount(to_double(power) * snap_ms); }

// The exact load within one row. The times that are asked of it must not go back.
class RowLoad {
 public:
  RowLoad(const SiteLoad& load, Millis from, Millis to)
      : steps_(load.steps(from, to)), load_at_step_(load.energy_until(from)), to_(to) {}

  Picojoules load_at(Millis time, double fraction_ms) {
    while (step_end() <= time && has_next_step()) next_step();
    const PowerStep& step = steps_[step_];
    return load_at_step_ + (step.power * (time - step.time).count()) +
           nearest_amount(to_double(step.power) * fraction_ms);
  }

  ExactTime when_load_reaches(Picojoules load) {
    while (load_at_step_end() + snap_energy(steps_[step_].power) < load && has_next_step()) next_step();
    const PowerStep& step = steps_[step_];
    if (step.power <= 0 || load >= load_at_step_end()) return {step_end(), 0, load};
    const Picojoules needed = std::max<Picojoules>(load - load_at_step_, 0);
    return {step.time + Millis{static_cast<std::int64_t>(needed / step.power)},
            to_double(needed % step.power) / to_double(step.power), load};
  }

 private:
  [[nodiscard]] bool has_next_step() const { return step_ + 1 < steps_.size(); }
  [[nodiscard]] Millis step_end() const { return has_next_step() ? steps_[step_ + 1].time : to_; }
  [[nodiscard]] Picojoules load_at_step_end() const {
    return load_at_step_ + (steps_[step_].power * (step_end() - steps_[step_].time).count());
  }
  void next_step() {
    load_at_step_ = load_at_step_end();
    ++step_;
  }

  std::vector<PowerStep> steps_;
  std::size_t step_ = 0;
  Picojoules load_at_step_;
  Millis to_;
};

}  // namespace

class BatteryCourse::Planner {
 public:
  Planner(BatteryCourse& course, const Battery& battery) : course_(course), battery_(battery) {
    course.phases_.push_back({Millis{0}, 0, {.charge = course.initial_charge_}});
  }

  // The state is chosen anew only where the value changes, and where the battery becomes full or empty.
  void plan_row(Millis from, Millis to, BatteryRequest request, bool value_changed) {
    // A battery that ran empty within the row before chose then, and a repeated value does not ask it again.
    request_ = std::exchange(has_run_empty_, false) && !value_changed ? BatteryRequest{} : request;
    row_load_.reset();
    if (std::exchange(is_at_limit_, false)) {
      begin_phase({from, 0, course_.load_.energy_until(from)}, true);
    } else if (value_changed) {
      begin_phase({from, 0, course_.load_.energy_until(from)}, false);
    }
    while (true) {
      const BatteryState state = course_.phases_.back().at_begin.state;
      if (state == BatteryState::idle) return;
      const std::optional<ExactTime> limit = state == BatteryState::charging ? full(from, to) : empty(from, to);
      if (!limit) return;
      begin_phase(*limit, true);
    }
  }

 private:
  RowLoad& row_load(Millis from, Millis to) {
    if (!row_load_) row_load_.emplace(course_.load_, from, to);
    return *row_load_;
  }

  static ExactTime snapped(ExactTime exact) {
    if (exact.fraction_ms >= 1 - snap_ms) return {exact.time + one_ms, 0, exact.load};
    return {exact.time, exact.fraction_ms <= snap_ms ? 0 : exact.fraction_ms, exact.load};
  }

  // `full` and `empty` give the time at which the next phase begins within the row. If the limit is reached but nothing
  // begins before the row ends, the next row chooses.
  std::optional<ExactTime> full(Millis from, Millis to) {
    const Phase& phase = course_.phases_.back();
    const Nanowatts power = course_.charging_;
    if (power == 0) return std::nullopt;
    const Picojoules needed =
        course_.capacity_ - phase.at_begin.charge + nearest_amount(to_double(power) * phase.fraction_ms);
    if (needed >= power * (to - phase.after + one_ms).count()) return std::nullopt;
    ExactTime exact = snapped({phase.after + Millis{static_cast<std::int64_t>(needed / power)},
                               to_double(needed % power) / to_double(power)});
    is_at_limit_ = exact.time == to && exact.fraction_ms == 0;
    if (exact.time >= to) return std::nullopt;
    if (request_.discharge) exact.load = row_load(from, to).load_at(exact.time, exact.fraction_ms);
    return exact;
  }

  std::optional<ExactTime> empty(Millis from, Millis to) {
    const Phase& phase = course_.phases_.back();
    const Picojoules load_when_empty = phase.load_at_begin + phase.at_begin.charge;
    const Picojoules left_at_end = load_when_empty - course_.load_.energy_until(to);
    const Picojoules snap = snap_energy(course_.load_.power_before(to));
    if (left_at_end > snap) return std::nullopt;
    if (request_.charge) {
      const ExactTime exact = snapped(row_load(from, to).when_load_reaches(load_when_empty));
      if (exact.time < to) return exact;
    }
    is_at_limit_ = true;
    has_run_empty_ = left_at_end < -snap || snap == 0;
    return std::nullopt;
  }

  void begin_phase(const ExactTime& exact, bool is_at_limit) {
    std::vector<Phase>& phases = course_.phases_;
    BatteryReading reading = course_.after(phases.back(), exact.time, exact.fraction_ms, exact.load);
    if (is_at_limit) {
      const BatteryReading& before = phases.back().at_begin;
      const Picojoules charge = before.state == BatteryState::charging ? course_.capacity_ : 0;
      reading.charge = charge;
      if (before.state == BatteryState::charging) reading.charged = before.charged + charge - before.charge;
    }
    course_.check(reading);
    reading.state = request_.state_at(reading.charge, course_.capacity_);
    if (!std::exchange(has_begun_, true)) phases.clear();
    phases.push_back({exact.time, exact.fraction_ms, reading, exact.load});
    refuse_restless_battery(battery_, phases.size());
  }

  BatteryCourse& course_;
  const Battery& battery_;
  BatteryRequest request_;
  std::optional<RowLoad> row_load_;
  bool is_at_limit_ = false;
  bool has_run_empty_ = false;  // The battery ran empty before the end of the row, and not just at it.
  bool has_begun_ = false;
};

BatteryCourse::BatteryCourse(const Site& site, const SiteLoad& load, Millis time_zero, Millis end)
    : load_(load),
      initial_charge_(nearest_amount(site.battery->initial_charge_j * 1e12)),
      capacity_(nearest_amount(site.battery->capacity_j * 1e12)),
      charging_(site_nanowatts(site.battery->charging_w)) {
  Planner planner(*this, *site.battery);
  BatteryRequests rows(site, time_zero);
  for (Millis from{0};; rows.next_row()) {
    const Millis to = std::min(rows.row_end(), end);
    planner.plan_row(std::exchange(from, to), to, rows.request(), rows.has_new_value());
    if (to == end) break;
  }
  index_ = TimeIndex(phases_, &Phase::after);
}

BatteryReading BatteryCourse::after(const Phase& phase, Millis time, double fraction_ms, Picojoules load) const {
  BatteryReading reading = phase.at_begin;
  if (reading.state == BatteryState::charging) {
    Picojoules offered = charging_ * (time - phase.after).count();
    if (fraction_ms != phase.fraction_ms) {
      offered += nearest_amount(to_double(charging_) * (fraction_ms - phase.fraction_ms));
    }
    const Picojoules taken = std::min(offered, capacity_ - reading.charge);
    reading.charge += taken;
    reading.charged += taken;
  } else if (reading.state == BatteryState::discharging) {
    const Picojoules given = std::clamp<Picojoules>(load - phase.load_at_begin, 0, reading.charge);
    reading.charge -= given;
    reading.delivered += given;
  }
  return reading;
}

// Energy may only be lost, and only as the rest that is dropped when a nearly empty battery counts as empty.
void BatteryCourse::check(const BatteryReading& reading) const {
  invariant(reading.charge >= 0 && reading.charge <= capacity_, "a battery's charge is out of bounds");
  invariant(reading.charge + reading.delivered <= initial_charge_ + reading.charged,
            "a battery holds or has delivered energy that it never got");
}

std::size_t BatteryCourse::phase_before(Millis time) const {
  return std::max<std::size_t>(index_.count_before(time, phases_, &Phase::after), 1) - 1;
}

Picojoules BatteryCourse::grid_energy_until(Millis time) const {
  const Picojoules load = load_.energy_until(time);
  const BatteryReading reading = after(phases_[phase_before(time)], time, 0, load);
  return load + reading.charged - reading.delivered;
}

BatteryReading BatteryCourse::read(Millis time) const {
  const Phase& phase = phases_[phase_before(time)];
  const bool is_discharging = phase.at_begin.state == BatteryState::discharging;
  const Picojoules load = is_discharging ? load_.energy_until(time) : 0;
  BatteryReading reading = after(phase, time, 0, load);
  check(reading);
  if (!is_discharging) return reading;
  const Picojoules left = phase.load_at_begin + phase.at_begin.charge - load;
  const Picojoules snap = snap_energy(load_.power_before(time));
  if (left <= snap) reading.charge = 0;
  if (left < -snap || (left == 0 && snap == 0 && time > Millis{0})) reading.state = BatteryState::idle;
  return reading;
}

Nanowatts BatteryCourse::highest_grid_power(const std::vector<PowerStep>& steps, Millis to) const {
  Nanowatts highest = 0;
  Picojoules load = load_.energy_until(steps[0].time);
  std::size_t first = phase_before(steps[0].time);
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const auto [from, power] = steps[index];
    const Millis until = index + 1 < steps.size() ? steps[index + 1].time : to;
    load += power * (until - from).count();
    const auto has_begun = [&](const Phase& phase) { return in_ms(phase.after - from) + phase.fraction_ms <= 0; };
    while (first + 1 < phases_.size() && has_begun(phases_[first + 1])) ++first;
    for (std::size_t next = first; next < phases_.size() && phases_[next].after < until; ++next) {
      const Phase& phase = phases_[next];
      if (phase.at_begin.state != BatteryState::discharging) {
        highest = std::max(highest, power + (phase.at_begin.state == BatteryState::charging ? charging_ : 0));
        continue;
      }
      const bool ends_early = next + 1 < phases_.size() && phases_[next + 1].after < until;
      const Picojoules needed = (ends_early ? phases_[next + 1].load_at_begin : load) - phase.load_at_begin;
      if (needed > phase.at_begin.charge + snap_energy(power)) highest = std::max(highest, power);
    }
  }
  return highest;
}

}  // namespace rackcast
