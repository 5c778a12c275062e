#include <algorithm>
#include <cmath>
#include <utility>

#include "base/units.hpp"
#include "config/build/build_model.hpp"
#include "config/build/gpu_power_cap.hpp"
#include "config/build/unique_names.hpp"
#include "io/text/typed_time.hpp"

namespace rackcast {
namespace {

PowerModel build_power_model(const Fields& fields) {
  PowerModel model{.curve = fields.choice<PowerCurve>("modelType")};
  if (model.curve == PowerCurve::constant) {
    model.idle_w = model.max_w = fields.number("power");
    return model;
  }
  model.idle_w = fields.number("idlePower");
  model.max_w = fields.number("maxPower");
  if (const std::optional<CurveParameter>& parameter = definition_of(model.curve).parameter) {
    model.parameter = fields.number(parameter->key);
    if (parameter->fit_with_dvfs) model.dvfs = fields.flag("dvfs");
  }
  return model;
}

DevicePool build_pool(std::int32_t devices, std::int64_t cores, double speed_mhz, const Fields& sharing) {
  DevicePool pool{devices, cores, speed_mhz, sharing.choice<Distribution>("type")};
  if (pool.distribution == Distribution::fixed_share) pool.share_ratio = sharing.number("shareRatio");
  if (pool.distribution == Distribution::best_effort) pool.time_slice = sharing.millis("updateIntervalLength");
  return pool;
}

Hardware build_hardware(const Fields& host) {
  const Fields cpu = host.object("cpu");
  Hardware hardware{.cpu = build_pool(1, cpu.integer("count") * cpu.integer("coreCount"), cpu.number("coreSpeed"),
                                      host.object("cpuDistributionPolicy")),
                    .memory_mib = static_cast<std::int64_t>(std::floor(host.object("memory").number("memorySize")))};
  if (const std::int32_t gpus = gpu_count_of(host); gpus > 0) {
    const Fields gpu = host.object("gpu");
    const Fields overhead = gpu.object("virtualizationOverHeadModel");
    hardware.gpu =
        build_pool(gpus, gpu.integer("coreCount"), gpu.number("coreSpeed"), host.object("gpuDistributionPolicy"));
    hardware.gpu.overhead = overhead.choice<Overhead>("type");
    if (hardware.gpu.overhead == Overhead::constant)
      hardware.gpu.overhead_share = overhead.number("percentageOverhead");
    if (const std::optional<CappedGpu> capped = capped_gpu_of(host)) {
      hardware.gpu.core_speed_mhz *= capped->speed_share;
      hardware.gpu.has_power_cap = true;
    }
  }
  if (host.has("powerSaving")) {
    const Fields saving = host.object("powerSaving");
    hardware.sleep = {saving.integer("idleSeconds") * one_second, saving.integer("bootSeconds") * one_second};
  }
  hardware.speedup = host["speedup"].number();
  return hardware;
}

Embodied build_embodied(const Fields& owner) {
  return {owner.number("embodiedCarbon"), owner.number("expectedLifetime")};
}

bool has_price(const Fields& owner) { return owner.has("purchasePrice") || owner.has("yearlyCost"); }

Asset build_asset(const Fields& owner, std::int64_t count, std::optional<double> speedup) {
  return {.name = std::string(owner.text("name")),
          .count = count,
          .purchase_price = owner["purchasePrice"].number().value_or(0),
          .lifetime_years = owner.number("expectedLifetime"),
          .yearly_cost = owner["yearlyCost"].number().value_or(0),
          .speedup = speedup};
}

BatteryPolicy build_battery_policy(const Fields& fields) {
  BatteryPolicy policy{.rule = fields.choice<BatteryRule>("type"), .signal = fields.choice<Signal>("signal")};
  if (policy.rule == BatteryRule::single) {
    policy.threshold = fields.number("carbonThreshold");
  } else if (policy.rule == BatteryRule::double_threshold) {
    policy.lower_threshold = fields.number("lowerThreshold");
    policy.upper_threshold = fields.number("upperThreshold");
  } else if (policy.rule == BatteryRule::peak_shaving) {
    policy.peak_w = fields.number("threshold");
  } else if (policy.follows_trace()) {
    policy.threshold = fields.number("startingThreshold");
    policy.window_rows = fields.integer("windowSize");
  }
  return policy;
}

// Of an entry that stands for no host, only the name is used: a policy may still list it.
BuiltHosts::List build_host_list(const Fields& cluster) {
  BuiltHosts::List list;
  for (const Fields& host : cluster.objects("hosts")) {
    const auto count = cluster.integer("count") > 0 ? static_cast<std::uint32_t>(host.integer("count")) : 0;
    list.entries.push_back(
        {.name = std::string(host.text("name")), .features = host.texts("features"), .weight = host.integer("weight")});
    list.groups.push_back(count > 0 ? HostGroup{{0, count}, 0, build_hardware(host), build_host_power(host)}
                                    : HostGroup{});
    list.has_price |= has_price(host);
    if (count > 0) list.assets.push_back(build_asset(host, count, host["speedup"].number()));
    list.hosts += count;
  }
  return list;
}

// Makes `count` copies of each cluster and each host, in the order of the file.
class TopologyBuilder {
 public:
  TopologyBuilder(const TraceCatalog& traces, SharedSeries spare_carbon, BuiltHosts& built_hosts)
      : traces_(traces), spare_carbon_(std::move(spare_carbon)), built_hosts_(built_hosts) {}

