#include "config/checks/topology_checks.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <utility>

#include "base/text.hpp"
#include "config/build/build_model.hpp"
#include "config/checks/power_checks.hpp"

namespace rackcast {

// The entries of hosts that lack a power model, with the first of them.
struct HostsWithDefaultPower {
  Json first;
  std::string path;
  PowerModel model;
  std::size_t entries = 0;
};

using DefaultPowers = std::map<std::string_view, HostsWithDefaultPower>;  // By the key that they lack.

struct InspectedHosts {
  std::string path;  // Of their cluster.
  HostFacts facts;
  double idle_w = 0;  // Of all the hosts together.
  DefaultPowers default_power;
};

namespace {

constexpr double most_topology_hosts = 1e7;
constexpr double most_topology_clusters = 1e6;

// Only `mse` with a factor below 1 dips under its idle power. It is lowest where its slope is 0.
double lowest_power_w(const PowerModel& model) {
  const double factor = model.parameter;
  if (model.curve != PowerCurve::mse || factor >= 1) return model.idle_w;
  const double load = std::pow(factor / 2, 1 / (1 - factor));
  return model.idle_w + ((model.max_w - model.idle_w) * ((2 * load) - std::pow(load, factor)));
}

void keep_slower(std::optional<HostSpeed>& kept, const std::optional<HostSpeed>& other) {
  if (other && (!kept || other->mhz < kept->mhz)) kept = other;
}

void keep_faster(std::optional<HostSpeed>& kept, const std::optional<HostSpeed>& other) {
  if (other && (!kept || other->mhz > kept->mhz)) kept = other;
}

// The owner is a host or a battery.
void inspect_embodied(const Fields& owner, const KeyPath& path, Findings& findings) {
  if (!owner.is_given("embodiedCarbon") || owner.number("embodiedCarbon") == 0) return;
  if (owner.number("expectedLifetime") > 0 || !findings.is_first("lifetime", owner.json())) return;
  findings.refuse(owner["embodiedCarbon"], path.member("embodiedCarbon"),
                  "cannot be counted, since expectedLifetime is 0; give the lifetime in years");
}

class HostInspector {
 public:
  explicit HostInspector(Findings& findings) : findings_(findings) {}

  InspectedHosts inspect(const Fields& cluster, const KeyPath& path) && {
    for_each_entry(cluster, "hosts", path, [&](const Fields& host, const KeyPath& where) {
      facts_.hosts += host.number("count");
      if (host.number("count") > 0 && check_gpu_power_cap(host, where, findings_)) inspect_host(host, where);
    });
    return {path.text(), std::move(facts_), idle_w_, std::move(default_power_)};
  }

 private:
  void inspect_host(const Fields& host, const KeyPath& path) {
    facts_.most_memory_mib = std::max(facts_.most_memory_mib, std::floor(host.object("memory").number("memorySize")));
    const std::string name(host.text("name"));
    if (!host.has("speedup")) {
      const HostSpeed core{name, host.object("cpu").number("coreSpeed")};
      keep_slower(facts_.slowest_plain_core, core);
      keep_faster(facts_.fastest_plain_core, core);
    }
    const HostPower power = build_host_power(host);
    const std::int32_t gpus = gpu_count_of(host);
    if (const double most_w = power.cpu.max_w + gpus * power.gpu.max_w; most_w > most_host_power_w) {
      findings_.refuse(host.json(), path,
                       fmt("has a maxPower of {:.15g} W with all its GPUs; a host may have 1 GW", most_w));
    }
    if (gpus > 0) {
      const Fields gpu = host.object("gpu");
      keep_slower(facts_.weakest_gpu, HostSpeed{name, gpu.number("coreCount") * gpu.number("coreSpeed")});
    }
    facts_.has_gpu_power_cap |= gpus > 0 && host.has("gpuPowerCap");
    const double idle_w = power.cpu.idle_w + gpus * power.gpu.idle_w;
    idle_w_ += host.number("count") * idle_w;
    inspect_power_model(host, "cpuPowerModel", power.cpu, path);
    if (gpus > 0) inspect_power_model(host, "gpuPowerModel", power.gpu, path);
    inspect_embodied(host, path, findings_);
    if (!host.has("powerSaving")) return;
    facts_.has_power_saving = true;
    if (power.off_w >= idle_w && findings_.is_first("offPower", host.json())) {
      findings_.warn(host.object("powerSaving")["offPower"], path.member("powerSaving.offPower"),
                     fmt("is {:.15g} W, not below the host's idle power of {:.15g} W, so switching off saves nothing",
                         power.off_w, idle_w));
    }
  }

