#include "config/tracker.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "config/schema/settings.hpp"
#include "config/sweep/scenario_space.hpp"

namespace rackcast {
namespace {

// A topology is given by its path alone, since its settings would be too long. So they need not be worked out, unless
// the sweep changes that path.
std::string topology_path_in(const ScenarioSpace& space, std::size_t scenario) {
  constexpr ScenarioPart part = ScenarioPart::topology;
  const bool is_path_swept = std::ranges::any_of(space.paths(), [](const SweptPath& path) {
    return path.steps[0].key == &part_key(part) && (path.steps.size() == 1 || path.steps[1].key->name == "pathToFile");
  });
  const Json settings = is_path_swept ? space.settings_in(scenario, part) : space.unswept_settings_in(scenario, part);
  return std::string(part_fields(settings, part).text("pathToFile"));
}

}  // namespace

std::string tracker_entry(const Experiment& experiment, std::size_t scenario) {
  using enum ScenarioPart;
  const ScenarioSpace& space = experiment.space();
  JsonWriter writer(JsonWriter::Layout::compact);
  const auto write = [&](std::string_view name, const Json& settings, const Key& key) {
    write_settings(writer.key(name), settings, key, experiment.traces(), SettingsStyle::tracker);
  };
  const auto write_part = [&](std::string_view name, ScenarioPart part) {
    if (part != topology) return write(name, space.settings_in(scenario, part), part_key(part));
    writer.key(name).begin_object().key("pathToFile").value(topology_path_in(space, scenario)).end_object();
  };
  writer.begin_object().key("id").value(scenario).key("name").value(std::to_string(scenario));
  writer.key("outputFolder").value(experiment.results_folder().string());
  writer.key("runs").value(experiment.runs()).key("initialSeed").value(experiment.initial_seed());
  for (const ScenarioPart part : all_scenario_parts) {
    write_part(part == topology ? "topologyPathSpec" : fmt("{}Spec", part_key(part).name), part);
  }
  // STEAM's scripts read four of these entries under shorter names, and take a `failureModel` to mean failures.
  for (const ScenarioPart part : {topology, workload, policy}) write_part(part_key(part).name, part);
  const Json failures = space.settings_in(scenario, failure_model);
  if (!failures.is_null() && type_of(failures) != "no") write_part("failureModel", failure_model);
  if (experiment.fields().has("carbonTracePaths")) {
    write("carbonTracePath", space.spare_carbon_in(scenario), experiment_schema().key("carbonTracePaths"));
  }
  writer.key("maxNumFailures").value(space.max_failures_in(scenario).integer());
  if (!space.columns().empty()) {
    writer.key("sweep").begin_object();
    for (const SweptPath* path : space.columns()) {
      path->written[space.value_in(scenario, *path)].write_to(writer.key(path->text));
    }
    writer.end_object();
  }
  return writer.end_object().text();
}

}  // namespace rackcast
