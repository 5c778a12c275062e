#include "study/fit/fit.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "config/schema/schema.hpp"
#include "engine/engine.hpp"
#include "io/files/own_files.hpp"
#include "io/files/safe_file.hpp"
#include "results/run_warnings.hpp"
#include "study/fit/fitted_topology.hpp"
#include "study/fit/least_squares.hpp"
#include "study/fit/measured_power.hpp"

namespace rackcast {
namespace {

constexpr std::size_t fewest_fit_readings = 3;  // A power model has up to three unknowns.

Scenario scenario_to_fit(const Experiment& experiment, Warnings& warnings) {
  const Place place{experiment.file().string()};
  if (experiment.scenario_count() != 1) {
    throw InputError(place, fmt("the experiment has {}; fit needs exactly one, like the system that was measured",
                                count_of(experiment.scenario_count(), "scenario")));
  }
  Scenario scenario = experiment.scenario(0, experiment.initial_seed());
  for (const Site& site : scenario.topology->sites) {
    if (!site.plants.empty()) {
      throw InputError(place,
                       fmt("{} has a plant, which hides the hosts' power from the grid; to fit, remove generation "
                           "from the topology and use readings of the hosts alone",
                           in_quotes(site.name)));
    }
    if (!site.battery || site.battery->capacity_j == 0) continue;
    throw InputError(place, fmt("{} has a battery, which hides the hosts' power from the grid; to fit, remove it from "
                                "the topology and use readings taken between the battery and the hosts",
                                in_quotes(site.name)));
  }
  if (schedule_input_of(scenario).policy_budgets.has_value()) {
    throw InputError(place, R"(the topology has a powerBudget, so its schedule depends on the power models that are )"
                            R"(to be fitted; to fit, remove the budget or set "powerEstimate": "off")");
  }
  if (experiment.runs() > 1) {
    warnings.add(place, fmt("runs is {}; fit uses only the first, with the seed {}", experiment.runs(), scenario.seed));
  }
  return scenario;
}

std::size_t count_fit_readings(const MeasuredPower& measured, std::optional<double> fit_days, Warnings& warnings) {
  const std::vector<Millis>& times = measured.times;
  std::size_t count = times.size() * 3 / 5;
  if (fit_days) {
    const Millis until = millis_or_never(std::round(*fit_days * in_ms(one_day)));
    count = static_cast<std::size_t>(std::ranges::upper_bound(times, until) - times.begin());
  }
  const std::string extent = fmt("those within the run are from {:.4g} to {:.4g} days after time zero",
                                 in_ms(times.front()) / in_ms(one_day), in_ms(times.back()) / in_ms(one_day));
  if (count < fewest_fit_readings) {
    throw InputError({measured.file}, fmt("the first {} hold {}, and a fit needs {}; {}",
                                          fit_days ? fmt("{} days", *fit_days) : "60% of the readings",
                                          count_of(count, "reading"), fewest_fit_readings, extent));
  }
  if (count == times.size()) {
    warnings.add({measured.file}, fmt("no reading is left to test the models on; {}", extent));
  }
  return count;
}

// A host's limit holds for its CPU and GPUs together.
double most_cpu_power_w(const Topology& topology) {
  double gpus_w = 0;
  for (const HostGroup& group : topology.groups) {
    gpus_w = std::max(gpus_w, group.hardware.gpu.devices * group.power.gpu.max_w);
  }
  return std::max(most_host_power_w - std::ceil(gpus_w), 0.0);
}

std::optional<PowerModel> common_cpu_model(const Topology& topology) {
  const PowerModel& first = topology.groups.front().power.cpu;
  const bool is_common =
      std::ranges::all_of(topology.groups, [&](const HostGroup& group) { return group.power.cpu == first; });
  return is_common ? std::optional(first) : std::nullopt;
}

MeterError meter_error(std::span<const double> simulated_w, std::span<const double> measured_w) {
  double relative = 0;
  double squared = 0;
  double excess_w = 0;
  double total_w = 0;
  for (std::size_t time = 0; time < measured_w.size(); ++time) {
    const double error_w = simulated_w[time] - measured_w[time];
    relative += std::abs(error_w) / measured_w[time];
    squared += error_w * error_w;
    excess_w += error_w;
    total_w += measured_w[time];
  }
  const auto count = static_cast<double>(measured_w.size());
  return {100 * relative / count, 100 * excess_w / total_w, std::sqrt(squared / count)};
}

JudgedModel judge_model(const std::optional<PowerModel>& model, std::span<const double> simulated_w,
                        std::span<const double> measured_w, std::size_t fit_readings) {
  JudgedModel judged{.model = model,
                     .on_fit = meter_error(simulated_w.first(fit_readings), measured_w.first(fit_readings)),
                     .on_all = meter_error(simulated_w, measured_w)};
  if (fit_readings < measured_w.size()) {
    judged.on_test = meter_error(simulated_w.subspan(fit_readings), measured_w.subspan(fit_readings));
  }
  return judged;
}

// If the errors of several models differ only by rounding, the first model wins, because it is the plainest. A linear
// model is thus preferred to a power law with the exponent 1.
std::size_t best_on_fit_readings(std::span<const JudgedModel> models, std::span<const double> measured_w) {
  const auto error_w = [](const JudgedModel& judged) { return judged.on_fit.rmse_w; };
  const double enough_w =
      error_w(*std::ranges::min_element(models, {}, error_w)) + (1e-9 * std::ranges::max(measured_w));
  const auto best = std::ranges::find_if(models, [&](const JudgedModel& one) { return error_w(one) <= enough_w; });
  return static_cast<std::size_t>(best - models.begin());
}

// Readings in kW, or those of a single host, would be fitted as closely as the right readings.
void refuse_readings_of_another_scale(const JudgedModel& given, const Place& readings) {
  const double ratio = 1 + (given.on_fit.bias_percent / 100);
  if (ratio >= 0.1 && ratio <= 10) return;
  throw InputError(readings,
                   fmt("the topology draws {:.4g} times what was measured; power_draw must be in W, and summed "
                       "over all hosts. If it is, give the hosts a rough cpuPowerModel to start from",
                       ratio));
}

// A fit always gives numbers, also where the readings cannot support them.
void warn_of_doubtful_fit(const PowerFit& fit, double highest_load, const Place& readings, Warnings& warnings) {
  if (!fit.given.model) {
    warnings.add("the hosts have different CPU power models, but each fitted model is one for all of them");
  }
  const PowerModel& best = fit.models[fit.best].model.value();
  if (best.curve == PowerCurve::constant) {
    warnings.add(readings,
                 "no model fits better than a constant: the simulated load does not vary over the fit "
                 "readings, or they do not rise with it; check that their times line up with the workload");
    return;
  }
  if (best.idle_w == 0) {
    warnings.add(readings,
                 "the best model has an idlePower of 0, as a better fit would need a negative one; check "
                 "that the topology has only hosts and GPUs that the meter covers");
  }
  if (highest_load < 0.5) {
    warnings.add(readings, fmt("no CPU has a load above {:.3g}% at a fit reading, so maxPower is extrapolated",
                               100 * highest_load));
  }
}

void write_judged_model(JsonWriter& writer, const JudgedModel& judged) {
  const auto on_test = [&](double MeterError::* figure) {
    return judged.on_test ? std::optional(*judged.on_test.*figure) : std::nullopt;
  };
  const Json keys = judged.keys();
  writer.begin_object();
  for (const JsonMember& member : keys.members()) member.value.write_to(writer.key(member.key));
  writer.key("mape_fit").value(judged.on_fit.mape_percent);
  writer.key("mape_test").value(on_test(&MeterError::mape_percent));
  writer.key("bias_test").value(on_test(&MeterError::bias_percent));
  writer.key("mape_all").value(judged.on_all.mape_percent);
  writer.key("bias_all").value(judged.on_all.bias_percent);
  writer.key("rmse_fit_w").value(judged.on_fit.rmse_w);
  writer.key("rmse_test_w").value(on_test(&MeterError::rmse_w));
  writer.end_object();
}

}  // namespace

Json JudgedModel::keys() const { return model ? settings_of(*model) : Json::of_object({{"modelType", Json()}}); }

PowerFit fit_power(const Experiment& experiment, const FitOptions& options, ThreadPool& pool,
                   const Reporter& reporter) {
  const Scenario scenario = scenario_to_fit(experiment, reporter.warnings);
  const Topology& topology = *scenario.topology;
  MeasuredPower measured = read_measured_power(options.measured, scenario.workload.time_zero, reporter.warnings);
  const Schedule schedule = make_schedule(schedule_input_of(scenario), reporter);
  if (const std::vector<RunWarning> warnings = warnings_of_schedule(schedule, topology); !warnings.empty()) {
    throw InputError({experiment.file().string()},
                     fmt("a fit needs all the work that the meter saw, but {}", warnings.front().message));
  }
  keep_within_run(measured, scenario.workload.time_zero, schedule.end, reporter.warnings);
  const std::size_t count = count_fit_readings(measured, options.fit_days, reporter.warnings);

  const LoadSamples samples(schedule, topology, measured.times, reporter.stop);
  if (std::ranges::max(samples.powered_hosts().first(count)) == 0) {
    throw InputError({measured.file}, "every host is off or booting at every fit reading, so there is nothing to fit");
  }
  const FitProblem problem{samples, std::span(measured.power_w).first(count), most_cpu_power_w(topology)};
  PowerFit fit{.fit_readings = count,
               .test_readings = measured.times.size() - count,
               .given = judge_model(common_cpu_model(topology), samples.power_w(), measured.power_w, count)};
  refuse_readings_of_another_scale(fit.given, {measured.file});
  for (const PowerModel& model : fit_every_curve(problem, pool, reporter.stop)) {
    fit.models.push_back(judge_model(model, predicted_power_w(samples, model), measured.power_w, count));
  }
  fit.best = best_on_fit_readings(fit.models, problem.measured_w);
  warn_of_doubtful_fit(fit, samples.highest_load(count), {measured.file}, reporter.warnings);
  return fit;
}

std::string fit_json(const PowerFit& fit) {
  JsonWriter writer;
  writer.begin_object().key("fit_readings").value(fit.fit_readings).key("test_readings").value(fit.test_readings);
  write_judged_model(writer.key("given"), fit.given);
  write_judged_model(writer.key("best"), fit.models[fit.best]);
  writer.key("models").begin_list();
  for (const JudgedModel& judged : fit.models) write_judged_model(writer, judged);
  return writer.end_list().end_object().text() + "\n";
}

void write_fitted_topology(const std::filesystem::path& file, const Experiment& experiment, const FitOptions& options,
                           const PowerFit& fit) {
  if (file.empty()) throw InputError("--write is empty; it must name a file");
  std::vector<std::filesystem::path> inputs = experiment.trace_files();
  inputs.insert(inputs.end(), {experiment.file(), options.measured});
  for (const std::filesystem::path& input : inputs) {
    if (std::error_code is_absent; std::filesystem::equivalent(file, input, is_absent)) {
      throw InputError({file.string()}, "this is an input of the fit, which the fitted topology must not replace");
    }
  }
  const std::string topology = topology_with_power_model(experiment, fit.models[fit.best].model.value());
  write_own_file(file, [&] { write_file(file, topology); });
}

}  // namespace rackcast
