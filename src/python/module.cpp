#include <nanobind/nanobind.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <atomic>
#include <deque>

#include "base/version.hpp"
#include "cli/experiment_options.hpp"
#include "cli/forecast_call.hpp"
#include "cli/metrics_call.hpp"
#include "climate/metrics/metrics_json.hpp"
#include "io/parquet/parquet_reader.hpp"
#include "python/generator_policy.hpp"
#include "python/json_values.hpp"
#include "python/messages.hpp"
#include "python/policy_objects.hpp"
#include "store/results_folder.hpp"
#include "store/stored_runs.hpp"
#include "study/run.hpp"

namespace rackcast::python {
namespace {

// The library's side of a call. No sink needs the GIL: Python looks here from time to time.
struct Channel {
  Warnings warnings;
  std::atomic<double> done = 0;
  std::stop_source stop;

  [[nodiscard]] Reporter reporter() {
    return {warnings, [this](double share) { done = share; }, stop.get_token()};
  }
};

std::string_view view_of(nb::handle object) {
  const auto bytes = nb::cast<nb::bytes>(object);
  return {bytes.c_str(), bytes.size()};
}

nb::bytes bytes_of(std::string_view text) { return nb::bytes(text.data(), text.size()); }

cli::Arguments arguments_of(const nb::dict& given) {
  cli::Arguments::Values values;
  for (const auto [name, words] : given) {
    std::vector<std::string>& texts = values[nb::cast<std::string>(name)];
    for (const nb::handle word : words) texts.emplace_back(view_of(word));
  }
  return cli::Arguments(std::move(values));
}

template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release released;
  return work();
}

// It borrows from `inputs`, the `Inputs` of `_inputs.py`.
void add_inputs(ExperimentSource& source, nb::handle inputs, nb::handle call, std::deque<GeneratorPolicy>& policies) {
  const auto named = [&](const char* kind) { return nb::cast<nb::dict>(inputs.attr(kind)); };
  if (!inputs.attr("content").is_none()) source.content = json_of(inputs.attr("content"), source.file);
  const Json sweep = json_of(inputs.attr("sweep"), "<sweep>");
  source.sweep.assign(sweep.members().begin(), sweep.members().end());
  for (const auto [key, object] : named("topologies")) {
    const auto name = nb::cast<std::string>(key);
    source.supplied.objects[name] = json_of(object, name);
  }
  for (const auto [key, tables] : named("traces")) {
    for (const nb::handle table : tables) source.supplied.traces[nb::cast<std::string>(key)].push_back(view_of(table));
  }
  for (const auto [key, function] : named("policies")) {
    const auto name = nb::cast<std::string>(key);
    source.supplied.policies[name] = &policies.emplace_back(name, function, call);
  }
}

nb::bytes run_study(nb::handle call, const nb::dict& given, nb::handle inputs, const nb::bytes& spare_folder) {
  const cli::Arguments arguments = arguments_of(given);
  ExperimentSource source = cli::experiment_source_of(arguments);
  const std::string_view spare = view_of(spare_folder);
  source.spare_output_folder = spare;
  std::deque<GeneratorPolicy> policies;
  add_inputs(source, inputs, call, policies);
  const Reporter reporter = nb::cast<Channel&>(call.attr("channel")).reporter();
  return bytes_of(without_gil([&] {
    ThreadPool pool(cli::threads_of(arguments));
    const Experiment experiment(source, pool, reporter);
    if (arguments.has("--resume") && experiment.results_folder().string().starts_with(spare)) {
      throw InputError(Place{source.file.string()},
                       "resume needs output or outputFolder; without them, each call has a new temporary folder");
    }
    run_experiment(experiment,
                   {.is_summary_only = arguments.has("--summary-only"), .resumes = arguments.has("--resume")}, pool,
                   reporter);
    return experiment.results_folder().string();
  }));
}

// Where the command prints its figures and then fails, the figures hold, and the reason is a warning.
nb::str metrics_text(Channel& channel, const nb::dict& given) {
  const cli::Arguments arguments = arguments_of(given);
  const Reporter reporter = channel.reporter();
  return to_python_text(without_gil([&] {
    std::string text;
    const auto add = [&](std::string_view piece) {
      throw_if_stopped(reporter.stop);
      text += piece;
    };
    const auto show = [&](const Metrics& metrics) { write_metrics_json(metrics, add); };
    for (std::string& error : cli::call_metrics(arguments, reporter, show)) reporter.warnings.add(std::move(error));
    return text;
  }));
}

nb::str forecast_text(Channel& channel, const nb::dict& given) {
  const cli::Arguments arguments = arguments_of(given);
  const Reporter reporter = channel.reporter();
  return to_python_text(without_gil([&] {
    std::string text;
    const auto show = [&](const Forecast& forecast) { text = forecast_json(forecast); };
    for (std::string& error : cli::call_forecast(arguments, reporter, show)) reporter.warnings.add(std::move(error));
    return text;
  }));
}

nb::list describe_options(const std::vector<cli::Option>& options) {
  nb::list described;
  for (const cli::Option& option : options) {
    if (option.is_by_position()) continue;
    described.append(nb::make_tuple(to_python_text(option.name()), option.value_name.empty(), option.repeats));
  }
  return described;
}

nb::list warnings_of(const Channel& channel) {
  nb::list texts;
  for (const std::string& warning : channel.warnings.all()) texts.append(to_python_text(warning));
  return texts;
}

void bind_module(nb::module_& module) {
  // A policy may keep its objects until the interpreter ends.
  nb::set_leak_warnings(false);
  translate_exceptions();
  bind_policy_objects(module);
  nb::class_<Channel>(module, "Channel", nb::is_final())
      .def(nb::init<>())
      .def("warnings", warnings_of)
      .def("progress", [](const Channel& channel) { return channel.done.load(); })
      .def("stop", [](Channel& channel) { channel.stop.request_stop(); });
  module.attr("VERSION") = to_python_text(version());
  module.attr("DEEPEST_NESTING") = deepest_json_nesting;
  module.def("run", run_study);
  module.def("metrics", metrics_text);
  module.def("forecast", forecast_text);
  module.def("metrics_options", [] { return describe_options(cli::metrics_call_options()); });
  module.def("forecast_options", [] { return describe_options(cli::forecast_call_options()); });
  module.def("runs_without_tables", [](const nb::bytes& folder) {
    return without_gil([path = view_of(folder)] { return runs_without_tables(path); });
  });
  module.def("refuse_results_folder", [](const nb::bytes& folder, const std::string& lack) {
    without_gil([&lack, path = view_of(folder)] { refuse_results_folder(path, lack); });
  });
  module.def("check_parquet",
             [](const nb::bytes& file) { without_gil([path = view_of(file)] { const ParquetReader checked(path); }); });
}

}  // namespace
}  // namespace rackcast::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro's own signature.
NB_MODULE(_core, module) { rackcast::python::bind_module(module); }
