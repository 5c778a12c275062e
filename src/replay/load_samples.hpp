#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <stop_token>
#include <vector>

#include "engine/schedule.hpp"
#include "model/topology.hpp"

namespace rackcast {

// The state of a run just before each of some times, in a form from which its power under any CPU power model follows
// without another replay. In every sum a host counts as many times as the `pue` of its site says.
class LoadSamples {
 public:
  // `times` ascend, and lie from time zero to the end of the run.
  LoadSamples(const Schedule& schedule, const Topology& topology, std::span<const Millis> times,
              const std::stop_token& stop);

  // Each of these three lists has a value for each time.
  [[nodiscard]] std::span<const double> power_w() const { return power_w_; }  // Under the topology's own models.
  [[nodiscard]] std::span<const double> powered_hosts() const { return powered_hosts_; }  // Neither off nor booting.
  // What no CPU power model changes: GPUs, and hosts that are off or booting.
  [[nodiscard]] std::span<const double> other_power_w() const { return other_power_w_; }

  // For each of the first `count` times, the sum over the hosts of `curve` at their CPU's load, which is from 0 to 1.
  // `curve` must be 0 at no load. It is called once for each distinct load.
  [[nodiscard]] std::vector<double> sum_over_hosts(const std::function<double(double)>& curve, std::size_t count) const;
  // The highest load of any host at the first `count` times.
  [[nodiscard]] double highest_load(std::size_t count) const;

  [[nodiscard]] std::size_t distinct_loads() const { return loads_.size(); }
  // A copy with far fewer distinct loads: each is rounded by at most 0.013% of itself.
  [[nodiscard]] LoadSamples with_rounded_loads() const;

 private:
  class Sampler;
  class LoadNumbering;

  // From one of the times on, a host has one of `loads_`.
  struct LoadChange {
    std::uint32_t time;
    std::uint32_t load;
  };

  struct HostCourse {
    double pue;
    std::vector<LoadChange> changes;
  };

  std::vector<double> power_w_;
  std::vector<double> powered_hosts_;
  std::vector<double> other_power_w_;
  std::vector<double> loads_;               // The distinct loads. The first is 0.
  std::vector<std::uint32_t> first_times_;  // For each load, the first time at which a host has it.
  std::vector<HostCourse> courses_;         // One for each host that ever has a load.
};

}  // namespace rackcast
