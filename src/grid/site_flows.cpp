// A run falls into *pieces*, each of which lies in one regime (see grid/regime.hpp). A piece ends where the load leaves
// its regime, where the generation or the battery's trace has a new row, or where the battery becomes full or empty.
// `Walker` finds those times, and looks at single steps of the load only near them: a block of steps whose extremes lie
// within the regime is passed as a whole. A reading then finds its piece and adds what has flowed since that began.
//
// The pieces depend on the inputs alone, and all sums are of integers. So no result depends on the samples, nor on how
// the steps are cut into blocks and spans.
#include "grid/site_flows.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>

#include "base/error.hpp"

namespace rackcast {
namespace {

// Whether `power` moves `energy` within a millionth of a millisecond. A battery that is full or empty so close to a
// whole millisecond is so at that very time.
bool takes_no_time(Picojoules energy, Nanowatts power) {
  return energy <= 0 || (energy <= power && energy * 1'000'000 <= power);
}

// A flow is never negative, but the rounding of a fraction of a millisecond can make its energy so.
Picojoules flowed_between(const LinearPower& flow, const ExactTime& from, const ExactTime& to) {
  return std::max<Picojoules>(flow.energy_between(from, to), 0);
}

// The intake that fills a battery, or the output that empties it, from the start of a piece on.
struct BatteryLimit {
  LinearPower flow;
  ExactTime from;
  Picojoules energy = 0;
  Picojoules final_charge = 0;

  [[nodiscard]] Picojoules left_at(const ExactTime& time) const { return energy - flow.energy_between(from, time); }
  [[nodiscard]] bool may_be_reached_in(const LoadStretch& stretch) const {
    return !flow.is_zero() &&
           takes_no_time(left_at(stretch.end), flow.at(flow.slope > 0 ? stretch.most : stretch.least));
  }
};

}  // namespace

class SiteFlows::Walker {
 public:
  Walker(SiteFlows& result, const Site& site, const Generation& generation, Millis time_zero)
      : result_(result),
        rules_(result.rules_),
        site_(site),
        cursor_(result.load_),
        generation_(generation.steps()),
        totals_{.charge = rules_.initial_charge()} {
    if (site.battery && site.battery->policy.follows_trace()) requests_.emplace(site, time_zero);
  }

  void walk_until(Millis end) {
    choose_state();
    // A reading at time zero sees the hosts before any task has started.
    begin_piece(result_.load_.power_before(Millis{0}));
    while (now_.time < end) {
      const Millis next_row = enter_rows();
      follow_piece(begin_piece(cursor_.power()), std::min(next_row, end));
    }
    begin_piece(cursor_.power());
  }

 private:
  void choose_state() {
    if (!requests_) return;
    chosen_ = requests_->request().state_at(totals_.charge, rules_.capacity());
    refuse_restless_battery(*site_.battery, ++choices_);
  }

  // Moves to the rows that hold now, and returns when the first of them ends.
  Millis enter_rows() {
    if (generation_.size() > 1 && generation_[1].time == now_.time) generation_ = generation_.subspan(1);
    const Millis generation_end = generation_.size() > 1 ? generation_[1].time : never;
    if (!requests_) return generation_end;
    bool must_choose = (chosen_ == BatteryState::charging && totals_.charge == rules_.capacity()) ||
                       (chosen_ == BatteryState::discharging && totals_.charge == 0);
    if (requests_->row_end() == now_.time) {
      requests_->next_row();
      must_choose |= requests_->has_new_value();
    }
    if (must_choose) choose_state();
    return std::min(generation_end, requests_->row_end());
  }

  Regime begin_piece(Nanowatts load) {
    const Regime regime =
        rules_.regime_at(load, generation_.empty() ? 0 : generation_[0].power, totals_.charge, chosen_);
    result_.pieces_.push_back({now_.time, now_.fraction_ms, now_.load, totals_, regime.flows, regime.state});
    return regime;
  }

  // Moves to the end of the newest piece, which is `to` at the latest.
  void follow_piece(const Regime& regime, Millis to) {
    const Flows<LinearPower>& flows = regime.flows;
    const BatteryLimit limit =
        flows.intake.is_zero()
            ? BatteryLimit{flows.output, now_, totals_.charge, 0}
            : BatteryLimit{flows.intake, now_, rules_.intake_until_full(totals_.charge), rules_.capacity()};
    const auto is_in_regime = [&](Nanowatts least, Nanowatts most) {
      return regime.least_load <= least && most <= regime.most_load;
    };
    cursor_.advance(to, [&](const LoadStretch& stretch) {
      if (!is_in_regime(stretch.least, stretch.most) || limit.may_be_reached_in(stretch)) return false;
      note_grid_power(flows.grid.at(stretch.most));
      return true;
    });
    now_ = cursor_.now();
    const Nanowatts load = cursor_.power();
    const bool is_at_limit = now_.time < to && is_in_regime(load, load);
    if (is_at_limit) {
      now_ = when_reached(limit, std::min(cursor_.step_end(), to));
      if (now_.time > cursor_.now().time || now_.fraction_ms > 0) note_grid_power(flows.grid.at(load));
      cursor_.move_to(now_.time);
    }
    totals_ = result_.totals_at(result_.pieces_.back(), now_);
    if (is_at_limit) totals_.charge = limit.final_charge;
  }