  void inspect_power_model(const Fields& host, std::string_view key, const PowerModel& built,
                           const KeyPath& host_path) {
    const Fields model = host.object(key);
    const KeyPath path = host_path.member(key);
    if (!host.is_given(key)) {
      ++default_power_.try_emplace(key, host.json(), host_path.text(), built).first->second.entries;
    }
    if (lowest_power_w(built) < 0) {
      findings_.refuse(model.json(), path,
                       fmt("falls to {:.4g} W at a light load; raise its calibrationFactor of {:.15g}",
                           lowest_power_w(built), built.parameter));
    }
    facts_.curves_in_use.insert(built.curve);
    if (built.curve == PowerCurve::constant && !model.is_given("power")) inspect_default_constant(model, path);
  }

  // OpenDC2 wants `idlePower` and `maxPower` in a constant model too, and ignores them. If they state one power, that
  // is as likely to be meant as the default.
  void inspect_default_constant(const Fields& model, const KeyPath& path) {
    const double default_w = model.number("power");
    std::set<double> stated_w;
    for (const std::string_view name : {"idlePower", "maxPower"}) {
      if (model.has(name)) stated_w.insert(model.number(name));
    }
    if (model["maxPower"].number() == default_w) return;
    if (stated_w.size() == 1) {
      if (!findings_.is_first("constant with one power", model.json())) return;
      findings_.refuse(model.json(), path,
                       fmt(R"(is constant but lacks the key power, so it would draw the default of {:.15g} W; for )"
                           R"({:.15g} W, add "power": {:.15g})",
                           default_w, *stated_w.begin(), *stated_w.begin()));
    } else if (findings_.is_first("constant", model.json())) {
      findings_.warn(model.json(), path,
                     fmt("is constant but lacks the key power, so it draws the default of {:.15g} W, whatever "
                         "idlePower and maxPower say",
                         default_w));
    }
  }

  Findings& findings_;
  HostFacts facts_;
  double idle_w_ = 0;
  DefaultPowers default_power_;
};

class TopologyInspector {
 public:
  TopologyInspector(const TraceCatalog& traces, bool has_spare_carbon, std::vector<std::string_view>& partitions,
                    ListMemo<InspectedHosts>& inspected, Findings& findings)
      : traces_(traces),
        has_spare_carbon_(has_spare_carbon),
        partitions_(partitions),
        inspected_(inspected),
        findings_(findings) {}

  TopologyFacts inspect(const Fields& topology, const KeyPath& path) {
    facts_.has_datacenters = topology.has("datacenters");
    for_each_entry(topology, "clusters", path, [&](const Fields& cluster, const KeyPath& where) {
      if (inspect_cluster(cluster, where)) inspect_site(cluster, where);
    });
    for_each_entry(topology, "datacenters", path, [&](const Fields& datacenter, const KeyPath& where) {
      for_each_entry(datacenter, "clusters", where,
                     [&](const Fields& cluster, const KeyPath& at) { inspect_cluster(cluster, at); });
      inspect_site(datacenter, where);
    });
    const Json& whole = topology.json();
    if (facts_.hosts == 0) findings_.refuse(whole, path, "has no host; it needs one whose count is at least 1");
    if (facts_.hosts > most_topology_hosts) {
      findings_.refuse(whole, path,
                       fmt("has {:.0f} hosts, with every count multiplied out; it may have 10,000,000", facts_.hosts));
    } else if (clusters_ > most_topology_clusters) {
      findings_.refuse(whole, path,
                       fmt("has {:.0f} clusters, with every count multiplied out; it may have 1,000,000", clusters_));
    }
    if (has_priced_site_ && unpriced_site_ && findings_.is_first("unpriced", whole)) {
      findings_.warn(
          unpriced_site_->json(), {.key = in_quotes(unpriced_site_->text("name"))},
          "has no price, though others have one, so the cost of energy is null; set pricePerKwh or priceTracePath");
    }
    if (facts_.traced_signals.contains(Signal::carbon) && carbonless_site_ && findings_.is_first("carbonless", whole)) {
      findings_.warn(carbonless_site_->json(), {.key = in_quotes(carbonless_site_->text("name"))},
                     "has no carbon trace, though others have one, so the operational and total carbon are null; set "
                     "carbonTracePath");
    }
    warn_of_default_power();
    return facts_;
  }

