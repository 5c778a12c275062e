#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/ids.hpp"
#include "base/time.hpp"
#include "model/series.hpp"

namespace rackcast {

enum class PowerCurve { constant, linear, sqrt, square, cubic, mse, asymptotic, power_law };

struct PowerModel {
  PowerCurve curve = PowerCurve::linear;
  double idle_w = 200;
  double max_w = 400;
  double constant_w = 400;
  double calibration_factor = 1;
  double asym_util = 0;
  bool dvfs = true;
  double exponent = 1;
  bool operator==(const PowerModel&) const = default;
};

enum class Distribution { max_min_fairness, equal_share, fixed_share, first_fit, best_effort };
enum class Overhead { none, constant, share_based };

// A host's CPUs, which act as one device, or its GPUs.
struct DevicePool {
  std::int32_t devices = 0;
  std::int64_t cores_per_device = 0;
  double core_speed_mhz = 0;
  Distribution distribution = Distribution::max_min_fairness;
  double share_ratio = 1;
  Millis time_slice = one_second;  // Under best effort.
  Overhead overhead = Overhead::none;
  double overhead_share = 0;  // Under constant overhead.

  [[nodiscard]] std::int64_t cores() const { return devices * cores_per_device; }
  [[nodiscard]] double device_mhz() const { return static_cast<double>(cores_per_device) * core_speed_mhz; }
  [[nodiscard]] double capacity_mhz() const { return devices * device_mhz(); }
  bool operator==(const DevicePool&) const = default;
};

struct SleepTimes {
  Millis idle;
  Millis boot;
  bool operator==(const SleepTimes&) const = default;
};

// All of a host that can change a schedule.
struct Hardware {
  DevicePool cpu;  // One device.
  DevicePool gpu;  // No device on a host without GPUs.
  std::int64_t memory_mib = 0;
  std::optional<SleepTimes> sleep;  // Set if the host switches off when idle.
  bool operator==(const Hardware&) const = default;
};

struct Embodied {
  double carbon_kg = 0;
  double lifetime_years = 0;

  [[nodiscard]] double grams_per_ms() const {
    return lifetime_years > 0 ? carbon_kg * 1000 / (lifetime_years * in_ms(one_year)) : 0;
  }
  bool operator==(const Embodied&) const = default;
};

// All of a host that only its energy and carbon depend on. Its highest power is at most 1 GW.
struct HostPower {
  PowerModel cpu;
  PowerModel gpu;  // For each GPU.
  double boot_w = 0;
  double off_w = 0;
  Embodied embodied{.carbon_kg = 1000, .lifetime_years = 5};
  bool operator==(const HostPower&) const = default;
};

// Neighbours in host order.
struct HostRange {
  std::uint32_t first = 0;
  std::uint32_t count = 0;

  [[nodiscard]] std::uint32_t end() const { return first + count; }
  bool operator==(const HostRange&) const = default;
};

// The copies of one host entry in one cluster: at least one.
struct HostGroup {
  HostRange hosts;
  std::uint32_t cluster = 0;
  Hardware hardware;
  HostPower power;
  bool operator==(const HostGroup&) const = default;
};

// Bounds partitions and multi-node tasks. It may have no host.
struct Cluster {
  std::string name;       // Unique.
  std::string partition;  // The name as written, which its copies share.
  HostRange hosts;
  std::uint32_t site = 0;
  bool operator==(const Cluster&) const = default;
};

enum class BatteryRule { single, double_threshold, running_mean, running_mean_plus };

struct BatteryPolicy {
  BatteryRule rule = BatteryRule::single;
  Signal signal = Signal::carbon;
  double threshold = 0;  // The single threshold, or the one that starts a running mean.
  double lower_threshold = 0;
  double upper_threshold = 0;
  std::int64_t window_rows = 1;
};

struct Battery {
  std::string name;
  double capacity_j = 0;
  double initial_charge_j = 0;
  double charging_w = 0;
  BatteryPolicy policy;
  Embodied embodied;
};

// The hosts behind one power source: a datacenter, or a cluster that is in none.
struct Site {
  std::string name;
  std::string source_name;
  HostRange hosts;
  std::optional<double> max_power_w;
  double pue = 1;
  SharedSeries carbon;
  SharedSeries price;
  std::optional<double> flat_price_per_kwh;  // Added to the trace.
  std::optional<Battery> battery;

  [[nodiscard]] bool has_price() const { return price || flat_price_per_kwh; }
};

struct DemandCharge {
  double per_kw = 0;
  std::int64_t days = 30;
};

// With all counts multiplied out. Groups, clusters and sites are in host order, and each list covers all hosts.
struct Topology {
  std::vector<std::string> host_names;
  std::vector<HostGroup> groups;
  std::vector<Cluster> clusters;
  std::vector<Site> sites;
  std::optional<DemandCharge> demand_charge;

  [[nodiscard]] std::size_t host_count() const { return host_names.size(); }
  [[nodiscard]] const HostGroup& group_of(HostId host) const;
  // At some site.
  [[nodiscard]] bool has_carbon() const;
  [[nodiscard]] bool has_price() const;
};

}  // namespace rackcast
