#include "study/shown_settings.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "config/schema/schema.hpp"
#include "results/compare/value_labels.hpp"

namespace rackcast {
namespace {

void collect_schemas(const ObjectSchema& schema, std::set<const ObjectSchema*>& schemas) {
  if (!schemas.insert(&schema).second) return;
  for (const Key& key : schema.keys) {
    if (key.schema != nullptr) collect_schemas(*key.schema, schemas);
  }
}

Json with_known_keys(const Json& value, const std::set<const ObjectSchema*>& schemas) {
  if (value.is_list()) {
    std::vector<Json> items;
    for (const Json& item : value.items()) items.push_back(with_known_keys(item, schemas));
    return Json::of_list(std::move(items));
  }
  if (!value.is_object()) return value;
  std::vector<JsonMember> members;
  for (const JsonMember& member : value.members()) {
    const bool is_used = member.key == "importFrom" || std::ranges::any_of(schemas, [&](const ObjectSchema* schema) {
                           const Key* key = schema->key_called(member.key);
                           return key != nullptr && key->kind != ValueKind::ignored;
                         });
    if (is_used) members.push_back({member.key, with_known_keys(member.value, schemas)});
  }
  return Json::of_object(std::move(members));
}

}  // namespace

void hide_unused_keys(ComparedStudy& study) {
  std::set<const ObjectSchema*> schemas;
  collect_schemas(experiment_schema(), schemas);
  collect_schemas(topology_schema(), schemas);
  study.replace_texts([&](const std::string& text) {
    const std::optional<Json> value = object_or_list_in(text);
    return value ? with_known_keys(*value, schemas).dump() : text;
  });
}

}  // namespace rackcast
