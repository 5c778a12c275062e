#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/text_table.hpp"

namespace rackcast::cli {
namespace {

std::string power_model_name(const JudgedModel& judged) {
  return judged.model ? std::string(judged.keys().find("modelType")->text()) : "several";
}

std::string curve_parameter_text(const PowerModel& model) {
  const std::optional<CurveParameter>& parameter = definition_of(model.curve).parameter;
  if (!parameter) return "";
  const std::string text = fmt("{} {}", parameter->key, readable(model.parameter));
  return parameter->fit_with_dvfs ? text + (model.dvfs ? ", dvfs" : ", no dvfs") : text;
}

TextRow judged_model_row(std::string role, const JudgedModel& judged) {
  TextRow row{std::move(role), power_model_name(judged)};
  if (const std::optional<PowerModel>& model = judged.model) {
    row.insert(row.end(), {readable(model->idle_w), readable(model->max_w), curve_parameter_text(*model)});
  }
  row.resize(5);
  row.insert(row.end(), {fmt("{:.1f}", judged.on_fit.rmse_w), fmt("{:.2f}%", judged.on_fit.mape_percent)});
  if (const std::optional<MeterError>& test = judged.on_test) {
    row.insert(row.end(), {fmt("{:.2f}%", test->mape_percent), fmt("{:+.2f}%", test->bias_percent)});
  }
  return row;
}

std::string fit_text(const PowerFit& fit) {
  const JudgedModel& best = fit.models[fit.best];
  std::vector<TextRow> rows{
      {"", "Model", "Idle W", "Max W", "Shape", "Fit RMSE W", "Fit MAPE", "Test MAPE", "Test bias"},
      judged_model_row("given", fit.given)};
  for (const JudgedModel& judged : fit.models) rows.push_back(judged_model_row(&judged == &best ? "best" : "", judged));
  std::string text =
      fmt("The topology as given is {:.2f}% off over all {} (bias {:+.2f}%).\n", fit.given.on_all.mape_percent,
          count_of(fit.fit_readings + fit.test_readings, "reading"), fit.given.on_all.bias_percent);
  text += fmt("\n{}\nBest on the first {}: {}.", text_table(rows, "llrrlrrrr"), count_of(fit.fit_readings, "reading"),
              power_model_name(best));
  if (best.on_test) {
    text += fmt(" It is {:.2f}% off on the {} held out.", best.on_test->mape_percent,
                count_of(fit.test_readings, "reading"));
  }
  return text + "\n";
}

}  // namespace

int run_fit(const FitCommand& command, Console& console) {
  ThreadPool pool(command.threads.value());
  const Reporter reporter = console.reporter(false);
  const Experiment experiment(command.source, pool, reporter);
  const PowerFit fit = fit_power(experiment, command.request, pool, reporter);
  console.print(command.prints_json ? fit_json(fit) : fit_text(fit));
  if (const auto& file = command.fitted_topology) {
    write_fitted_topology(*file, experiment, command.request, fit);
    if (!command.prints_json) console.print(fmt("The topology with that model is in {}\n", file->string()));
  }
  return 0;
}

}  // namespace rackcast::cli
