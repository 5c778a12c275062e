#include "climate/metrics/platform.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace rackcast {
namespace {

// One component of a job. A 0 is not set.
std::optional<std::int64_t> cores_of_component(std::int64_t processors, std::int64_t nodes, std::int64_t tasks,
                                               std::int64_t node_size) {
  const auto whole_nodes = [&](std::int64_t count) {
    return node_size > 0 ? std::optional(count * node_size) : std::nullopt;
  };
  if (nodes > 1) return whole_nodes(nodes);
  if (nodes == 1) return processors;
  if (tasks > 0 && processors != tasks) return whole_nodes((processors + tasks - 1) / tasks);
  if (node_size > 0 && processors > node_size) return whole_nodes((processors + node_size - 1) / node_size);
  return processors;
}

constexpr std::string_view cf_rule =
    "it must be grams of CO2 per MWh, 0 or at least 2,000; multiply a figure per kWh by 1,000";
constexpr std::string_view pue_rule =
    "it must be at least 1, since a facility uses at least the energy of its computers";

// No grid emits as little as 2 g per kWh, and none as much as 2,000, so a number below 2,000 is in the wrong unit.
bool is_implausible_cf(std::optional<double> g_per_mwh) { return g_per_mwh && *g_per_mwh != 0 && *g_per_mwh < 2000; }

struct ComponentCounts {
  std::vector<std::int64_t> values;
  std::string name;  // The option or the key.
  Place place;

  // A single value applies to every component.
  [[nodiscard]] std::int64_t of(std::size_t component) const {
    return values.empty() ? 0 : values[values.size() == 1 ? 0 : component];
  }
};

ComponentCounts component_counts(const std::optional<Configuration>& configuration, std::string_view section,
                                 std::string_view key, const std::vector<std::int64_t>& given,
                                 std::string_view option) {
  if (!given.empty() || !configuration) return {given, std::string(option)};
  const Setting setting = configuration->counted_resource(section, key);
  return {setting.counts(), setting.path(), setting.place()};
}

constexpr std::int64_t most_cores_of_job = std::int64_t{1} << 53U;

struct JobComponents {
  ComponentCounts processors;
  ComponentCounts nodes;
  ComponentCounts tasks;
  ComponentCounts node_size;
  std::size_t count = 1;
};

JobComponents components_of(const std::optional<Configuration>& configuration, std::string_view section,
                            const ResourceRequest& given) {
  const std::array all{component_counts(configuration, section, "PROCESSORS", given.processors, "--processors"),
                       component_counts(configuration, section, "NODES", given.nodes, "--nodes"),
                       component_counts(configuration, section, "TASKS", given.tasks, "--tasks"),
                       component_counts(configuration, section, "PROCESSORS_PER_NODE", given.processors_per_node,
                                        "--processors-per-node")};
  const ComponentCounts& longest =
      *std::ranges::max_element(all, {}, [](const ComponentCounts& counts) { return counts.values.size(); });
  for (const ComponentCounts& counts : all) {
    if (counts.values.size() <= 1 || counts.values.size() == longest.values.size()) continue;
    throw InputError(counts.place, fmt("{} has {} components and {} has {}; give one value, or one for each component",
                                       counts.name, counts.values.size(), longest.name, longest.values.size()));
  }
  return {all[0], all[1], all[2], all[3], std::max<std::size_t>(longest.values.size(), 1)};
}

}  // namespace

Parallelization estimate_parallelization(const std::optional<Configuration>& configuration, std::string_view section,
                                         const ResourceRequest& given) {
  const auto [processors, nodes, tasks, node_size, count] = components_of(configuration, section, given);
  Parallelization estimate{.cores = 0};
  for (std::size_t part = 0; part < count; ++part) {
    const std::int64_t ranks = std::max<std::int64_t>(processors.of(part), 1);
    const auto cores = cores_of_component(ranks, nodes.of(part), tasks.of(part), node_size.of(part));
    estimate.processors += ranks;
    estimate.cores = cores && estimate.cores ? std::optional(*estimate.cores + *cores) : std::nullopt;
    if (estimate.cores > most_cores_of_job) {
      throw InputError(node_size.place, fmt("{} is {}, which gives {} more than {} cores", node_size.name,
                                            node_size.of(part), to_upper(section), most_cores_of_job));
    }
  }
  if (!estimate.cores) {
    estimate.error =
        fmt("MISSING PROCESSORS_PER_NODE: {} sets NODES or TASKS, so its cores depend on the size of a node; give "
            "--processors-per-node, or set PROCESSORS_PER_NODE for its platform",
            to_upper(section));
  }
  return estimate;
}

std::optional<std::int64_t> occupied_cores_of(const Configuration& configuration, std::string_view section,
                                              const ResourceRequest& given) {
  JobComponents job;
  std::vector<std::int64_t> threads;
  bool is_exclusive = false;
  const bool is_read = Problems().attempt([&] {
    job = components_of(configuration, section, given);
    threads = configuration.counted_resource(section, "THREADS").counts();
    is_exclusive = configuration.resource(section, "EXCLUSIVE").flag().value_or(false);
  });
  if (!is_read) return std::nullopt;
  std::int64_t occupied = 0;
  for (std::size_t part = 0; part < job.count; ++part) {
    const std::int64_t ranks = std::max<std::int64_t>(job.processors.of(part), 1);
    const std::int64_t node_size = job.node_size.of(part);
    const auto counted = cores_of_component(ranks, job.nodes.of(part), job.tasks.of(part), node_size);
    if (!counted) return std::nullopt;
    std::int64_t cores = std::max(*counted, threads.empty() ? 0 : ranks * threads[std::min(part, threads.size() - 1)]);
    if (node_size > 0 && (cores > node_size || is_exclusive)) cores = (cores + node_size - 1) / node_size * node_size;
    occupied += cores;
    if (occupied > most_cores_of_job) return std::nullopt;
  }
  return occupied;
}

PlatformInfo sim_platform(const std::optional<Configuration>& configuration, const MetricsOptions& options) {
  PlatformInfo platform{.carbon_g_per_mwh = options.carbon_g_per_mwh, .pue = options.pue};
  if (configuration) {
    platform.name = configuration->platform_name(options.sim_section);
    const Setting keys = configuration->platform_of(options.sim_section);
    if (!platform.carbon_g_per_mwh) platform.carbon_g_per_mwh = keys["CF"].number();
    if (!platform.pue) platform.pue = keys["PUE"].number();
    if (!options.carbon_g_per_mwh && is_implausible_cf(platform.carbon_g_per_mwh)) keys["CF"].refuse(cf_rule);
    if (!options.pue && platform.pue.value_or(1) < 1) keys["PUE"].refuse(pue_rule);
  }
  if (is_implausible_cf(options.carbon_g_per_mwh))
    throw InputError(fmt("--cf is {}; {}", *options.carbon_g_per_mwh, cf_rule));
  if (options.pue.value_or(1) < 1) throw InputError(fmt("--pue is {}; {}", *options.pue, pue_rule));
  return platform;
}

}  // namespace rackcast
