#include "results/compare/value_labels.hpp"

#include <cstddef>
#include <map>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "results/compare/amounts.hpp"

namespace rackcast {
namespace {

// A plain value inside an object.
struct ObjectLeaf {
  std::string path;
  std::string key;  // The last key of the path.
  std::string text;
};

void collect_leaves(const Json& value, const std::string& path, const std::string& key,
                    std::vector<ObjectLeaf>& leaves) {
  for (const JsonMember& member : value.members()) {
    collect_leaves(member.value, fmt("{}.{}", path, member.key), member.key, leaves);
  }
  for (std::size_t index = 0; index < value.items().size(); ++index) {
    collect_leaves(value.items()[index], fmt("{}[{}]", path, index), key, leaves);
  }
  if (value.is_object() || value.is_list()) return;
  leaves.push_back({path, key, value.is_text() ? std::string(value.text()) : value.dump()});
}

std::vector<ObjectLeaf> leaves_of(const Json& value) {
  std::vector<ObjectLeaf> leaves;
  collect_leaves(value, "", "", leaves);
  return leaves;
}

// The value of a key such as `modelType` or `policyName` speaks for itself.
std::string label_of_leaf(const ObjectLeaf& leaf) {
  const std::string key = to_lower(leaf.key);
  const bool names_a_kind = key.empty() || key.ends_with("type") || key.ends_with("name");
  return names_a_kind ? leaf.text : fmt("{} {}", leaf.key, leaf.text);
}

}  // namespace

std::optional<Json> object_or_list_in(const std::string& text) {
  if (!text.starts_with('{') && !text.starts_with('[')) return std::nullopt;
  Warnings none;
  std::optional<Json> value;
  Problems().attempt([&] { value = parse_json(text, "", none); });
  return value;
}

void label_values(std::span<RunSettingValue> values) {
  constexpr std::size_t most_keys = 4;
  std::vector<std::optional<std::vector<ObjectLeaf>>> leaves;
  std::map<std::pair<std::string, std::string>, std::size_t> objects_with_leaf;
  std::size_t objects = 0;
  for (const RunSettingValue& value : values) {
    if (!leaves.emplace_back(object_or_list_in(value.text).transform(leaves_of))) continue;
    ++objects;
    for (const ObjectLeaf& leaf : *leaves.back()) ++objects_with_leaf[{leaf.path, leaf.text}];
  }
  std::map<std::string, std::size_t> uses_of_label;
  for (std::size_t index = 0; index < values.size(); ++index) {
    std::string label(without_quotes(values[index].text));
    if (leaves[index]) {
      std::vector<std::string> parts;
      for (const ObjectLeaf& leaf : *leaves[index]) {
        const bool is_common = objects > 1 && objects_with_leaf[{leaf.path, leaf.text}] == objects;
        if (!is_common && parts.size() < most_keys) parts.push_back(label_of_leaf(leaf));
      }
      label = parts.empty() ? "default" : join(parts, ", ");
    }
    if (const std::size_t uses = ++uses_of_label[label]; uses > 1) label += fmt(" #{}", uses);
    values[index].label = std::move(label);
  }
}

}  // namespace rackcast
