#include "model/workload.hpp"

#include <algorithm>

namespace rackcast {

std::size_t fragment_at(const Profile& profile, Millis position) {
  const std::span<const Fragment> fragments = profile.fragments();
  std::size_t first = likely_fragment_at(profile, position);
  std::size_t last = first;
  for (std::size_t step = 2; first > 0 && fragments[first - 1].end > position; step *= 2) {
    last = first - 1;
    first -= std::min(step, first);
  }
  for (std::size_t step = 2; last + 1 < fragments.size() && fragments[last].end <= position; step *= 2) {
    first = last + 1;
    last = std::min(last + step, fragments.size() - 1);
  }
  const std::span<const Fragment> between = fragments.subspan(first, last - first);
  return first +
         static_cast<std::size_t>(std::ranges::upper_bound(between, position, {}, &Fragment::end) - between.begin());
}

Demand peak_demand(const Profile& profile) {
  Demand peak;
  for (std::size_t fragment = 0; fragment < profile.fragments().size(); ++fragment) {
    const Demand demand = profile.demand(fragment);
    peak = {std::max(peak.cpu_mhz, demand.cpu_mhz), std::max(peak.gpu_mhz, demand.gpu_mhz)};
  }
  return peak;
}

Demand mean_demand(const Profile& profile) {
  Demand mean;
  Millis begin{0};
  for (std::size_t fragment = 0; fragment < profile.fragments().size(); ++fragment) {
    const Millis end = profile.fragments()[fragment].end;
    const double share = in_ms(end - begin) / in_ms(profile.length());
    mean.cpu_mhz += share * profile.demand(fragment).cpu_mhz;
    mean.gpu_mhz += share * profile.demand(fragment).gpu_mhz;
    begin = end;
  }
  return mean;
}

}  // namespace rackcast
