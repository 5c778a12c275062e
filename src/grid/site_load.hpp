#pragma once

#include <vector>

#include "model/site_power.hpp"

namespace rackcast {

// What a site needs: the power of its hosts times its PUE. Times must be cuts.
class SiteLoad {
 public:
  SiteLoad(const SitePower& hosts, double pue) : hosts_(&hosts), pue_(pue) {}

  [[nodiscard]] Picojoules energy_until(Millis cut) const { return with_overhead(hosts_->energy_until(cut)); }
  [[nodiscard]] Nanowatts power_before(Millis cut) const { return with_overhead(hosts_->power_before(cut)); }
  [[nodiscard]] double ceiling_w() const { return pue_ * hosts_->ceiling_w; }
  [[nodiscard]] std::size_t changing_cuts() const { return hosts_->knots.size(); }

  // Between any two times.
  [[nodiscard]] std::vector<PowerStep> steps(Millis from, Millis to) const {
    std::vector<PowerStep> steps = hosts_->steps(from, to);
    for (PowerStep& step : steps) step.power = with_overhead(step.power);
    return steps;
  }

 private:
  [[nodiscard]] Int128 with_overhead(Int128 amount) const {
    return pue_ == 1 ? amount : amount + static_cast<Int128>(to_double(amount) * (pue_ - 1));
  }

  const SitePower* hosts_;
  double pue_;
};

}  // namespace rackcast
