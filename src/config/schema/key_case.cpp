#include "config/schema/key_case.hpp"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "config/schema/schema.hpp"

namespace rackcast {
namespace {

// The names of the keys of all objects in experiment and topology files.
class KeyVocabulary {
 public:
  KeyVocabulary() {
    add(experiment_schema());
    add(scenario_schema());
    for (const ValueKind trace : {ValueKind::carbon_trace, ValueKind::failure_trace, ValueKind::workload_trace}) {
      add(inline_row_schema(trace));
    }
    // These are in no table: the keys of an import, of a reference to a trace, and of a sweep's values.
    add("importFrom uri intensities files from to step of times table rows");
  }

  [[nodiscard]] std::string_view spelling_of(std::string_view written) const {
    if (names_.contains(written)) return written;
    const auto known = by_lower_case_.find(to_lower(written));
    return known == by_lower_case_.end() ? written : known->second;
  }

 private:
  void add(const ObjectSchema& schema) {
    for (const Key& key : schema.keys) {
      for (const std::string_view names : {key.name, key.opendc3, key.older}) add(names);
      if (key.schema != nullptr) add(*key.schema);
    }
  }

  void add(std::string_view names) {
    for (const std::string_view name : split(names, ' ')) {
      names_.insert(name);
      by_lower_case_.try_emplace(to_lower(name), name);
    }
  }

  std::unordered_set<std::string_view> names_;
  std::unordered_map<std::string, std::string_view> by_lower_case_;
};

bool holds_key_in_other_case(const Json& value) {
  return std::ranges::any_of(value.items(), holds_key_in_other_case) ||
         std::ranges::any_of(value.members(), [](const JsonMember& member) {
           return in_known_case(member.key) != member.key ||
                  (member.key != "params" && holds_key_in_other_case(member.value));
         });
}

}  // namespace

std::string_view in_known_case(std::string_view key) {
  static const KeyVocabulary vocabulary;
  return vocabulary.spelling_of(key);
}

Json with_keys_in_known_case(const Json& value, Warnings& warnings) {
  if (!holds_key_in_other_case(value)) return value;
  if (value.is_list()) {
    std::vector<Json> items;
    for (const Json& item : value.items()) items.push_back(with_keys_in_known_case(item, warnings));
    return Json::of_list(std::move(items)).at(value.origin());
  }
  std::vector<JsonMember> members;
  std::unordered_map<std::string_view, std::size_t> position_of_key;
  for (const JsonMember& member : value.members()) {
    const std::string_view key = in_known_case(member.key);
    const auto [position, is_new] = position_of_key.try_emplace(key, members.size());
    if (is_new) {
      members.push_back({.key = std::string(key)});
    } else {
      warnings.add(member.value.place(),
                   fmt("the key {} is repeated in another letter case; the last value counts", in_quotes(key)));
    }
    // The keys in `params` are the user's own.
    members[position->second].value = key == "params" ? member.value : with_keys_in_known_case(member.value, warnings);
  }
  return Json::of_object(std::move(members)).at(value.origin());
}

}  // namespace rackcast
