#include "climate/workflow/job_placeholders.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "climate/workflow/known_keys.hpp"

namespace rackcast {
namespace {

constexpr std::string_view job_placeholder_prefix = "CURRENT_";

const YamlNode* platform_name_of(const YamlNode& root, const YamlNode& section) {
  const YamlNode* own = value_at(section, "PLATFORM");
  return own != nullptr && !holds_job_placeholder(*own) ? own : value_at(root, "DEFAULT.HPCARCH");
}

// The entry of PLATFORMS that `name` names. It is null if there is no such entry, or if `name` is null.
const YamlNode* platform_called(const YamlNode& root, const YamlNode* name) {
  const YamlNode* platforms = root.find("PLATFORMS");
  return platforms == nullptr || name == nullptr ? nullptr : platforms->find(trim(name->text()));
}

// A request that the section takes from its platform is filled in for each section, so it moves there first.
void inherit_open_requests(YamlNode& section, const YamlNode& platform, Substitution& budget) {
  for (const std::string_view key : request_keys()) {
    const YamlNode* value = value_at(platform, key);
    if (value == nullptr || !holds_job_placeholder(*value) || value_at(section, key) != nullptr) continue;
    budget.spend_memory(value->size_bytes(), *value);
    section.entry(key) = *value;
  }
}

void replace_in_section(YamlNode& section, const YamlNode& root, const YamlNode& node_size,
                        Substitution& substitution) {
  const auto fill = [&](const std::string& key) {
    return substitution.replace_below(*section.find(key), [&](std::string_view path) -> const YamlNode* {
      std::string name = to_upper(path);
      if (!name.starts_with(job_placeholder_prefix)) return nullptr;
      name.erase(0, job_placeholder_prefix.size());
      if (name == "PROCESSORS_PER_NODE" && node_size.is(YamlNode::Kind::text)) return &node_size;
      const YamlNode* platform_name = platform_name_of(root, section);
      if (name == "ARCH") return platform_name;
      if (const YamlNode* own = name == key ? nullptr : value_at(section, name)) return own;
      const YamlNode* platform = platform_called(root, platform_name);
      return platform == nullptr ? nullptr : value_at(*platform, name);
    });
  };
  // All other keys depend on the platform.
  if (section.find("PLATFORM") != nullptr) fill("PLATFORM");
  if (const YamlNode* platform = platform_called(root, platform_name_of(root, section))) {
    inherit_open_requests(section, *platform, substitution);
  }
  bool has_changed = true;
  for (int round = 0; has_changed && round < most_substitutions; ++round) {
    has_changed = false;
    for (const std::string& key : section.keys()) has_changed = fill(key) || has_changed;
  }
}

}  // namespace

bool holds_job_placeholder(const YamlNode& node) {
  return (node.text().contains('%') && to_upper(node.text()).contains("%CURRENT_")) ||
         std::ranges::any_of(node.items(), holds_job_placeholder);
}

void replace_job_placeholders(YamlNode& root, const YamlNode& node_size, Substitution& substitution) {
  YamlNode* jobs = root.find("JOBS");
  if (jobs == nullptr) return;
  for (YamlNode& section : jobs->items()) {
    if (section.is(YamlNode::Kind::map)) replace_in_section(section, root, node_size, substitution);
  }
}

void unset_unfilled_requests(YamlNode& root, std::string_view sim_section, Warnings& warnings) {
  YamlNode* jobs = root.find("JOBS");
  if (jobs == nullptr) return;
  const std::vector<std::string_view> keys = request_keys();
  for (const std::string& name : jobs->keys()) {
    for (const std::string_view key : keys) {
      YamlNode* value = jobs->find(name)->find(key);
      if (value == nullptr) continue;
      const std::optional<std::string_view> placeholder = first_placeholder(value->text());
      if (!placeholder || !to_upper(*placeholder).starts_with("%CURRENT_")) continue;
      const bool is_size = key == "PROCESSORS" || key == "NODES" || key == "TASKS";
      if (is_size && equal_ignoring_case(name, sim_section)) continue;
      warnings.add(value->place(),
                   fmt("JOBS.{}.{} is not set, since neither the section nor its platform gives {} a value", name, key,
                       in_quotes(*placeholder)));
      *value = YamlNode(YamlNode::Kind::unset, value->origin());
    }
  }
}

}  // namespace rackcast
