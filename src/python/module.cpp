#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>

#include "base/time_left.hpp"
#include "base/version.hpp"
#include "climate/forecast/forecast_json.hpp"
#include "climate/metrics/metrics_json.hpp"
#include "commands/climate_commands.hpp"
#include "commands/compare_command.hpp"
#include "commands/study_commands.hpp"
#include "commands/twin_command.hpp"
#include "io/parquet/parquet_reader.hpp"
#include "python/function_policy.hpp"
#include "python/json_values.hpp"
#include "python/messages.hpp"
#include "python/policy_objects.hpp"
#include "results/compare/comparison_formats.hpp"
#include "store/results_folder.hpp"
#include "store/study_files.hpp"
#include "twin/twin_json.hpp"

namespace rackcast::python {
namespace {

// The library's side of a call. Reporting needs no GIL, because Python polls this object.
class Channel {
 public:
  Warnings warnings;
  std::stop_source stop;

  [[nodiscard]] Reporter reporter() {
    return {warnings, [this](double share) { note(share); }, stop.get_token()};
  }

  // The share that is done, and the seconds that are left or None.
  [[nodiscard]] std::pair<double, std::optional<double>> progress() {
    const std::scoped_lock lock(mutex_);
    return {done_, time_left_.seconds()};
  }

 private:
  void note(double share) {
    const std::scoped_lock lock(mutex_);
    done_ = share;
    time_left_.note(share, std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count());
  }

  std::mutex mutex_;
  double done_ = 0;
  TimeLeft time_left_;
};

std::string_view view_of(nb::handle object) {
  const auto bytes = nb::cast<nb::bytes>(object);
  return {bytes.c_str(), bytes.size()};
}

nb::bytes bytes_of(std::string_view text) { return nb::bytes(text.data(), text.size()); }

const char* python_kind_of(const Option& option) {
  const OptionKind kind = option.reader.kind;
  if (kind == OptionKind::file || kind == OptionKind::folder) return option.repeats() ? "paths" : "path";
  if (kind == OptionKind::entries) return "dict";
  if (option.repeats()) return "list";
  return kind == OptionKind::flag ? "flag" : "scalar";
}

// Tells `_options.py` the name of each option that Python offers, and which kind of value it takes.
template <class Command>
nb::dict kinds_of_options() {
  nb::dict kinds;
  Command command;
  for (const Option& option : command.options()) {
    if (option.is_in_python) kinds[to_python_text(option.name())] = python_kind_of(option);
  }
  return kinds;
}

// `given` is the `OptionValues` of `_options.py`.
template <class Command>
Command command_with(const nb::dict& given) {
  Command command;
  for (const Option& option : command.options()) {
    for (const nb::handle texts : given.get(to_python_text(option.name()), nb::list())) {
      std::vector<std::string_view> entry;
      for (const nb::handle text : texts) entry.push_back(view_of(text));
      const bool is_entry = option.reader.kind == OptionKind::entries;
      option.reader.read({option.name(), entry.front(), is_entry ? entry : std::vector<std::string_view>()});
    }
  }
  return command;
}

template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release released;
  return work();
}

// Called on the working thread. The bytes live as long as `inputs`.
std::vector<std::string_view> tables_for_seed(nb::handle inputs, nb::handle call, const std::string& name,
                                              std::int64_t seed) {
  const nb::gil_scoped_acquire gil;
  const nb::object tables = inputs.attr("tables_for_seed")(call, name, seed);
  if (tables.is_none()) throw Stopped();
  std::vector<std::string_view> views;
  for (const nb::handle table : tables) views.push_back(view_of(table));
  return views;
}

// The source borrows from `inputs`, which is the `Inputs` of `_inputs.py`.
void add_inputs(ExperimentSource& source, nb::handle inputs, nb::handle call, std::deque<FunctionPolicy>& policies) {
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
  for (const auto [key, function] : named("workload_functions")) {
    const auto name = nb::cast<std::string>(key);
    source.supplied.workloads_by_seed[name] = [=](std::int64_t seed) {
      return tables_for_seed(inputs, call, name, seed);
    };
  }
  for (const auto role : {FunctionPolicy::Role::policy, FunctionPolicy::Role::order}) {
    for (const auto [key, function] : named(role == FunctionPolicy::Role::policy ? "policies" : "orders")) {
      const auto name = nb::cast<std::string>(key);
      source.supplied.policies[name] = &policies.emplace_back(name, role, function, call);
    }
  }
}

nb::bytes run_study(nb::handle call, const nb::dict& given, nb::handle inputs, const nb::bytes& spare_folder) {
  auto command = command_with<RunCommand>(given);
  command.source.spare_output_folder = view_of(spare_folder);
  std::deque<FunctionPolicy> policies;
  add_inputs(command.source, inputs, call, policies);
  const Reporter reporter = nb::cast<Channel&>(call.attr("channel")).reporter();
  std::string folder;
  const auto keep = [&](const Experiment& experiment, const RunOutcome&) { folder = experiment.results_folder(); };
  without_gil([&] { command.execute(reporter, keep); });
  return bytes_of(folder);
}

std::string json_of_figures(const std::stop_token& stop, const HistoryComparison& comparison) {
  std::string text;
  write_metrics_json(comparison, [&](std::string_view piece) {
    throw_if_stopped(stop);
    text += piece;
  });
  return text;
}

std::string json_of_figures(const std::stop_token& /*stop*/, const Forecast& forecast) {
  return forecast_json(forecast);
}

std::string json_of_figures(const std::stop_token& /*stop*/, const ComparedStudy& /*study*/,
                            const Comparison& comparison) {
  return comparison_json(comparison);
}

// Where the program prints its figures and then fails, the figures hold, so Python gets the reason as a warning. A
// comparison that leaves no row gives an empty frame.
template <class Command>
nb::str json_of_command(Channel& channel, const nb::dict& given) {
  const auto command = command_with<Command>(given);
  const Reporter reporter = channel.reporter();
  std::string text;
  const auto show = [&](const auto&... figures) { text = json_of_figures(reporter.stop, figures...); };
  without_gil([&] {
    for (const std::string& error : command.execute(reporter, show)) reporter.warnings.add(error);
  });
  return to_python_text(text);
}

nb::str json_of_twin(Channel& channel, const nb::dict& given) {
  const auto command = command_with<TwinCommand>(given);
  const Reporter reporter = channel.reporter();
  return to_python_text(without_gil([&] { return twin_json(command.execute(reporter)); }));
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
      .def("progress", &Channel::progress)
      .def("stop", [](Channel& channel) { channel.stop.request_stop(); });
  module.attr("VERSION") = to_python_text(version());
  module.attr("DEEPEST_NESTING") = deepest_json_nesting;
  module.def("run", run_study);
  module.def("metrics", json_of_command<MetricsCommand>);
  module.def("forecast", json_of_command<ForecastCommand>);
  module.def("compare", json_of_command<CompareCommand>);
  module.def("compare_options", kinds_of_options<CompareCommand>);
  module.def("twin", json_of_twin);
  module.def("twin_options", kinds_of_options<TwinCommand>);
  module.def("run_options", kinds_of_options<RunCommand>);
  module.def("metrics_options", kinds_of_options<MetricsCommand>);
  module.def("forecast_options", kinds_of_options<ForecastCommand>);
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