 private:
  // Returns false if the cluster's count is 0.
  bool inspect_cluster(const Fields& cluster, const KeyPath& path) {
    const double copies = cluster.number("count");
    if (copies == 0) return false;
    clusters_ += copies;
    partitions_.push_back(cluster.text("name"));
    std::shared_ptr<const InspectedHosts> hosts = inspected_.find(cluster["hosts"]);
    if (!hosts || hosts->path != path.text()) {
      const std::size_t refusals = findings_.refusal_count();
      hosts = std::make_shared<const InspectedHosts>(HostInspector(findings_).inspect(cluster, path));
      if (findings_.refusal_count() == refusals) inspected_.keep(cluster["hosts"], hosts);
    }
    facts_.add(hosts->facts, copies);
    // A cluster outside a datacenter is a site in each of its copies.
    site_idle_w_ += (facts_.has_datacenters ? copies : 1) * hosts->idle_w;
    for (const auto& [key, lacking] : hosts->default_power) {
      const auto [all, is_new] = default_power_.try_emplace(key, lacking);
      if (!is_new) all->second.entries += lacking.entries;
    }
    return true;
  }

  void warn_of_default_power() {
    for (const auto& [key, hosts] : default_power_) {
      if (!findings_.is_first(key, hosts.first)) continue;
      findings_.warn(hosts.first, {.key = hosts.path},
                     fmt("has no {}, so its energy rests on a made-up {:.15g} to {:.15g} W{}", key, hosts.model.idle_w,
                         hosts.model.max_w, hosts.entries > 1 ? fmt(" ({} entries of hosts)", hosts.entries) : ""));
    }
  }

  void inspect_site_without_plant(const Fields& site, const KeyPath& path) {
    const Fields source = site.object("powerSource");
    for (const std::string_view key : {"exportLimit", "exportPricePerKwh"}) {
      if (!source.is_given(key) || !findings_.is_first(key, source[key])) continue;
      findings_.warn(source[key], path.member("powerSource").member(key),
                     "has no effect, since the site has no plant; list one under generation");
    }
    if (!site.has("battery")) return;
    const Fields policy = site.object("battery").object("batteryPolicy");
    if (policy.choice<BatteryRule>("type") == BatteryRule::self_consumption &&
        findings_.is_first("selfConsumption", policy.json())) {
      findings_.warn(policy["type"], path.member("battery.batteryPolicy.type"),
                     "is selfConsumption, which never charges, since the site has no plant; list one under generation "
                     "in the powerSource");
    }
  }

