#include "replay/meter.hpp"

#include <algorithm>

namespace rackcast {

void Meter::follow(std::span<const Fragment> fragments, Millis origin, double most_mhz) {
  double demand_mhz = demand_mhz_;
  double used_mhz_ms = used_mhz_ms_;
  Millis since = since_ - origin;
  for (std::size_t next = 1; next < fragments.size(); ++next) {
    if (fragments[next].cpu_mhz == demand_mhz) continue;
    const double span_ms = in_ms(fragments[next - 1].end - since);
    if (demand_mhz > most_mhz) [[unlikely]] {
      missed_mhz_ms_ += (demand_mhz - most_mhz) * span_ms;
      demand_mhz = most_mhz;
    }
    used_mhz_ms += demand_mhz * span_ms;
    since = fragments[next - 1].end;
    demand_mhz = fragments[next].cpu_mhz;
  }
  demand_mhz_ = demand_mhz;
  usage_mhz_ = std::min(demand_mhz, most_mhz);
  used_mhz_ms_ = used_mhz_ms;
  since_ = origin + since;
}

}  // namespace rackcast
