#pragma once

#include <cstdint>
#include <vector>

#include "model/site_power.hpp"

namespace rackcast {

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
    std::vector<PowerStep> steps = hosts_->steps(from, to);
    for (PowerStep& step : steps) step.power = with_overhead(step.power);
    return steps;
  }

 private:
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

}  // namespace rackcast
