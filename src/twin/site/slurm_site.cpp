#include "twin/site/slurm_site.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include "base/text.hpp"
#include "io/text/csv_records.hpp"
#include "twin/site/conf_policy.hpp"
#include "twin/site/dumps.hpp"

namespace rackcast {
namespace {

// The settings of the whole site. The other lines describe one thing each, and have keys of their own.
ConfKeys site_keys_in(const std::vector<ConfLine>& lines) {
  ConfKeys keys;
  for (const ConfLine& line : lines) {
    if (!is_any_word(line.front().key, {"NodeName", "NodeSet", "PartitionName", "DownNodes", "FrontendName"})) {
      keys.add(line);
    }
  }
  return keys;
}

bool counts_memory(const ConfKeys& site) {
  const SlurmValue* parameters = site.find({"SelectTypeParameters"});
  return parameters == nullptr || to_lower(parameters->text).contains("memory");
}

// Reads the partitions, and with them divides the nodes into entries.
Json read_partitions(const std::vector<ConfLine>& lines, const ConfKeys& settings, SiteNodes& nodes, SlurmSite& site,
                     NameBudget& budget, NotModelled& not_modelled) {
  constexpr std::size_t most_partitions = 10'000;
  std::vector<Json> partitions;
  std::vector<NodeSubset> members;
  std::set<std::string> names;
  std::optional<std::string> default_name;
  for_each_line_of("PartitionName", lines, [&](const SlurmValue& name, const ConfKeys& keys) {
    if (name.text.empty()) name.refuse("a partition needs a name");
    if (!names.insert(name.text).second) name.refuse("an earlier line defines that partition too");
    if (names.size() > most_partitions) name.refuse("that makes more than 10,000 partitions");
    const SlurmValue* list = keys.find({"Nodes"});
    members.push_back(list != nullptr ? nodes.named_in(*list, budget) : NodeSubset{});
    site.partitions.emplace_back(name.text, members.back().size());
    std::vector<JsonMember> all{{"name", name.as_json()}, {"hosts", Json()}};
    std::ranges::move(partition_settings(keys, settings, not_modelled), std::back_inserter(all));
    partitions.push_back(Json::of_object(std::move(all)).at(name.origin));
    if (partitions.back().find("default") == nullptr) return;
    if (default_name) name.refuse(fmt("it has Default=YES, and so has {}", in_quotes(*default_name)));
    default_name = name.text;
  });
  nodes.form_entries(members);
  for (std::size_t index = 0; index < partitions.size(); ++index) {
    partitions[index] = partitions[index].with("hosts", nodes.hosts_json(members[index]));
  }
  return Json::of_list(std::move(partitions));
}

// Slurm's database has the names of QOS in lower case, and slurm.conf may spell them in any.
Json with_listed_qos(const Json& partitions, const Json& listed, bool has_dump, Warnings& warnings) {
  std::vector<Json> matched(partitions.items().begin(), partitions.items().end());
  for (Json& partition : matched) {
    const Json* qos = partition.find("qos");
    if (qos == nullptr) continue;
    const auto found = std::ranges::find_if(
        listed.items(), [&](const Json& one) { return equal_ignoring_case(one.find("name")->text(), qos->text()); });
    if (found != listed.items().end()) {
      partition = partition.with("qos", *found->find("name"));
      continue;
    }
    warnings.add(qos->place(),
                 fmt("the limits of the partition's QOS {} are unknown, because {}", in_quotes(qos->text()),
                     has_dump ? "the file of --qos lacks it" : "--qos is not given"));
  }
  return Json::of_list(std::move(matched));
}

// The `hosts` of a policy name clusters and entries alike, so the two must differ.
std::string cluster_name_of(const ConfKeys& settings, const std::vector<NodeEntry>& entries) {
  const SlurmValue* given = settings.find({"ClusterName"});
  std::string name = given != nullptr && !given->text.empty() ? given->text : "site";
  while (std::ranges::contains(entries, name, &NodeEntry::name)) name += "-cluster";
  return name;
}

Json host_entry_json(const NodeEntry& entry, double core_speed_mhz, double gpu_speed_mhz) {
  const NodeKind& kind = entry.kind;
  const auto device = [](std::int64_t cores, double speed_mhz) {
    return Json::of_object(
        {{"coreCount", Json::of_integer(cores)}, {"coreSpeed", Json::of_text(fmt("{} MHz", speed_mhz))}});
  };
  std::vector<JsonMember> keys{
      {"name", Json::of_text(entry.name)},
      {"count", Json::of_integer(entry.count)},
      {"cpu", device(kind.cores, core_speed_mhz)},
      {"memory", Json::of_object({{"memorySize", Json::of_text(fmt("{} MiB", kind.memory_mib))}})}};
  if (kind.gpus > 0) keys.push_back({"gpu", device(1, gpu_speed_mhz).with("count", Json::of_integer(kind.gpus))});
  if (!kind.features.empty()) keys.push_back({"features", texts_json(kind.features)});
  if (kind.weight != 1) keys.push_back({"weight", Json::of_integer(kind.weight)});
  return Json::of_object(std::move(keys));
}

}  // namespace

std::int64_t SlurmSite::hosts() const {
  std::int64_t sum = 0;
  for (const NodeEntry& entry : entries) sum += entry.count;
  return sum;
}

std::int64_t SlurmSite::total(std::int64_t NodeKind::* resource) const {
  std::int64_t sum = 0;
  for (const NodeEntry& entry : entries) sum += entry.count * entry.kind.*resource;
  return sum;
}

Json SlurmSite::topology(double core_speed_mhz, double gpu_speed_mhz) const {
  std::vector<Json> listed;
  listed.reserve(entries.size());
  for (const NodeEntry& entry : entries) listed.push_back(host_entry_json(entry, core_speed_mhz, gpu_speed_mhz));
  const Json cluster = Json::of_object({{"name", Json::of_text(name)}, {"hosts", Json::of_list(std::move(listed))}});
  return Json::of_object({{"clusters", Json::of_list({cluster})}});
}

SlurmSite read_slurm_site(const SiteFiles& files, std::optional<Millis> log_end, const Reporter& reporter) {
  const std::vector<ConfLine> lines = read_conf_lines(files.conf);
  const ConfKeys settings = site_keys_in(lines);
  NotModelled not_modelled;
  NameBudget budget;
  SlurmSite site{.policy = policy_of_settings(settings, not_modelled)};
  SiteNodes nodes(lines, counts_memory(settings), budget, not_modelled);
  if (nodes.size() == 0) {
    throw InputError({files.conf.string()}, "defines no nodes; a slurm.conf has a line such as NodeName=n[1-4] CPUs=8");
  }
  const Json partitions = read_partitions(lines, settings, nodes, site, budget, not_modelled);
  site.entries = nodes.entries();
  site.name = cluster_name_of(settings, site.entries);

  const auto add_list = [&](std::string_view key, const Json& list) {
    if (!list.items().empty()) site.policy = site.policy.with(key, list);
  };
  const Json qos = files.qos ? read_qos(*files.qos, not_modelled, reporter) : Json();
  add_list("partitions", with_listed_qos(partitions, qos, files.qos.has_value(), reporter.warnings));
  add_list("qos", qos);
  if (files.associations) add_list("associations", read_associations(*files.associations, not_modelled, reporter));
  if (files.reservations) {
    add_list("reservations", read_reservations(*files.reservations, nodes, log_end, not_modelled, reporter));
  }
  if (files.events) add_list("downtime", read_events(*files.events, nodes, log_end, reporter));
  not_modelled.report(files.is_strict, reporter.warnings);
  site.not_modelled = not_modelled.names();
  return site;
}

}  // namespace rackcast
