#include "model/workload.hpp"

#include <algorithm>

namespace rackcast {

Demand peak_demand(const Profile& profile) {
  Demand peak;
  for (std::size_t fragment = 0; fragment < profile.fragments.size(); ++fragment) {
    const Demand demand = profile.demand(fragment);
    peak = {std::max(peak.cpu_mhz, demand.cpu_mhz), std::max(peak.gpu_mhz, demand.gpu_mhz)};
  }
  return peak;
}

Demand mean_demand(const Profile& profile) {
  Demand mean;
  Millis begin{0};
  for (std::size_t fragment = 0; fragment < profile.fragments.size(); ++fragment) {
    const Millis end = profile.fragments[fragment].end;
    const double share = in_ms(end - begin) / in_ms(profile.length());
    mean.cpu_mhz += share * profile.demand(fragment).cpu_mhz;
    mean.gpu_mhz += share * profile.demand(fragment).gpu_mhz;
    begin = end;
  }
  return mean;
}

}  // namespace rackcast