  Topology build(const Fields& fields) && {
    for (const Fields& cluster : fields.objects("clusters")) add_clusters(cluster, true);
    for (const Fields& datacenter : fields.objects("datacenters")) {
      const std::uint32_t first = host_count();
      for (const Fields& cluster : datacenter.objects("clusters")) add_clusters(cluster, false);
      add_site(datacenter, datacenter_names_.take(datacenter.text("name")), first);
    }
    if (fields.has("demandCharge")) {
      const Fields charge = fields.object("demandCharge");
      topology_.demand_charge = {charge.number("perKw"), charge.integer("days")};
    }
    built_hosts_.multiply_out(clusters_, topology_);
    if (has_price_) list_assets();
    return std::move(topology_);
  }

 private:
  [[nodiscard]] std::uint32_t host_count() const {
    return topology_.clusters.empty() ? 0 : topology_.clusters.back().hosts.end();
  }

  void add_clusters(const Fields& cluster, bool is_own_site) {
    const std::int64_t copies = cluster.integer("count");
    const auto build_list = [&] { return build_host_list(cluster); };
    const auto list = copies > 0 ? built_hosts_.lists().get(cluster["hosts"], build_list)
                                 : std::make_shared<const BuiltHosts::List>(build_list());
    clusters_.push_back({list, copies, std::string(cluster.text("name"))});
    has_price_ |= list->has_price;
    for (std::int64_t copy = 0; copy < copies; ++copy) {
      const std::uint32_t first = host_count();
      topology_.clusters.push_back({cluster_names_.take(cluster.text("name")),
                                    std::string(cluster.text("name")),
                                    {first, list->hosts},
                                    static_cast<std::uint32_t>(topology_.sites.size())});
      if (is_own_site) add_site(cluster, topology_.clusters.back().name, first);
    }
  }

  // The item is a battery or a plant.
  void add_equipment(const Fields& item) {
    equipment_.push_back(build_asset(item, 1, std::nullopt));
    has_price_ |= has_price(item);
  }

  void add_plants(const Fields& source, Site& site) {
    for (const Fields& plant : source.objects("generation")) {
      site.plants.push_back(build_plant(plant, traces_));
      add_equipment(plant);
    }
    if (site.plants.empty()) return;
    site.export_limit_w = source["exportLimit"].number();
    // A cost that leaves out the unpriced energy from the grid must leave out what the exports earn too.
    if (site.tariff(Signal::price).is_known()) site.export_price_per_kwh = source.number("exportPricePerKwh");
  }