  // The limit is reached in the cursor's step, by `until`. A search finds the millisecond, since a division by the
  // rounded power could miss it.
  [[nodiscard]] ExactTime when_reached(const BatteryLimit& limit, Millis until) const {
    const Nanowatts power = limit.flow.at(cursor_.power());
    const auto is_not_reached = [&](std::int64_t ms) {
      return !takes_no_time(limit.left_at(cursor_.at(Millis{ms})), power);
    };
    const auto times = std::views::iota(cursor_.now().time.count(), until.count() + 1);
    const ExactTime reached = cursor_.at(Millis{*std::ranges::partition_point(times, is_not_reached)});
    if (reached.time == cursor_.now().time || takes_no_time(-limit.left_at(reached), power)) return reached;
    const ExactTime before = cursor_.at(reached.time - one_ms);
    const double fraction_ms = to_double(limit.left_at(before)) / to_double(power);
    return {before.time, fraction_ms, before.load + nearest_amount(to_double(cursor_.power()) * fraction_ms)};
  }

  void note_grid_power(Nanowatts power) { result_.highest_grid_power_ = std::max(result_.highest_grid_power_, power); }

  SiteFlows& result_;
  const FlowRules& rules_;
  const Site& site_;
  LoadCursor cursor_;                             // It stands at the whole millisecond of `now_`.
  std::span<const Generation::Step> generation_;  // From the step that holds now.
  std::optional<BatteryRequests> requests_;
  std::optional<BatteryState> chosen_;
  std::size_t choices_ = 0;
  ExactTime now_;
  Totals totals_;
};

SiteFlows::SiteFlows(const Site& site, const SiteLoad& load, const Generation& generation, Millis time_zero, Millis end)
    : load_(load), rules_(site) {
  pieces_.reserve(2 * generation.steps().size());
  Walker(*this, site, generation, time_zero).walk_until(end);
  index_ = TimeIndex(pieces_, &Piece::after);

  // Only the fractions of a millisecond are rounded, each by a few picojoules or in the last bits of a double.
  const Flows<Picojoules>& total = pieces_.back().at_begin.energy;
  const Picojoules given = total.grid + generation.energy_until(end) + total.output;
  const Picojoules taken = load.energy_until(end) + total.exported + total.curtailed + total.intake;
  invariant(std::max(given - taken, taken - given) <= (given / 1'000'000'000) + (Picojoules{16} * pieces_.size()),
            "the energy that a site is given is not what it takes");
}

SiteFlows::Totals SiteFlows::totals_at(const Piece& piece, const ExactTime& time) const {
  const auto flowed = [&](const LinearPower& flow) { return flowed_between(flow, piece.begin(), time); };
  const Picojoules intake = flowed(piece.flows.intake);
  const Picojoules output = flowed(piece.flows.output);
  Totals totals = piece.at_begin;
  totals.energy.grid += flowed(piece.flows.grid);
  totals.energy.exported += flowed(piece.flows.exported);
  totals.energy.curtailed += flowed(piece.flows.curtailed);
  totals.energy.intake += intake;
  totals.energy.output += output;
  totals.energy.intake_from_grid += flowed(piece.flows.intake_from_grid);
  totals.charge = std::clamp<Picojoules>(totals.charge + rules_.stored_part(intake) - output, 0, rules_.capacity());
  return totals;
}

const SiteFlows::Piece& SiteFlows::piece_before(Millis time) const {
  return pieces_[std::max<std::size_t>(index_.count_before(time, pieces_, &Piece::after), 1) - 1];
}

SiteFlows::Reading SiteFlows::read(Millis time) const {
  const Piece& piece = piece_before(time);
  Totals totals = totals_at(piece, {time, 0, load_.energy_until(time)});
  // A battery that becomes full or empty just then has its exact charge only in the next piece.
  if (const Piece& next = *(&piece + 1); next.after == time && next.fraction_ms == 0) {
    totals.charge = next.at_begin.charge;
  }
  const Nanowatts load = load_.power_before(time);
  const auto& [grid, exported, curtailed, intake, output, intake_from_grid] = piece.flows;
  return {{grid.at(load), exported.at(load), curtailed.at(load), intake.at(load), output.at(load),
           intake_from_grid.at(load)},
          totals.energy,
          {piece.state, totals.charge, totals.energy.intake, totals.energy.output}};
}

Picojoules SiteFlows::grid_energy_until(Millis time) const {
  const Piece& piece = piece_before(time);
  return piece.at_begin.energy.grid +
         flowed_between(piece.flows.grid, piece.begin(), {time, 0, load_.energy_until(time)});
}

}  // namespace rackcast
