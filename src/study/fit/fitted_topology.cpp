#include "study/fit/fitted_topology.hpp"

#include "config/schema/settings.hpp"
#include "config/sweep/scenario_space.hpp"

namespace rackcast {

Json settings_of(const PowerModel& model) {
  const CurveDefinition& curve = definition_of(model.curve);
  // OpenDC2 wants the idle and the highest power of a constant model too.
  std::vector<JsonMember> keys{{"modelType", Json::of_text(std::string(curve.name))},
                               {"idlePower", Json::of_real(model.idle_w)},
                               {"maxPower", Json::of_real(model.max_w)}};
  if (model.curve == PowerCurve::constant) keys.push_back({"power", Json::of_real(model.idle_w)});
  if (curve.parameter) {
    keys.push_back({std::string(curve.parameter->key), Json::of_real(model.parameter)});
    if (curve.parameter->fit_with_dvfs) keys.push_back({"dvfs", Json::of_boolean(model.dvfs)});
  }
  return Json::of_object(std::move(keys));
}

std::string topology_with_power_model(const Experiment& experiment, const PowerModel& cpu_power) {
  const std::vector<SweepStep> steps = parse_sweep_path("topology.clusters[*].hosts[*].cpuPowerModel");
  const Json topology = experiment.space().settings_in(0, ScenarioPart::topology).without("pathToFile");
  PatchOutcome outcome;
  JsonWriter writer;
  write_settings(writer, patched(topology, std::span(steps).subspan(1), settings_of(cpu_power), outcome),
                 part_key(ScenarioPart::topology), experiment.traces(), SettingsStyle::file);
  return writer.text() + "\n";
}

}  // namespace rackcast