  void add_site(const Fields& owner, std::string name, std::uint32_t first_host) {
    const Fields source = owner.object("powerSource");
    Site site{.name = std::move(name),
              .source_name = source_names_.take(source.text("name")),
              .hosts = {first_host, host_count() - first_host},
              .max_power_w = source["maxPower"].number(),
              .pue = source.number("pue"),
              .carbon = spare_carbon_,
              .flat_price_per_kwh = source["pricePerKwh"].number()};
    for (const SiteTrace& trace : site_traces) {
      if (source.has(trace.key)) site.*trace.series = traces_[source[trace.key]].series;
    }
    site.budget = build_power_budget(source, traces_);
    add_plants(source, site);
    if (owner.has("battery")) {
      const Fields battery = owner.object("battery");
      site.battery = {.name = battery_names_.take(battery.text("name")),
                      .capacity_j = battery.number("capacity") * joules_per_kwh,
                      .initial_charge_j = battery.number("initialCharge") * joules_per_kwh,
                      .charging_w = battery.number("chargingSpeed"),
                      .policy = build_battery_policy(battery.object("batteryPolicy")),
                      .embodied = build_embodied(battery),
                      .discharging_w = battery["dischargingSpeed"].number(),
                      .efficiency = battery.number("efficiency")};
      add_equipment(battery);
    }
    topology_.sites.push_back(std::move(site));
  }

  void list_assets() {
    std::vector<Asset>& assets = topology_.assets;
    // Equal items that follow one another, such as the batteries of a cluster's copies, make one asset.
    const auto add = [&](Asset asset, std::int64_t copies) {
      const std::int64_t count = copies * std::exchange(asset.count, assets.empty() ? 0 : assets.back().count);
      if (assets.empty() || assets.back() != asset) assets.emplace_back(std::move(asset)).count = 0;
      assets.back().count += count;
    };
    for (const BuiltHosts::Clusters& clusters : clusters_) {
      for (const Asset& hosts : clusters.list->assets) add(hosts, clusters.copies);
    }
    for (const Asset& item : equipment_) add(item, 1);
  }

  const TraceCatalog& traces_;
  SharedSeries spare_carbon_;
  BuiltHosts& built_hosts_;
  Topology topology_;
  std::vector<BuiltHosts::Clusters> clusters_;
  std::vector<Asset> equipment_;
  // A price counts even where a sweep has left none of its hosts, so that every run of the sweep has its cost.
  bool has_price_ = false;
  UniqueNames cluster_names_;
  UniqueNames datacenter_names_;
  UniqueNames source_names_;
  UniqueNames battery_names_;
};

}  // namespace

Plant build_plant(const Fields& fields, const TraceCatalog& traces) {
  Plant plant{.trace = traces[fields["tracePath"]].series,
              .peak_w = fields.number("peakPower"),
              .carbon_g_per_kwh = fields.number("carbonIntensity")};
  if (fields.has("startTime")) {
    plant.trace_delay = parse_unambiguous_time(fields.text("startTime")).value() - plant.trace->times.front();
  }
  return plant;
}

std::int32_t gpu_count_of(const Fields& host) {
  return host.has("gpu") ? static_cast<std::int32_t>(host.object("gpu").integer("count")) : 0;
}

PowerBudget build_power_budget(const Fields& source, const TraceCatalog& traces) {
  return {source["powerBudget"].number(),
          source.has("powerBudgetTracePath") ? traces[source["powerBudgetTracePath"]].series : nullptr};
}

HostPower build_host_power(const Fields& host) {
  HostPower power{.cpu = build_power_model(host.object("cpuPowerModel")), .embodied = build_embodied(host)};
  if (gpu_count_of(host) > 0) {
    power.gpu = build_power_model(host.object("gpuPowerModel"));
    if (const auto capped = capped_gpu_of(host)) power.gpu.max_w = std::min(power.gpu.max_w, capped->max_w);
  }
  if (host.has("powerSaving")) {
    power.boot_w = host.object("powerSaving").number("bootPower");
    power.off_w = host.object("powerSaving").number("offPower");
  }
  return power;
}

Topology build_topology(const Json& settings, const TraceCatalog& traces, const SharedSeries& spare_carbon,
                        BuiltHosts& built_hosts) {
  return TopologyBuilder(traces, spare_carbon, built_hosts).build({settings, topology_schema()});
}

}  // namespace rackcast
