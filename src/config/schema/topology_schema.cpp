#include "base/text.hpp"
#include "config/schema/schema.hpp"
#include "model/topology.hpp"

namespace rackcast {
namespace {

constexpr Bounds host_power_bounds{0, most_host_power_w};
constexpr Bounds site_power_bounds{0, 1e12};
constexpr Bounds core_speed_bounds{1e-6, 1e12};
constexpr double most_cpu_cores = 1e6;

Key text_key(std::string_view name) { return key_of(name, ValueKind::text); }

Json prepare_power_model(const Json& written, bool is_opendc3) {
  const auto lacks = [&](std::string_view name) { return !written.find(name) || written.find(name)->is_null(); };
  return is_opendc3 && lacks("type") && lacks("modelType") ? written.with("type", Json::of_text("linear")) : written;
}

void check_power_model(const Fields& model, const KeyPath& path, Findings& findings) {
  const CurveDefinition& curve = definition_of(model.choice<PowerCurve>("modelType"));
  const auto require = [&](std::string_view name) {
    if (!model.has(name))
      findings.refuse(model.json(), path, fmt("lacks the key {}, which {} needs", name, curve.name));
  };
  if (curve.curve != PowerCurve::constant) {
    require("idlePower");
    require("maxPower");
  }
  if (curve.parameter) require(curve.parameter->key);
  if (model.has("idlePower") && model.has("maxPower") && model.number("idlePower") > model.number("maxPower")) {
    findings.refuse_value(model["idlePower"], path.member("idlePower"),
                          fmt("at most maxPower, which is {:.15g} W", model.number("maxPower")));
  }
}

std::vector<Key> power_model_keys() {
  using enum ValueKind;
  std::vector<Key> keys{choice_key("modelType", {}).in_opendc3("type").required(),
                        key_of("idlePower", power, host_power_bounds), key_of("maxPower", power, host_power_bounds),
                        key_of("power", power, host_power_bounds).or_else(400)};
  for (const CurveDefinition& curve : power_curves) {
    keys.front().choices.emplace_back(curve.name, curve.curve);
    if (!curve.parameter) continue;
    const CurveParameter& parameter = *curve.parameter;
    keys.push_back(key_of(parameter.key, number, parameter.bound == ParameterBound::positive ? above_zero : Bounds{0}));
    if (parameter.fallback) keys.back().fallback = Json::of_real(*parameter.fallback);
    if (curve.curve == PowerCurve::asymptotic) keys.push_back(flag_key("dvfs", true));
  }
  return keys;
}

Key power_model_key(std::string_view name) {
  return object_key(name, power_model_schema())
      .or_else(Json::of_object({{"modelType", Json::of_text("linear")},
                                {"idlePower", Json::of_real(200)},
                                {"maxPower", Json::of_real(400)}}));
}

Key distribution_key(std::string_view name) {
  static const ObjectSchema schema{
      {choice_key("type", {{"MAX_MIN_FAIRNESS", Distribution::max_min_fairness},
                           {"EQUAL_SHARE", Distribution::equal_share},
                           {"FIXED_SHARE", Distribution::fixed_share},
                           {"FIRST_FIT", Distribution::first_fit},
                           {"BEST_EFFORT", Distribution::best_effort}})
           .required(),
       key_of("shareRatio", ValueKind::number, above_zero).or_else(1).only_for("FIXED_SHARE"),
       key_of("updateIntervalLength", ValueKind::duration, {1, longest_setting_ms})
           .or_else(1000)
           .in_opendc3("updateIntervalMs updateInterval")
           .only_for("BEST_EFFORT")}};
  return object_key(name, schema).or_else(object_of_type("MAX_MIN_FAIRNESS"));
}

void check_cpu(const Fields& cpu, const KeyPath& path, Findings& findings) {
  const std::int64_t cores = cpu.integer("count") * cpu.integer("coreCount");
  if (static_cast<double>(cores) <= most_cpu_cores) return;
  findings.refuse(cpu.json(), path,
                  fmt("has {} cores (count times coreCount); a host may have 1,000,000", with_thousands(cores)));
}

const ObjectSchema& cpu_schema() {
  using enum ValueKind;
  static const ObjectSchema schema{
      .keys = {key_of("coreCount", integer, {1, most_cpu_cores}).required(),
               key_of("coreSpeed", core_speed, core_speed_bounds).required(),
               key_of("count", integer, {1, most_cpu_cores}).or_else(1), text_key("vendor"), text_key("modelName"),
               text_key("arch").in_opendc3("architecture")},
      .check = check_cpu};
  return schema;
}

const ObjectSchema& memory_schema() {
  using enum ValueKind;
  static const ObjectSchema schema{{key_of("memorySize", size, {1, largest_setting}).in_opendc3("size").required(),
                                    key_of("memorySpeed", frequency).in_opendc3("speed"), text_key("vendor"),
                                    text_key("modelName"), text_key("arch").in_opendc3("architecture")}};
  return schema;
}

Json prepare_overhead(const Json& written, bool /*is_opendc3*/) {
  const Json* share = written.find("percentageOverhead");
  return share != nullptr && share->number() == -1 ? written.without("percentageOverhead") : written;
}

const ObjectSchema& gpu_schema() {
  using enum ValueKind;
  static const ObjectSchema overhead{
      .keys = {choice_key(
                   "type",
                   {{"NONE", Overhead::none}, {"CONSTANT", Overhead::constant}, {"SHARE_BASED", Overhead::share_based}})
                   .required(),
               key_of("percentageOverhead", number, zero_to_one).or_else(0.05).only_for("CONSTANT")},
      .prepare = prepare_overhead};
  static const ObjectSchema schema{
      {key_of("coreCount", integer, {1, INT32_MAX}).required(),
       key_of("coreSpeed", core_speed, core_speed_bounds).required(), key_of("count", integer, {0, 1024}).or_else(1),
       object_key("virtualizationOverHeadModel", overhead)
           .in_opendc3("virtualizationOverhead")
           .or_else(object_of_type("NONE")),
       key_of("memorySize", size).in_opendc3("memory"), key_of("memoryBandwidth", rate), text_key("vendor"),
       text_key("modelName"), text_key("architecture").formerly("arch")}};
  return schema;
}

// Joins the CPUs of the older list `cpus` into one.
Json finish_host(const Json& host, const KeyPath& path, Findings& findings) {
  const Json* cpus = host.find("cpus");
  if (cpus == nullptr) return host;
  Json rest = host.without("cpus");
  if (host.find("cpu") != nullptr || (cpus->is_list() && cpus->items().empty())) return rest;
  if (is_refused(*cpus)) return rest.with("cpu", *cpus);
  std::int64_t cores = 0;
  for (const Json& item : cpus->items()) {
    const Fields cpu(item, cpu_schema());
    // The one that is incomplete or wrong is reported as the host's `cpu`.
    if (!cpu["coreCount"].integer() || !cpu["count"].integer() || !cpu["coreSpeed"].number()) {
      return rest.with("cpu", item);
    }
    if (cpu["coreSpeed"].number() != cpus->items().front().find("coreSpeed")->number()) {
      return rest.with("cpu", findings.refuse(item, path.member("cpus"), "differ in coreSpeed; a host has one speed"));
    }
    cores = std::min(cores + cpu.integer("count") * cpu.integer("coreCount"), std::int64_t{1} << 50);
  }
  return rest.with("cpu", cpus->items().front().without("count").with("coreCount", Json::of_integer(cores)));
}

void check_lifetime(const Fields& owner, const KeyPath& path, Findings& findings) {
  const double years = owner.number("expectedLifetime");
  if (years > 0 && years < 1e-9) {
    findings.refuse_value(owner["expectedLifetime"], path.member("expectedLifetime"), "0, or at least 1e-9 years");
  }
  if (years == 0 && owner["purchasePrice"].number() > 0) {
    if (owner.is_given("expectedLifetime")) {
      findings.refuse_value(owner["expectedLifetime"], path.member("expectedLifetime"),
                            "above 0, since the purchasePrice is spread over it");
    } else {
      findings.refuse(owner.json(), path, "lacks the key expectedLifetime, over which its purchasePrice is spread");
    }
  }
}

const ObjectSchema& gpu_power_cap_schema() {
  using enum ValueKind;
  static const ObjectSchema point{{key_of("limit", power, host_power_bounds).required(),
                                   key_of("speed", number, {0, largest_setting, true}).required(),
                                   key_of("power", power, host_power_bounds)}};
  static const ObjectSchema schema{
      {key_of("limit", power, host_power_bounds).required(), object_key("curve", point).list().required()}};
  return schema;
}

const ObjectSchema& host_schema() {
  using enum ValueKind;
  constexpr Bounds seconds{0, longest_setting_ms / 1000};
  static const ObjectSchema saving{{key_of("idleSeconds", integer, seconds).in_unit("s").required(),
                                    key_of("bootSeconds", integer, seconds).in_unit("s").required(),
                                    key_of("bootPower", power, host_power_bounds).required(),
                                    key_of("offPower", power, host_power_bounds).required()}};
  static const ObjectSchema schema{
      .keys = {text_key("name").or_else("Host"), key_of("count", integer, {0}).or_else(1),
               object_key("cpu", cpu_schema()).formerly("cpuModel").required(),
               object_key("cpus", cpu_schema()).list().spelling(), object_key("memory", memory_schema()).required(),
               object_key("gpu", gpu_schema()), power_model_key("cpuPowerModel").formerly("CpuPowerModel powerModel"),
               power_model_key("gpuPowerModel"),
               distribution_key("cpuDistributionPolicy").in_opendc3("cpuDistribution"),
               distribution_key("gpuDistributionPolicy").in_opendc3("gpuDistribution"),
               object_key("powerSaving", saving), key_of("speedup", number, {1e-6, 1e6}),
               object_key("gpuPowerCap", gpu_power_cap_schema()), key_of("features", text).list(),
               key_of("weight", integer, from_zero).or_else(1),
               key_of("embodiedCarbon", number, from_zero).in_unit("kg CO₂").or_else(1000),
               key_of("expectedLifetime", number, from_zero).in_unit("years").or_else(5),
               key_of("purchasePrice", number, from_zero), key_of("yearlyCost", number, from_zero)},
      .finish = finish_host,
      .check = check_lifetime};
  return schema;
}

const ObjectSchema& plant_schema() {
  using enum ValueKind;
  static const ObjectSchema schema{
      .keys = {text_key("name").or_else("Plant"), key_of("tracePath", plant_trace).required(),
               key_of("peakPower", power, site_power_bounds).required(), key_of("startTime", date),
               key_of("carbonIntensity", number, from_zero).in_unit("g CO₂/kWh").or_else(0.0),
               key_of("expectedLifetime", number, from_zero).in_unit("years").or_else(0.0),
               key_of("purchasePrice", number, from_zero), key_of("yearlyCost", number, from_zero)},
      .check = check_lifetime};
  return schema;
}

void check_power_source(const Fields& source, const KeyPath& path, Findings& findings) {
  constexpr std::size_t most_plants = 100;
  const std::size_t plants = source["generation"].items().size();
  if (plants <= most_plants) return;
  findings.refuse(source["generation"], path.member("generation"),
                  fmt("has {}; a site may have {}", count_of(plants, "plant"), most_plants));
}

Key power_source_key() {
  using enum ValueKind;
  constexpr Bounds any_price{-largest_setting, largest_setting};
  static const ObjectSchema schema{
      .keys = {text_key("name").or_else("PowerSource"), key_of("maxPower", power, {0}).formerly("totalPower"),
               key_of("carbonTracePath", carbon_trace).in_opendc3("carbon"),
               key_of("pue", number, {1, 1000}).or_else(1), key_of("pricePerKwh", number, any_price),
               key_of("priceTracePath", price_trace), key_of("powerBudget", power, from_zero),
               key_of("powerBudgetTracePath", budget_trace),
               object_key("generation", plant_schema()).list().or_else(Json::of_list({})),
               key_of("exportLimit", power, site_power_bounds),
               key_of("exportPricePerKwh", number, any_price).or_else(0.0), key_of("vendor", ignored),
               key_of("modelName", ignored), key_of("arch", ignored)},
      .check = check_power_source};
  return object_key("powerSource", schema).or_else(Json::of_object({}));
}

void check_battery(const Fields& battery, const KeyPath& path, Findings& findings) {
  check_lifetime(battery, path, findings);
  if (battery.number("initialCharge") > battery.number("capacity")) {
    findings.refuse_value(battery["initialCharge"], path.member("initialCharge"),
                          fmt("at most the capacity, which is {:.15g} kWh", battery.number("capacity")));
  }
}

ObjectSchema battery_schema(ValueKind energy_kind) {
  using enum ValueKind;
  constexpr Bounds level{-largest_setting, largest_setting};
  static const ObjectSchema policy{
      {choice_key("type", {{"single", BatteryRule::single},
                           {"double", BatteryRule::double_threshold},
                           {"runningMean", BatteryRule::running_mean},
                           {"runningMeanPlus", BatteryRule::running_mean_plus},
                           {"selfConsumption", BatteryRule::self_consumption},
                           {"peakShaving", BatteryRule::peak_shaving}})
           .required(),
       signal_key().only_for("single double runningMean runningMeanPlus"),
       key_of("carbonThreshold", number, level).required().only_for("single"),
       key_of("lowerThreshold", number, level).required().only_for("double"),
       key_of("upperThreshold", number, level).required().only_for("double"),
       key_of("startingThreshold", number, level).required().only_for("runningMean runningMeanPlus"),
       key_of("windowSize", integer, from_one).required().only_for("runningMean runningMeanPlus"),
       key_of("threshold", power, site_power_bounds).required().only_for("peakShaving")}};
  return {.keys = {text_key("name").or_else("Battery"), key_of("capacity", energy_kind, from_zero).required(),
                   key_of("chargingSpeed", power, site_power_bounds).required(),
                   key_of("dischargingSpeed", power, site_power_bounds),
                   key_of("efficiency", number, {0, 1, true}).or_else(1),
                   key_of("initialCharge", energy_kind, from_zero).or_else(0.0),
                   object_key("batteryPolicy", policy).in_opendc3("policy").required(),
                   key_of("embodiedCarbon", number, from_zero).in_unit("kg CO₂").or_else(0.0),
                   key_of("expectedLifetime", number, from_zero).in_unit("years").or_else(0.0),
                   key_of("purchasePrice", number, from_zero), key_of("yearlyCost", number, from_zero)},
          .check = check_battery};
}

const ObjectSchema& cluster_schema() {
  static const ObjectSchema battery = battery_schema(ValueKind::energy);
  static const ObjectSchema schema{{text_key("name").or_else("Cluster"),
                                    key_of("count", ValueKind::integer, {0}).or_else(1),
                                    object_key("hosts", host_schema()).list().required(), power_source_key(),
                                    object_key("battery", battery), key_of("location", ValueKind::ignored)}};
  return schema;
}

void check_datacenter(const Fields& datacenter, const KeyPath& path, Findings& findings) {
  for_each_entry(datacenter, "clusters", path, [&](const Fields& cluster, const KeyPath& where) {
    for (const std::string_view name : {"powerSource", "battery"}) {
      if (!cluster.is_given(name)) continue;
      findings.refuse(cluster.json(), where,
                      fmt("has its own {}; move it to the datacenter, whose clusters share one", name));
    }
  });
}

const ObjectSchema& datacenter_schema() {
  static const ObjectSchema battery = battery_schema(ValueKind::datacenter_energy);
  static const ObjectSchema schema{
      .keys = {text_key("name").or_else("DC"), object_key("clusters", cluster_schema()).list().required(),
               power_source_key(), object_key("battery", battery)},
      .check = check_datacenter};
  return schema;
}

void check_topology(const Fields& topology, const KeyPath& path, Findings& findings) {
  if (topology.has("clusters") != topology.has("datacenters")) return;
  findings.refuse(topology.json(), path,
                  topology.has("clusters") ? "has both clusters and datacenters; it may have only one of the two"
                                           : "lacks the key clusters (or datacenters, or pathToFile to name a file)");
}

}  // namespace

const ObjectSchema& power_model_schema() {
  static const ObjectSchema schema{
      .keys = power_model_keys(), .prepare = prepare_power_model, .check = check_power_model};
  return schema;
}

const ObjectSchema& topology_schema() {
  using enum ValueKind;
  static const ObjectSchema demand_charge{
      {key_of("perKw", number, from_zero).required(), key_of("days", integer, {1, 365'250}).or_else(30)}};
  static const ObjectSchema schema{
      .keys = {text_key("pathToFile").or_else(""), object_key("clusters", cluster_schema()).list(),
               object_key("datacenters", datacenter_schema()).list(), object_key("demandCharge", demand_charge),
               key_of("schemaVersion", ignored), key_of("name", label)},
      .check = check_topology};
  return schema;
}

}  // namespace rackcast
