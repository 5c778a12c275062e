#include "config/sweep/scenario_space.hpp"

#include <algorithm>
#include <unordered_set>

#include "base/text.hpp"
#include "config/schema/settings.hpp"

namespace rackcast {
namespace {

constexpr auto scenario_list_names =
    std::to_array<std::string_view>({"topologies", "workloads", "allocationPolicies", "exportModels", "failureModels",
                                     "checkpointModels", "carbonTracePaths", "maxNumFailures"});
constexpr std::size_t spare_carbon_axis = 6;
constexpr std::size_t max_failures_axis = 7;

Json default_entry(std::size_t list) {
  if (list == max_failures_axis) return Json::of_integer(10);
  return list < all_scenario_parts.size() ? part_key(all_scenario_parts[list]).fallback : Json();
}

std::vector<ListEntry> distinct_entries(const Json& experiment, std::size_t list, const TraceCatalog& traces) {
  const Key& key = experiment_schema().key(scenario_list_names[list]);
  const Fields fields(experiment, experiment_schema());
  const Json& written = fields[key.name];
  if (is_refused(written)) return {{written}};
  std::vector<Json> items(written.items().begin(), written.items().end());
  if (items.empty()) items.push_back(default_entry(list).at(experiment.origin()));
  std::vector<ListEntry> entries;
  std::unordered_set<std::string> seen;
  for (std::size_t position = 0; position < items.size(); ++position) {
    Json& item = items[position];
    // An older file has one selection of columns for all export models.
    if (key.name == "exportModels" && fields.is_given("computeExportConfig") && !is_refused(item) &&
        item.find("computeExportConfig") == nullptr) {
      item = item.with("computeExportConfig", fields["computeExportConfig"]);
    }
    if (items.size() == 1 || seen.insert(settings_identity(item, key, traces)).second)
      entries.push_back({item, position});
  }
  return entries;
}

// Makes the patch at this step of a call, unless the call before made the same patches up to here.
Json patched_in_walk(SweepWalk& walk, std::size_t step, const SweepWalk::Patch& patch, const Json& holder,
                     const SweptPath& path) {
  if (step == walk.patches.size() || walk.patches[step].first != patch) {
    walk.patches.resize(step);
    walk.patches.emplace_back(patch,
                              patched(holder, path.steps, path.settings[patch.value], walk.outcomes[patch.path]));
  }
  return walk.patches[step].second;
}

}  // namespace

const Key& part_key(ScenarioPart part) { return scenario_schema().keys[index_of(part)]; }
std::string_view list_name(ScenarioPart part) { return scenario_list_names[index_of(part)]; }

ScenarioSpace::ScenarioSpace(const Json& experiment, std::vector<SweptPath> paths, const TraceCatalog& traces,
                             Findings& findings) {
  // With the room reserved, the addresses in `columns_` stay valid.
  paths_.reserve(paths.size());
  labels_.reserve(paths.size());
  for (SweptPath& path : paths) columns_.push_back(&(path.is_label() ? labels_ : paths_).emplace_back(std::move(path)));
  for (std::size_t list = 0; list < scenario_list_names.size(); ++list) {
    lists_.push_back(distinct_entries(experiment, list, traces));
  }
  add_axes(experiment, findings);
  for (const ScenarioPart part : all_scenario_parts) add_part(part);
}

void ScenarioSpace::add_axes(const Json& experiment, Findings& findings) {
  for (const std::vector<ListEntry>& list : lists_) axes_.push_back({list.size()});
  for (const SweptPath* column : columns_) {
    for (const SweptAxis& axis : column->axes) {
      axes_.resize(std::max(axes_.size(), lists_.size() + axis.number + 1));
      axes_[lists_.size() + axis.number].size = axis.values + axis.unread;
    }
  }
  const double runs = Fields(experiment, experiment_schema())["runs"].number().value_or(1);
  if (const double scenarios = product_of_axes(); scenarios * runs > most_runs) {
    findings.add_refusal(
        Place{experiment.place().file},
        fmt("the lists and the sweep make {:.0f} scenarios, and runs is {:.0f}; an experiment may have "
            "1,000,000 runs in all",
            scenarios, runs));
    keep_few_scenarios();
  }
  for (std::size_t axis = axes_.size(); axis-- > 0;) {
    axes_[axis].stride = size_;
    size_ *= axes_[axis].size;
  }
}

double ScenarioSpace::product_of_axes() const {
  double product = 1;
  for (const Axis& axis : axes_) product *= static_cast<double>(axis.size);
  return product;
}

void ScenarioSpace::keep_few_scenarios() {
  constexpr double few = 1000;
  for (const SweptPath* column : columns_) {
    for (const SweptAxis& axis : column->axes) axes_[lists_.size() + axis.number].size = axis.values;
  }
  while (product_of_axes() > few) {
    // Swept values go before the entries of lists, which are more likely to differ in their faults.
    Axis& longest = *std::ranges::max_element(axes_.rbegin(), axes_.rend(), {}, &Axis::size);
    longest.size /= 2;
  }
}

void ScenarioSpace::add_part(ScenarioPart which) {
  Part& part = parts_[index_of(which)];
  part.axes.push_back(index_of(which));
  if (which == ScenarioPart::topology) part.axes.push_back(spare_carbon_axis);
  for (std::size_t index = 0; index < paths_.size(); ++index) {
    if (paths_[index].steps.front().key != &part_key(which)) continue;
    part.paths.push_back(index);
    for (const SweptAxis& swept : paths_[index].axes) {
      const std::size_t axis = lists_.size() + swept.number;
      if (!std::ranges::contains(part.axes, axis)) part.axes.push_back(axis);
    }
  }
  // An object is set before the keys in it, and its type before the keys that depend on that.
  std::ranges::stable_sort(part.paths, {}, [&](std::size_t index) {
    const std::vector<SweepStep>& steps = paths_[index].steps;
    return std::tuple(steps.size(), steps.back().key->name != "type", steps.back().entry.has_value());
  });
  part.null_may_be_made = std::ranges::all_of(entries(which), &Json::is_null, &ListEntry::settings);
}

std::size_t ScenarioSpace::digit(std::size_t scenario, std::size_t axis) const {
  return axes_[axis].size == 1 ? 0 : scenario / axes_[axis].stride % axes_[axis].size;
}

std::vector<std::size_t> ScenarioSpace::first_scenarios(ScenarioPart part) const {
  const std::size_t stride = axes_[index_of(part)].stride;
  std::vector<std::size_t> scenarios(entries(part).size());
  for (std::size_t entry = 0; entry < scenarios.size(); ++entry) scenarios[entry] = entry * stride;
  return scenarios;
}

std::size_t ScenarioSpace::variant_count(ScenarioPart part) const {
  std::size_t count = 1;
  for (const std::size_t axis : parts_[index_of(part)].axes) count *= axes_[axis].size;
  return count;
}

std::size_t ScenarioSpace::variant_in(std::size_t scenario, ScenarioPart part) const {
  std::size_t variant = 0;
  for (const std::size_t axis : parts_[index_of(part)].axes)
    variant = variant * axes_[axis].size + digit(scenario, axis);
  return variant;
}

std::size_t ScenarioSpace::first_scenario_of(ScenarioPart part, std::size_t variant) const {
  const std::vector<std::size_t>& axes = parts_[index_of(part)].axes;
  std::size_t scenario = 0;
  for (std::size_t index = axes.size(); index-- > 0;) {
    const Axis& axis = axes_[axes[index]];
    scenario += variant % axis.size * axis.stride;
    variant /= axis.size;
  }
  return scenario;
}

std::size_t ScenarioSpace::entry_in(std::size_t scenario, ScenarioPart part) const {
  return digit(scenario, index_of(part));
}

std::string ScenarioSpace::entry_name(std::size_t scenario, ScenarioPart part) const {
  return fmt("{}[{}]", list_name(part), entries(part)[entry_in(scenario, part)].position);
}

std::size_t ScenarioSpace::value_in(std::size_t scenario, const SweptPath& path) const {
  std::size_t value = 0;
  for (const SweptAxis& axis : path.axes) value = (value * axis.values) + digit(scenario, lists_.size() + axis.number);
  return value;
}

std::vector<std::size_t> ScenarioSpace::list_sizes() const {
  std::vector<std::size_t> sizes;
  for (const Axis& axis : axes_) {
    if (axis.size > 1) sizes.push_back(axis.size);
  }
  return sizes;
}

Json ScenarioSpace::settings_in(std::size_t scenario, ScenarioPart which, SweepWalk* walk) const {
  const Part& part = parts_[index_of(which)];
  const Json& entry = unswept_settings_in(scenario, which);
  if (part.paths.empty()) return entry;
  const std::string_view name = part_key(which).name;
  Json holder = part.null_may_be_made ? Json::of_object({}) : Json::of_object({{std::string(name), entry}});
  PatchOutcome unheard;
  std::size_t step = 0;
  const auto set = [&](std::size_t path, std::size_t value) {
    holder = walk != nullptr ? patched_in_walk(*walk, step++, {&entry, path, value}, holder, paths_[path])
                             : patched(holder, paths_[path].steps, paths_[path].settings[value], unheard);
  };
  std::vector<std::size_t> removals;
  for (const std::size_t path : part.paths) {
    const std::size_t value = value_in(scenario, paths_[path]);
    if (!paths_[path].sets(value)) continue;
    if (paths_[path].steps.back().entry && paths_[path].settings[value].is_null()) {
      removals.push_back(path);
    } else {
      set(path, value);
    }
  }
  // Entries leave their lists last and from the back, so that every position means what the file has there.
  std::ranges::sort(removals, std::greater{}, [&](std::size_t path) {
    const std::size_t position = paths_[path].steps.back().entry.value();
    return std::pair(paths_[path].steps.size(), position == SweepStep::every_entry ? 0 : position + 1);
  });
  for (const std::size_t path : removals) set(path, value_in(scenario, paths_[path]));
  return Fields(holder, scenario_schema())[name];
}

const Json& ScenarioSpace::spare_carbon_in(std::size_t scenario) const {
  return lists_[spare_carbon_axis][digit(scenario, spare_carbon_axis)].settings;
}

const Json& ScenarioSpace::max_failures_in(std::size_t scenario) const {
  return lists_[max_failures_axis][digit(scenario, max_failures_axis)].settings;
}

}  // namespace rackcast
