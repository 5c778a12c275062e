// How a report shows the settings of its runs: their names, their units, and no key that rackcast does not know.

#include "study/shown_settings.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>

#include "base/text.hpp"
#include "config/schema/scalars.hpp"
#include "config/schema/schema.hpp"
#include "config/sweep/sweep_path.hpp"

namespace rackcast {
namespace {

// As many of a path's last keys as tell it from the other paths, such as "battery.capacity".
std::string short_setting_path(std::string_view path, std::span<const Column> settings) {
  constexpr std::array<std::string_view, 4> vague_keys{"count", "type", "name", "capacity"};
  const auto count_ending_in = [&](std::string_view keys) {
    return std::ranges::count_if(
        settings, [&](const Column& other) { return other.name == keys || other.name.ends_with(fmt(".{}", keys)); });
  };
  const std::vector<std::string_view> keys = split(path, '.');
  std::string label(keys.back());
  const bool has_namesake = count_ending_in(label) > 1;
  for (auto key = keys.rbegin() + 1; key != keys.rend(); ++key) {
    if (count_ending_in(label) == 1 && !std::ranges::contains(vague_keys, label)) break;
    label = fmt("{}.{}", *key, label);
  }
  // An index such as [0] is needed only to tell namesakes apart.
  if (const std::size_t open = label.find('['); !has_namesake && open != std::string::npos) {
    label.erase(open, label.find(']') + 1 - open);
  }
  return label;
}

// The unit in which a bare number is read at a swept path. The summary's other columns are no paths, and have none.
std::string_view unit_of_setting(std::string_view path) {
  try {
    return bare_unit_of(*parse_sweep_path(path).back().key);
  } catch (const InputError&) {
    return "";
  }
}

void collect_shapes(const ObjectSchema& schema, std::set<const ObjectSchema*>& schemas) {
  if (!schemas.insert(&schema).second) return;
  for (const Key& key : schema.keys) {
    if (key.schema != nullptr) collect_shapes(*key.schema, schemas);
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

SummaryTable public_summary_of(SummaryTable summary) {
  std::set<const ObjectSchema*> schemas;
  collect_shapes(experiment_schema(), schemas);
  collect_shapes(topology_schema(), schemas);
  for (Column& column : summary.columns) {
    std::map<std::string, std::string> shown_for_written;
    std::map<std::string, std::size_t> uses_of_shown;
    for (std::string& text : column.texts) {
      if (!text.starts_with('{') && !text.starts_with('[')) continue;
      auto [known, is_new] = shown_for_written.try_emplace(text, text);
      std::string& shown = known->second;
      if (is_new) {
        Warnings none;
        // A label that only starts like JSON stays as it is.
        Problems().attempt([&] { shown = with_known_keys(parse_json(text, "", none), schemas).dump(); });
        if (const std::size_t uses = ++uses_of_shown[shown]; uses > 1) shown += fmt(" #{}", uses);
      }
      text = shown;
    }
  }
  return summary;
}

std::vector<SettingLabel> label_settings(const SummaryTable& summary) {
  const std::span settings(summary.columns.data(), &summary.at("hosts"));
  std::vector<SettingLabel> labels;
  for (const Column& setting : settings) {
    labels.push_back({short_setting_path(setting.name, settings), unit_of_setting(setting.name)});
  }
  return labels;
}

}  // namespace rackcast
