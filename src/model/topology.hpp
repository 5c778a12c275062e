#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <algorithm>
#include <array>
#include <string_view>
#include "base/ids.hpp"
#include "base/shared_vector.hpp"
#include "base/time.hpp"
#include "model/assets.hpp"
#include "model/power_budget.hpp"
#include "model/power_curves.hpp"
#include "model/series.hpp"

namespace rackcast {

// How a device that is short of capacity divides it among its tasks.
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
  double overhead_share = 0;   // Under constant overhead, the share of the capacity that it takes.
  bool has_power_cap = false;  // `core_speed_mhz` and the power model are then those under the cap.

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

// The properties of a host that can change a schedule.
struct Hardware {
  DevicePool cpu;  // One device.
  DevicePool gpu;  // No device on a host without GPUs.
  std::int64_t memory_mib = 0;
  std::optional<SleepTimes> sleep;  // Set if the host switches off when idle.
  std::optional<double> speedup;    // How many times as fast tasks run here as in their trace.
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

// The properties of a host that affect only its energy and carbon. The host's highest power is at most 1 GW.
struct HostPower {
  PowerModel cpu;
  PowerModel gpu;  // For each GPU.
  double boot_w = 0;
  double off_w = 0;
  Embodied embodied{.carbon_kg = 1000, .lifetime_years = 5};
  bool operator==(const HostPower&) const = default;
};

// Hosts whose ids follow one another.
struct HostRange {
  std::uint32_t first = 0;
  std::uint32_t count = 0;

  [[nodiscard]] std::uint32_t end() const { return first + count; }
  bool operator==(const HostRange&) const = default;
};

// The equal hosts that one entry of a cluster stands for. There is at least one.
struct HostGroup {
  HostRange hosts;
  std::uint32_t cluster = 0;
  Hardware hardware;
  HostPower power;
  bool operator==(const HostGroup&) const = default;
};

// One entry of a cluster's `hosts`, with what a policy can ask of it beyond its hardware.
struct HostEntry {
  std::string name;     // As written.
  std::string cluster;  // As written.
  std::vector<std::string> features;
  std::int64_t weight = 1;
  std::vector<HostRange> hosts;  // One range for each copy of its cluster, and none if its count is 0.
  bool operator==(const HostEntry&) const = default;
};

// A multi-node task stays within one cluster, and a partition consists of whole clusters. A cluster may have no host.
struct Cluster {
  std::string name;       // Unique.
  std::string partition;  // The name as written, which its copies share.
  HostRange hosts;
  std::uint32_t site = 0;
  bool operator==(const Cluster&) const = default;
};

enum class BatteryRule { single, double_threshold, running_mean, running_mean_plus, self_consumption, peak_shaving };

struct BatteryPolicy {
  BatteryRule rule = BatteryRule::single;
  Signal signal = Signal::carbon;
  double threshold = 0;  // The single threshold, or the one that starts a running mean.
  double lower_threshold = 0;
  double upper_threshold = 0;
  std::int64_t window_rows = 1;
  double peak_w = 0;  // The grid power at which peak shaving holds the site.

  // Otherwise the policy follows the site's own load and generation.
  [[nodiscard]] bool follows_trace() const { return rule < BatteryRule::self_consumption; }
};

struct Battery {
  std::string name;
  double capacity_j = 0;
  double initial_charge_j = 0;
  double charging_w = 0;
  BatteryPolicy policy;
  Embodied embodied;
  std::optional<double> discharging_w;  // The highest output.
  double efficiency = 1;                // Of a round trip. All of the loss falls on charging.
};

// A source of power on the site, such as solar panels.
struct Plant {
  SharedSeries trace;  // Of its capacity factor.
  double peak_w = 0;
  Millis trace_delay{0};        // How much later than written the rows of the trace apply.
  double carbon_g_per_kwh = 0;  // Over its life cycle.

  // The time in the trace that applies at a time since 1970.
  [[nodiscard]] Millis in_trace(Millis time_since_1970) const { return time_since_1970 - trace_delay; }
};

// What each kWh from the grid costs, in money or in grams of carbon: the value of a trace plus a flat amount. Either
// part may be absent, and then counts as 0. A tariff borrows the trace from its site.
struct Tariff {
  const Series* trace = nullptr;
  std::optional<double> flat;

  [[nodiscard]] bool is_known() const { return trace != nullptr || flat; }
  [[nodiscard]] double in_row(std::size_t row) const { return trace->values[row] + flat.value_or(0); }
  [[nodiscard]] double at(Millis time_since_1970) const {
    return trace != nullptr ? in_row(trace->row_at(time_since_1970)) : flat.value_or(0);
  }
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
  std::optional<double> flat_price_per_kwh;  // It is added to the price trace.
  std::optional<Battery> battery;
  PowerBudget budget;
  std::vector<Plant> plants;
  std::optional<double> export_limit_w;
  double export_price_per_kwh = 0;

  [[nodiscard]] const SharedSeries& trace(Signal signal) const;
  [[nodiscard]] Tariff tariff(Signal signal) const;
};

// One kind of trace that a site can have. Code that handles all traces of a site loops over `site_traces`.
struct SiteTrace {
  Signal signal;
  std::string_view name;  // As a value of the key `signal`, and in messages.
  std::string_view key;   // The key of a `powerSource` that names the file.
  SharedSeries Site::* series;
  std::optional<double> Site::* flat = nullptr;  // The amount that is added to the trace, if there can be one.
};

inline constexpr auto site_traces = std::to_array<SiteTrace>({
    {Signal::carbon, "carbon", "carbonTracePath", &Site::carbon},
    {Signal::price, "price", "priceTracePath", &Site::price, &Site::flat_price_per_kwh},
});

[[nodiscard]] constexpr const SiteTrace& site_trace_of(Signal signal) {
  return *std::ranges::find(site_traces, signal, &SiteTrace::signal);
}

inline const SharedSeries& Site::trace(Signal signal) const { return this->*site_trace_of(signal).series; }

inline Tariff Site::tariff(Signal signal) const {
  const SiteTrace& kind = site_trace_of(signal);
  return {(this->*kind.series).get(), kind.flat != nullptr ? this->*kind.flat : std::nullopt};
}

struct DemandCharge {
  double per_kw = 0;
  std::int64_t days = 30;
};

// A topology file with every `count` multiplied out. Groups, clusters and sites are in the order of their hosts, and
// each of the three lists covers all hosts.
struct Topology {
  SharedVector<std::string> host_names;
  SharedVector<HostGroup> groups;
  std::vector<Cluster> clusters;
  std::vector<Site> sites;
  std::optional<DemandCharge> demand_charge;
  SharedVector<HostEntry> entries;  // In the order of the file.
  std::vector<Asset> assets;        // All hosts, batteries and plants, if any of them has a price; otherwise none.

  [[nodiscard]] std::size_t host_count() const { return host_names.size(); }
  [[nodiscard]] std::int64_t core_count() const;
  [[nodiscard]] std::int32_t most_gpus_of_a_host() const;
  [[nodiscard]] const HostGroup& group_of(HostId host) const;
  // Whether any site has a trace or a flat amount for the signal.
  [[nodiscard]] bool has_tariff(Signal signal) const;
  [[nodiscard]] bool has_budget() const;
  [[nodiscard]] bool has_plant() const;
};

}  // namespace rackcast
