#include "config/sweep/labels.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"

namespace rackcast {
namespace {

// The last part of a path, without the ending of a file.
std::string name_in_path(std::string_view path) {
  std::string_view name = path.substr(0, path.find_last_not_of("/\\") + 1);
  name = name.substr(name.find_last_of("/\\") + 1);
  for (const std::string_view ending : {".json", ".parquet"}) {
    if (name.size() > ending.size() && name.ends_with(ending)) name.remove_suffix(ending.size());
  }
  return std::string(name.empty() ? path : name);
}

std::string trace_label(const Json& number, const TraceCatalog& traces) {
  return number.integer() && !traces[number].written.empty() ? name_in_path(traces[number].written) : "inline";
}

std::string batch_label(const Fields& policy) {
  if (policy.has("policy")) return std::string(policy.text("policy"));
  if (policy.text("order") == "submission") return fmt("batch {}", policy.text("backfill"));
  return fmt("batch {} {}", policy.text("backfill"), policy.text("order"));
}

std::string label_value(const Fields& entry, const Key& key, const TraceCatalog& traces) {
  const Json& value = entry[key.name];
  if (is_trace(key.kind) && value.integer()) return traces[value].written;
  if (is_numeric(key.kind) && value.integer()) return std::to_string(*value.integer());
  return value.is_text() ? std::string(value.text()) : value.dump();
}

// For each entry, " (KEY=VALUE, ...)" with the plain keys that tell the entries apart.
std::vector<std::string> differences_among(const std::vector<Fields>& entries, const TraceCatalog& traces) {
  std::vector<std::string> notes(entries.size());
  for (const Key& key : entries.front().schema().keys) {
    if (key.kind == ValueKind::object || key.is_list) continue;
    std::vector<std::string> values;
    values.reserve(entries.size());
    for (const Fields& entry : entries) values.push_back(label_value(entry, key, traces));
    if (std::ranges::adjacent_find(values, std::not_equal_to{}) == values.end()) continue;
    for (std::size_t index = 0; index < entries.size(); ++index) {
      if (entries[index].is_given(key.name) && !values[index].empty()) {
        notes[index] += fmt("{}{}={}", notes[index].empty() ? " (" : ", ", key.name, values[index]);
      }
    }
  }
  for (std::string& note : notes) note += note.empty() ? "" : ")";
  return notes;
}

std::vector<std::vector<std::size_t>> groups_of_equal(const std::vector<std::string>& labels) {
  std::map<std::string_view, std::vector<std::size_t>> by_label;
  for (std::size_t index = 0; index < labels.size(); ++index) by_label[labels[index]].push_back(index);
  std::vector<std::vector<std::size_t>> groups;
  for (auto& [label, group] : by_label) {
    if (group.size() > 1) groups.push_back(std::move(group));
  }
  return groups;
}

}  // namespace

PartLabels::PartLabels(const ScenarioSpace& space, const TraceCatalog& traces, std::string experiment_file)
    : space_(space), traces_(traces), experiment_file_(std::move(experiment_file)) {
  for (const ScenarioPart part : all_scenario_parts) of_entries_[index_of(part)] = distinct_labels(part);
}

std::string PartLabels::short_label(const Json& settings, ScenarioPart part) const {
  if (settings.is_null()) return "none";
  const Fields fields = part_fields(settings, part);
  const std::string_view type = type_of(settings);
  // Only topologies, workloads and policies keep their `name`.
  if (const Json* name = settings.find("name"); name != nullptr && !name->text().empty())
    return std::string(name->text());
  switch (part) {
    case ScenarioPart::topology:
      if (!fields.text("pathToFile").empty()) return name_in_path(fields.text("pathToFile"));
      return settings.place().file == experiment_file_ ? "inline" : name_in_path(settings.place().file);
    case ScenarioPart::workload:
      return trace_label(fields["pathToFile"], traces_);
    case ScenarioPart::policy:
      if (type == "batch" || type == "slurm") {
        return (type == "batch" ? batch_label(fields) : "slurm") + (fields.has("shift") ? " shifted" : "");
      }
      return std::string(type == "prefab" ? fields.text("policyName") : type);
    case ScenarioPart::export_model:
      return fmt("every {:.15g} s", fields["exportInterval"].number().value_or(0));
    case ScenarioPart::failure_model:
      if (type == "trace-based") return trace_label(fields["pathToFile"], traces_);
      return std::string(type == "prefab" ? fields.text("prefabName") : type == "no" ? "none" : type);
    case ScenarioPart::checkpoint_model:
      break;
  }
  return fmt("every {:.15g} s", fields["checkpointInterval"].number().value_or(0) / 1000);
}

std::vector<std::string> PartLabels::distinct_labels(ScenarioPart part) const {
  const std::span<const ListEntry> entries = space_.entries(part);
  std::vector<std::string> labels;
  for (const ListEntry& entry : entries) labels.push_back(short_label(entry.settings, part));
  for (const std::vector<std::size_t>& group : groups_of_equal(labels)) {
    std::vector<Fields> alike;
    alike.reserve(group.size());
    for (const std::size_t index : group) alike.push_back(part_fields(entries[index].settings, part));
    const std::vector<std::string> notes = differences_among(alike, traces_);
    for (std::size_t member = 0; member < group.size(); ++member) labels[group[member]] += notes[member];
  }
  for (const std::vector<std::size_t>& group : groups_of_equal(labels)) {
    for (const std::size_t index : group) labels[index] += fmt(" #{}", entries[index].position);
  }
  return labels;
}

std::string PartLabels::in(std::size_t scenario, ScenarioPart part) const {
  const std::string& listed = of_entries_[index_of(part)][space_.entry_in(scenario, part)];
  if (!space_.is_swept(part)) return listed;
  const std::string unswept = short_label(space_.unswept_settings_in(scenario, part), part);
  return short_label(space_.settings_in(scenario, part), part) + listed.substr(unswept.size());
}

}  // namespace rackcast
