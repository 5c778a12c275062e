#include "climate/workflow/overrides.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "climate/workflow/known_keys.hpp"
#include "climate/workflow/merging.hpp"

namespace rackcast {
namespace {

constexpr std::string_view override_prefix = "--set ";

YamlNode override_file(const Override& given, Warnings& warnings) {
  const std::string name = std::string(override_prefix) + given.key;
  const YamlNode::Origin origin{std::make_shared<const std::string>(name)};
  const std::vector<std::string_view> keys = split(given.key, '.');
  if (keys.size() > deepest_yaml_nesting || std::ranges::contains(keys, std::string_view())) {
    throw InputError(fmt("--set {} does not name a key, as EXPERIMENT.NUMCHUNKS does", in_quotes(given.key)));
  }
  YamlNode file;
  YamlNode* node = &file;
  for (const std::string_view key : keys) {
    *node = YamlNode(YamlNode::Kind::map, origin);
    node = &node->entry(trim(key));
  }
  const bool is_yaml = (given.value.starts_with('[') && given.value.ends_with(']')) || given.value.starts_with('{');
  const bool is_null = given.value == "~" || given.value == "null";
  *node = is_yaml ? parse_yaml(given.value, name, warnings) : YamlNode(is_null ? "" : given.value, origin);
  return file;
}

class OverrideChecker {
 public:
  OverrideChecker(const Configuration& configuration, const Substitution& substitution)
      : configuration_(configuration), substitution_(substitution) {}

  void check(const YamlNode& overriding) {
    const std::vector<std::string_view> maps = known_maps();
    for (const std::string& map : overriding.keys()) {
      const YamlNode& node = *overriding.find(map);
      if (!std::ranges::contains(maps, map)) {
        refuse_unless_used(node, map, did_you_mean(map, maps));
        continue;
      }
      for (const std::string& key : node.keys()) {
        const YamlNode& value = *node.find(key);
        const std::string path = fmt("{}.{}", map, key);
        // Directly under WRAPPERS, a value that is no map is a default for all wrappers.
        const bool is_default = map == "WRAPPERS" && !value.is(YamlNode::Kind::map) && !value.is(YamlNode::Kind::unset);
        if (!holds_named_maps(map) || is_default) {
          check_key(map, key, path, value);
          continue;
        }
        if (map == "JOBS") check_section(key, value);
        for (const std::string& inner : value.keys()) {
          check_key(map, inner, fmt("{}.{}", path, inner), *value.find(inner));
        }
      }
    }
    problems_.throw_if_any();
  }

 private:
  void refuse_unless_used(const YamlNode& value, const std::string& path, const std::string& hint) {
    for (const std::string& key : value.keys()) refuse_unless_used(*value.find(key), fmt("{}.{}", path, key), hint);
    if (!value.keys().empty() || substitution_.has_used(value)) return;
    problems_.add(value.place(),
                  fmt("no placeholder stands for {}, and a forecast does not read that key{}", in_quotes(path), hint));
  }

  void check_key(std::string_view map, const std::string& key, const std::string& path, const YamlNode& value) {
    const std::vector<std::string_view> keys = known_keys_of(map);
    if (std::ranges::contains(keys, key)) return check_saved_splits(key, value);
    const std::vector<std::string_view> maps = known_maps();
    const auto home = std::ranges::find_if(
        maps, [&](std::string_view other) { return std::ranges::contains(known_keys_of(other), key); });
    refuse_unless_used(value, path, home == maps.end() ? did_you_mean(key, keys) : fmt(" there, but under {}", *home));
  }

  // A slip in the name of a section would add a job to the workflow, and leave the intended section as it was.
  void check_section(const std::string& name, const YamlNode& value) {
    const Setting section = configuration_.section(name);
    const bool is_given_in_braces = section.place().line > 0;
    if (!section.exists() || !is_from_override(section) || is_given_in_braces) return;
    std::vector<std::string_view> others;
    const Setting jobs = configuration_["JOBS"];
    for (const std::string& other : jobs.keys()) {
      if (!is_from_override(configuration_.section(other))) others.emplace_back(other);
    }
    const std::optional<std::string_view> meant = nearest_spelling(name, others);
    if (!meant && (section["RUNNING"].is_set() || section["DEPENDENCIES"].is_set())) return;
    problems_.add(
        value.place(),
        fmt("the files have no section {} (to add one, give it whole, as in 'JOBS.NAME={{RUNNING: chunk}}'){}",
            in_quotes(name), did_you_mean(meant)));
  }

  // The counts that Autosubmit saved in place of `SPLITS: auto` do not follow the keys from which it made them.
  void check_saved_splits(const std::string& key, const YamlNode& value) {
    constexpr auto sources = std::to_array<std::string_view>(
        {"CHUNKINI", "CHUNKSIZE", "CHUNKSIZEUNIT", "CALENDAR", "SPLITSIZE", "SPLITSIZEUNIT"});
    if (!std::ranges::contains(sources, key)) return;
    for (const Setting& section : configuration_["JOBS"].entries()) {
      const Setting splits = section["SPLITS"];
      if (!splits.is_map() || is_from_override(splits)) continue;
      problems_.add(value.place(), fmt("{0} lists counts that were made for the {1} of the files; add --set {0}=auto",
                                       splits.path(), key));
    }
  }

  const Configuration& configuration_;
  const Substitution& substitution_;
  Problems problems_;
};

}  // namespace

YamlNode file_of_overrides(std::span<const Override> overrides, Warnings& warnings) {
  YamlNode file(YamlNode::Kind::map, {std::make_shared<const std::string>("--set")});
  for (const Override& given : overrides) merge_over(file, override_file(given, warnings));
  return file;
}

bool is_from_override(const Setting& setting) {
  return setting.exists() && setting.place().file.starts_with(override_prefix);
}

void check_overrides(const YamlNode& overriding, const Configuration& configuration, const Substitution& substitution) {
  OverrideChecker(configuration, substitution).check(overriding);
}

}  // namespace rackcast
