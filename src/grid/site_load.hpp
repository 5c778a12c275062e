#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "model/site_power.hpp"

namespace rackcast {

// The nearest whole number of nanowatts or picojoules. An amount beyond any that a run can reach becomes 10^36.
[[nodiscard]] inline Int128 nearest_amount(double amount) {
  // The 128-bit conversion is a library call, and most values need only 64 bits.
  if (amount >= 0 && amount < 9e18) return round_half_up(amount);
  return static_cast<Int128>(std::floor(std::min(amount, 1e36) + 0.5));
}

[[nodiscard]] inline Nanowatts site_nanowatts(double power_w) { return nearest_amount(power_w * 1e9); }

// A time that may lie between two milliseconds, and the energy that the load has needed by then.
struct ExactTime {
  Millis time{0};
  double fraction_ms = 0;
  Picojoules load = 0;
};

// What a site needs: the power of its hosts times its PUE. Energy and power are known only at the
// breakpoints of `SitePower`.
class SiteLoad {
 public:
  SiteLoad(const SitePower& hosts, double pue)
      : hosts_(&hosts),
        pue_(pue),
        overhead_(static_cast<std::int64_t>((pue - 1) * static_cast<double>(overhead_unit))) {}

  [[nodiscard]] Picojoules energy_until(Millis time) const { return with_overhead(hosts_->energy_until(time)); }
  [[nodiscard]] Nanowatts power_before(Millis time) const { return with_overhead(hosts_->power_before(time)); }
  [[nodiscard]] double ceiling_w() const { return pue_ * hosts_->ceiling_w; }
  [[nodiscard]] std::size_t stored_points() const { return hosts_->points.size(); }

  // Every change of the load between two times, which need not be breakpoints.
  [[nodiscard]] std::vector<PowerStep> steps(Millis from, Millis to) const {
    std::vector<PowerStep> steps = hosts_->steps->between(from, to);
    for (PowerStep& step : steps) step.power = with_overhead(step.power);
    return steps;
  }

 private:
  friend class LoadCursor;

  // A double of at least 1 is a whole multiple of 2^-52.
  static constexpr int overhead_bits = 52;
  static constexpr std::int64_t overhead_unit = std::int64_t{1} << overhead_bits;

  // The PUE is applied in integers. The energy of a short time is the difference of two sums over the whole run, and
  // doubles would lose it in their rounding.
  [[nodiscard]] Int128 with_overhead(Int128 amount) const {
    if (overhead_ == 0) return amount;
    return amount + ((amount >> overhead_bits) * overhead_) +
           (((amount & (overhead_unit - 1)) * overhead_) >> overhead_bits);
  }

  const SitePower* hosts_;
  double pue_;
  std::int64_t overhead_;  // The PUE less 1, in units of 2^-52. A PUE is at most 1000.
};

// One or more steps of a load, which begin where a `LoadCursor` stands.
struct LoadStretch {
  Nanowatts least;
  Nanowatts most;
  ExactTime end;
};

// Moves through every step of a site's load, from time zero on.
class LoadCursor {
 public:
  explicit LoadCursor(const SiteLoad& load) : load_(load), span_(steps().span(0)) {}

  [[nodiscard]] ExactTime now() const { return at(time_); }
  // The load from now until `step_end`.
  [[nodiscard]] Nanowatts power() const { return load_.with_overhead(span_->powers[step_]); }
  [[nodiscard]] Millis step_end() const { return span_->times[step_ + 1]; }

  // In both of these, `time` lies from now to `step_end`.
  [[nodiscard]] ExactTime at(Millis time) const {
    const Picojoules in_step = span_->powers[step_] * (time - span_->times[step_]).count();
    return {time, 0, load_.with_overhead(before_span_ + span_->energies[step_] + in_step)};
  }
  void move_to(Millis time) {
    time_ = time;
    if (time < step_end()) return;
    if (step_ + 1 < span_->powers.size()) {
      ++step_;
    } else if (span_index_ + 1 < steps().span_count()) {
      before_span_ += span_->energies.back();
      span_ = steps().span(++span_index_);
      step_ = 0;
    }
  }

  // Moves on until `to`, or until the first step that `accepts` refuses. Whole blocks are offered first, so it must
  // accept a stretch only if it would accept each step of it.
  template <class Accepts>
  void advance(Millis to, const Accepts& accepts) {
    while (time_ < to) {
      if (skip_block(to, accepts)) continue;
      const Nanowatts load = power();
      const Millis until = std::min(step_end(), to);
      if (!accepts(LoadStretch{load, load, at(until)})) return;
      move_to(until);
    }
  }

 private:
  [[nodiscard]] const SharedSteps& steps() const { return *load_.hosts_->steps; }

  template <class Accepts>
  bool skip_block(Millis to, const Accepts& accepts) {
    const StepSpan& span = *span_;
    const std::size_t after = step_ + StepSpan::block_size;
    if (step_ % StepSpan::block_size != 0 || after > span.powers.size() || span.times[after] > to) return false;
    const auto [least, most] = span.blocks[step_ / StepSpan::block_size];
    const ExactTime end{span.times[after], 0, load_.with_overhead(before_span_ + span.energies[after])};
    if (!accepts(LoadStretch{load_.with_overhead(least), load_.with_overhead(most), end})) return false;
    step_ = after - 1;
    move_to(end.time);
    return true;
  }

  SiteLoad load_;
  std::shared_ptr<const StepSpan> span_;
  std::size_t span_index_ = 0;
  std::size_t step_ = 0;
  Millis time_{0};
  Picojoules before_span_ = 0;  // The energy of the hosts until the span begins.
};

}  // namespace rackcast
