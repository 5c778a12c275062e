#include "config/tracker.hpp"

#include "base/text.hpp"
#include "config/schema/settings.hpp"
#include "config/sweep/scenario_space.hpp"

namespace rackcast {

std::string tracker_entry(const Experiment& experiment, std::size_t scenario) {
  using enum ScenarioPart;
  const ScenarioSpace& space = experiment.space();
  JsonWriter writer(JsonWriter::Layout::compact);
  const auto write = [&](std::string_view name, const Json& settings, const Key& key) {
    write_settings(writer.key(name), settings, key, experiment.traces(), SettingsStyle::tracker);
  };
  const auto write_part = [&](std::string_view name, ScenarioPart part) {
    const Json settings = space.settings_in(scenario, part);
    if (part != topology) return write(name, settings, part_key(part));
    // A topology is given by its path alone, since its settings would be too long.
    writer.key(name)
        .begin_object()
        .key("pathToFile")
        .value(part_fields(settings, part).text("pathToFile"))
        .end_object();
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
