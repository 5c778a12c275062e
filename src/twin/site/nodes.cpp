#include "twin/site/nodes.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/number_text.hpp"
#include "base/text.hpp"

namespace rackcast {
namespace {

constexpr long long most_site_nodes = 1'000'000;
constexpr std::int64_t most_node_cores = 1'000'000;
constexpr std::int64_t most_node_gpus = 1024;
constexpr std::int64_t ample_memory_mib = std::int64_t{1} << 24U;

template <class Value>
void sort_distinct(std::vector<Value>& values) {
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
}

std::int64_t cores_of_node(const SlurmValue& name, const ConfKeys& keys) {
  const auto count = [&](std::string_view key) {
    const SlurmValue* value = keys.find({key});
    return value != nullptr ? value->integer(1, most_node_cores) : 1;
  };
  if (const SlurmValue* cpus = keys.find({"CPUs", "Procs"})) return cpus->integer(1, most_node_cores);
  std::int64_t cores =
      keys.find({"Sockets"}) != nullptr ? count("Sockets") : count("Boards") * count("SocketsPerBoard");
  for (const std::string_view key : {"CoresPerSocket", "ThreadsPerCore"}) {
    cores *= count(key);
    if (cores > most_node_cores) name.refuse(fmt("a node may have {} cores", with_thousands(most_node_cores)));
  }
  return cores;
}

std::int64_t memory_mib_of_node(const ConfKeys& keys) {
  const SlurmValue* real = keys.find({"RealMemory"});
  const SlurmValue* reserved = keys.find({"MemSpecLimit"});
  const std::int64_t real_mib = real != nullptr ? real->integer(1, std::int64_t{1} << 40U) : 1;
  return real_mib - (reserved != nullptr ? reserved->integer(0, real_mib - 1) : 0);
}

// The `(S:0,1)` of `gpu:2(S:0,1)` names sockets, and may hold commas.
std::string without_socket_lists(std::string_view gres) {
  std::string kept;
  bool is_inside = false;
  for (const char letter : gres) {
    if (letter == '(' || letter == ')') {
      is_inside = letter == '(';
    } else if (!is_inside) {
      kept += letter;
    }
  }
  return kept;
}

// Each entry is `NAME[:TYPE][:COUNT]`.
void add_generic_resources(NodeKind& kind, const SlurmValue& gres, NotModelled& not_modelled) {
  const std::string entries = without_socket_lists(gres.text);
  for (const std::string_view entry : split(entries, ',')) {
    std::vector<std::string_view> words = split(trim(entry), ':');
    if (words.front().empty()) continue;
    const bool is_gpu = equal_ignoring_case(words.front(), "gpu");
    if (!is_gpu || std::ranges::contains(words, "no_consume")) {
      not_modelled.add({.key = std::string(is_gpu ? "no_consume" : words.front()), .origin = gres.origin});
      continue;
    }
    const std::optional<std::int64_t> count = whole_text_as<std::int64_t>(words.back());
    if (count) words.pop_back();
    if (words.size() > 2 || words.back().empty() || count.value_or(1) < 0) {
      gres.refuse("GPUs must be written as gpu, gpu:4, gpu:a100 or gpu:a100:4");
    }
    if (count.value_or(1) > most_node_gpus - kind.gpus) {
      gres.refuse(fmt("a node may have {} GPUs", with_thousands(most_node_gpus)));
    }
    kind.gpus += count.value_or(1);
    if (words.size() == 2 && count != 0) kind.features.push_back(fmt("gpu:{}", words.back()));
  }
}

NodeKind kind_of_node(const SlurmValue& name, const ConfKeys& keys, NameBudget& budget, NotModelled& not_modelled) {
  NodeKind kind{.cores = cores_of_node(name, keys), .memory_mib = memory_mib_of_node(keys)};
  if (const SlurmValue* weight = keys.find({"Weight"})) {
    kind.weight = weight->is_unlimited() ? std::int64_t{UINT32_MAX} : weight->integer();
  }
  // The lists of a DEFAULT line are read again for each line below it, so they count towards the limit too.
  if (const SlurmValue* features = keys.find({"Features", "Feature"})) {
    budget.spend(static_cast<double>(features->text.size()), name.place());
    for (const std::string_view feature : split(features->text, ',')) {
      if (!trim(feature).empty()) kind.features.emplace_back(trim(feature));
    }
  }
  if (const SlurmValue* gres = keys.find({"Gres"})) {
    budget.spend(static_cast<double>(gres->text.size()), name.place());
    add_generic_resources(kind, *gres, not_modelled);
  }
  sort_distinct(kind.features);
  return kind;
}

}  // namespace

SiteNodes::SiteNodes(const std::vector<ConfLine>& lines, bool counts_memory, NameBudget& budget,
                     NotModelled& not_modelled) {
  std::map<NodeKind, std::uint32_t> known_kinds;
  for_each_line_of("NodeName", lines, [&](const SlurmValue& names, const ConfKeys& keys) {
    if (const SlurmValue* state = keys.find({"State"}); state != nullptr && state->is("FUTURE")) {
      define(names, std::nullopt);
      return;
    }
    NodeKind kind = kind_of_node(names, keys, budget, not_modelled);
    if (!counts_memory) kind.memory_mib = ample_memory_mib;
    const auto [known, is_new] = known_kinds.try_emplace(kind, static_cast<std::uint32_t>(kinds_.size()));
    if (is_new) kinds_.push_back(std::move(kind));
    define(names, known->second);
  });
  for (const ConfLine& line : lines) {
    if (equal_ignoring_case(line.front().key, "NodeSet")) define_set(line, budget);
  }
}

void SiteNodes::define(const SlurmValue& names, std::optional<std::uint32_t> kind) {
  const HostList list(names.text, names.place());
  if (list.size() == 0) names.refuse("it must name a node");
  if (list.size() + static_cast<double>(positions_.size()) > most_site_nodes) {
    names.refuse(fmt("that makes more than {} nodes", with_thousands(most_site_nodes)));
  }
  list.for_each([&](std::string_view name) {
    const auto position = kind ? std::optional(static_cast<std::uint32_t>(nodes_.size())) : std::nullopt;
    if (!positions_.try_emplace(std::string(name), position).second) {
      throw InputError(names.place(), fmt("the node {} is defined twice", in_quotes(name)));
    }
    if (kind) nodes_.push_back({.name = std::string(name), .kind = *kind});
  });
}

void SiteNodes::define_set(const ConfLine& line, NameBudget& budget) {
  const SlurmValue& name = line.front();
  ConfKeys keys;
  keys.add(line);
  const SlurmValue* listed = keys.find({"Nodes"});
  NodeSubset members = listed != nullptr ? named_in(*listed, budget) : NodeSubset{};
  if (const SlurmValue* feature = keys.find({"Feature", "Features"})) {
    budget.spend(static_cast<double>(size()), name.place());
    for (std::uint32_t node = 0; node < size(); ++node) {
      if (std::ranges::binary_search(kinds_[nodes_[node].kind].features, feature->text)) members.push_back(node);
    }
    sort_distinct(members);
  }
  if (positions_.contains(name.text) || !sets_.try_emplace(name.text, std::move(members)).second) {
    name.refuse("a node or another set has that name");
  }
}

NodeSubset SiteNodes::named_in(const SlurmValue& list, NameBudget& budget,
                               const std::function<void(std::string_view)>& on_unknown) const {
  const Place place = list.place();
  const HostList names(list.text, place);
  budget.spend(std::max(names.size(), static_cast<double>(list.text.size())), place);
  NodeSubset found;
  names.for_each([&](std::string_view name) {
    if (const auto node = positions_.find(name); node != positions_.end()) {
      if (node->second) found.push_back(*node->second);
    } else if (const auto set = sets_.find(name); set != sets_.end()) {
      budget.spend(static_cast<double>(set->second.size()), place);
      found.insert(found.end(), set->second.begin(), set->second.end());
    } else if (equal_ignoring_case(name, "ALL")) {
      budget.spend(static_cast<double>(size()), place);
      found.resize(size());
      std::iota(found.begin(), found.end(), 0U);
    } else {
      on_unknown(name);
    }
  });
  sort_distinct(found);
  return found;
}

NodeSubset SiteNodes::named_in(const SlurmValue& list, NameBudget& budget) const {
  return named_in(list, budget, [&](std::string_view name) {
    throw InputError(list.place(), fmt("{} has the node {}, which no NodeName defines", list.key, in_quotes(name)));
  });
}

// Nodes begin in one group for each kind. Each partition then splits every group into the nodes that it has and the
// others, so two nodes end in one group only if they are in the same partitions.
void SiteNodes::form_entries(std::span<const NodeSubset> partitions) {
  std::vector<std::size_t> groups(size());
  std::ranges::transform(nodes_, groups.begin(), &Node::kind);
  std::size_t group_count = kinds_.size();
  for (const NodeSubset& members : partitions) {
    boost::unordered_flat_map<std::size_t, std::size_t> split_off;
    for (const std::uint32_t node : members) {
      groups[node] = split_off.try_emplace(groups[node], group_count + split_off.size()).first->second;
    }
    group_count += split_off.size();
  }
  boost::unordered_flat_map<std::size_t, std::uint32_t> entry_of_group;
  for (std::size_t index = 0; index < size(); ++index) {
    Node& node = nodes_[index];
    const auto [entry, is_new] = entry_of_group.try_emplace(groups[index], static_cast<std::uint32_t>(entries_.size()));
    if (is_new) entries_.push_back({.name = node.name, .kind = kinds_[node.kind]});
    node.entry = entry->second;
    node.position = static_cast<std::uint32_t>(entries_[node.entry].count++);
  }
}

Json SiteNodes::hosts_json(const NodeSubset& nodes) const {
  std::map<std::uint32_t, std::vector<std::size_t>> positions_by_entry;
  for (const std::uint32_t node : nodes) positions_by_entry[nodes_[node].entry].push_back(nodes_[node].position);
  std::vector<std::string> names;
  for (const auto& [index, positions] : positions_by_entry) {
    const NodeEntry& entry = entries_[index];
    const bool is_whole = std::ssize(positions) == entry.count;
    names.push_back(is_whole ? entry.name : fmt("{}[{}]", entry.name, as_ranges(positions)));
  }
  return texts_json(names);
}

}  // namespace rackcast