  void inspect_site(const Fields& site, const KeyPath& path) {
    const Fields source = site.object("powerSource");
    const auto has_trace = [&](Signal signal) {
      return source.has(site_trace_of(signal).key) || (signal == Signal::carbon && has_spare_carbon_);
    };
    for (const SiteTrace& trace : site_traces) {
      if (has_trace(trace.signal)) facts_.traced_signals.insert(trace.signal);
    }
    if (!has_trace(Signal::carbon) && !carbonless_site_) carbonless_site_ = site;
    const bool has_plant = !source["generation"].items().empty();
    if (has_trace(Signal::price) || source.has("pricePerKwh")) {
      has_priced_site_ = true;
    } else if (has_plant && source.number("exportPricePerKwh") != 0) {
      if (findings_.is_first("unpriced imports", source["exportPricePerKwh"])) {
        findings_.warn(source["exportPricePerKwh"], path.member("powerSource.exportPricePerKwh"),
                       "is the site's only price, so the cost of energy is unknown; for what the site takes from the "
                       "grid, set pricePerKwh, which may be 0, or priceTracePath");
      }
    } else if (!unpriced_site_) {
      unpriced_site_ = site;
    }
    const double idle_w = std::exchange(site_idle_w_, 0);
    if (const PowerBudget budget = build_power_budget(source, traces_); budget.is_set()) {
      facts_.has_budget = true;
      check_power_budget(source, path.member("powerSource"), budget, idle_w, findings_);
    }
    if (!has_plant) inspect_site_without_plant(site, path);
    for_each_entry(source, "generation", path.member("powerSource"), [&](const Fields& plant, const KeyPath& where) {
      check_season_of_plant(plant, where, traces_, findings_);
    });
    if (!site.has("battery")) return;
    inspect_embodied(site.object("battery"), path.member("battery"), findings_);
    const Fields policy = site.object("battery").object("batteryPolicy");
    if (policy.text("type") == "double" && policy.number("lowerThreshold") > policy.number("upperThreshold") &&
        findings_.is_first("thresholds", policy.json())) {
      findings_.warn(policy["lowerThreshold"], path.member("battery.batteryPolicy.lowerThreshold"),
                     fmt("is {:.15g}, above upperThreshold, which is {:.15g}; the two may be swapped",
                         policy.number("lowerThreshold"), policy.number("upperThreshold")));
    }
    const auto signal = policy.choice<Signal>("signal");
    const bool follows_trace = BatteryPolicy{.rule = policy.choice<BatteryRule>("type")}.follows_trace();
    if (!follows_trace || has_trace(signal) || !findings_.is_first(site_trace_of(signal).key, site.json())) return;
    findings_.warn(site["battery"], path.member("battery"),
                   signal == Signal::price ? "has the signal price but no price trace to follow; set priceTracePath"
                                           : "has no carbon trace to follow; set carbonTracePath in the powerSource");
  }

  const TraceCatalog& traces_;
  bool has_spare_carbon_;
  std::vector<std::string_view>& partitions_;
  ListMemo<InspectedHosts>& inspected_;
  Findings& findings_;
  TopologyFacts facts_;
  double clusters_ = 0;
  double site_idle_w_ = 0;  // Of the hosts since the last site.
  bool has_priced_site_ = false;
  std::optional<Fields> unpriced_site_;
  std::optional<Fields> carbonless_site_;
  DefaultPowers default_power_;
};

}  // namespace

void HostFacts::add(const HostFacts& more, double copies) {
  hosts += copies * more.hosts;
  most_memory_mib = std::max(most_memory_mib, more.most_memory_mib);
  keep_slower(slowest_plain_core, more.slowest_plain_core);
  keep_faster(fastest_plain_core, more.fastest_plain_core);
  keep_slower(weakest_gpu, more.weakest_gpu);
  has_power_saving |= more.has_power_saving;
  has_gpu_power_cap |= more.has_gpu_power_cap;
  curves_in_use.insert(more.curves_in_use.begin(), more.curves_in_use.end());
}

std::optional<TopologyFacts> inspect_topology(const Json& settings, const KeyPath& path, const TraceCatalog& traces,
                                              bool has_spare_carbon, std::vector<std::string_view>& partitions,
                                              ListMemo<InspectedHosts>& inspected, Findings& findings) {
  const std::size_t refusals = findings.refusal_count();
  TopologyFacts facts = TopologyInspector(traces, has_spare_carbon, partitions, inspected, findings)
                            .inspect({settings, topology_schema()}, path);
  return findings.refusal_count() == refusals ? std::optional(std::move(facts)) : std::nullopt;
}

}  // namespace rackcast
