#include "study/study.hpp"

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "base/version.hpp"
#include "io/safe_file.hpp"

namespace rackcast {
namespace {

std::map<std::string, std::string> fingerprint_traces(const Experiment& experiment, ThreadPool& pool) {
  const std::vector<std::filesystem::path> files = experiment.trace_files();
  std::vector<Fingerprint> contents(files.size());
  pool.for_each(files.size(), [&](std::size_t file) { contents[file] = fingerprint_of_file(files[file]); });
  // The runs would be of the old content, and be recorded as of the new.
  if (const auto changed = experiment.changed_trace_files(); !changed.empty()) {
    throw InputError(Place{changed[0].string()}, "changed while it was being read; start again");
  }
  std::map<std::string, std::string> by_file;
  for (std::size_t file = 0; file < files.size(); ++file) by_file[files[file].string()] = contents[file].text();
  return by_file;
}

void add_label_cell(Column& column, const SweptValue& value) {
  const std::size_t row = column.is_present.size();
  column.is_present.push_back(std::holds_alternative<std::monostate>(value) ? 0 : 1);
  const auto add = [&](CellKind kind, auto& values, const auto& cell) {
    column.kind = kind;
    values.resize(row);
    values.emplace_back(cell);
  };
  if (const auto* flag = std::get_if<bool>(&value)) add(CellKind::flag, column.integers, *flag ? 1 : 0);
  if (const auto* whole = std::get_if<std::int64_t>(&value)) add(CellKind::number, column.integers, *whole);
  if (const auto* real = std::get_if<double>(&value)) add(CellKind::number, column.reals, *real);
  if (const auto* text = std::get_if<std::string>(&value)) add(CellKind::text, column.texts, *text);
}

// Gives the last nulls their places, now that the kind is known.
void finish_label_column(Column& column) {
  const std::size_t rows = column.is_present.size();
  if (!column.integers.empty()) {
    column.integers.resize(rows);
  } else if (!column.reals.empty()) {
    column.reals.resize(rows);
  } else {
    column.kind = CellKind::text;
    column.texts.resize(rows);
  }
  if (!std::ranges::contains(column.is_present, 0)) column.is_present = {};
}

// Equal settings can be written in several ways, and the summary shows them as written.
std::string labels_as_text(const ScenarioLabels& labels) {
  JsonWriter writer(JsonWriter::Layout::compact);
  writer.value(labels.topology).value(labels.workload).value(labels.policy);
  writer.value(labels.failure_model).value(labels.checkpoint_model);
  for (const SweptValue& swept : labels.swept) {
    writer.value(swept.index());
    std::visit(
        [&]<class Value>(const Value& value) {
          if constexpr (!std::is_same_v<Value, std::monostate>) writer.value(value);
        },
        swept);
  }
  return writer.text();
}

}  // namespace

std::vector<PlannedRun> Study::missing_runs(std::size_t shard, const RunRecords& finished) const {
  std::vector<PlannedRun> missing;
  for (const PlannedRun& planned : runs_of_shard(shard)) {
    const auto known = finished.find(planned.run);
    if (known == finished.end() ||
        (terms.writes_tables && !known->second.has_tables_in(grid.folder_of(planned.run, folder())))) {
      missing.push_back(planned);
    }
  }
  return missing;
}

Study plan_study(const Experiment& experiment, std::size_t shards, bool writes_tables, ThreadPool& pool,
                 const Sinks& sinks) {
  const RunGrid grid = run_grid_of(experiment);
  const std::map<std::string, std::string> traces = fingerprint_traces(experiment, pool);
  std::vector<Fingerprint> inputs(grid.scenarios);
  std::vector<Fingerprint> rows(grid.scenarios);
  pool.for_each(grid.scenarios, [&](std::size_t scenario) {
    throw_if_stopped(sinks.stop);
    std::string text = fmt("{} {}", version(), experiment.settings(scenario));
    for (const std::filesystem::path& file : experiment.trace_files(scenario)) text += traces.at(file.string());
    inputs[scenario] = fingerprint_of(text);
    rows[scenario] = fingerprint_of(inputs[scenario].text() + labels_as_text(experiment.labels(scenario)));
  });
  std::string whole =
      fmt("{} {} {} {} ", journal_heading(), grid.seeds, grid.initial_seed, join(experiment.swept_paths(), " "));
  for (const Fingerprint& row : rows) whole += row.text();
  return {.experiment = experiment,
          .grid = grid,
          .terms = {fingerprint_of(whole), shards, writes_tables},
          .plan = plan_runs(experiment, pool, sinks.stop),
          .scenario_inputs = std::move(inputs),
          .warnings = sinks.warnings.all()};
}

void refuse_unnamed(const Experiment& experiment, std::string_view option) {
  if (experiment.is_named()) return;
  throw InputError(
      Place{experiment.file().string()},
      fmt("{} needs an experiment with a name: without one, its results go to a new folder each time", option));
}

SummaryTable label_runs(const Experiment& experiment) {
  const RunGrid grid = run_grid_of(experiment);
  std::vector<std::string> names{"scenario", "seed",          "topology",        "workload",
                                 "policy",   "failure_model", "checkpoint_model"};
  std::ranges::copy(experiment.swept_paths(), std::back_inserter(names));
  names.emplace_back("memory_unit");
  SummaryTable table;
  for (std::string& name : names) table.columns.push_back({.name = std::move(name)});
  for (std::size_t scenario = 0; scenario < grid.scenarios; ++scenario) {
    const ScenarioLabels labels = experiment.labels(scenario);
    std::vector<SweptValue> cells{static_cast<std::int64_t>(scenario),
                                  grid.initial_seed,
                                  labels.topology,
                                  labels.workload,
                                  labels.policy,
                                  labels.failure_model,
                                  labels.checkpoint_model};
    std::ranges::copy(labels.swept, std::back_inserter(cells));
    const MemoryUnit unit = experiment.unsampled_scenario(scenario, 0).scenario.workload.memory_unit;
    cells.emplace_back(std::string(unit == MemoryUnit::kb ? "kB" : "MiB"));
    for (std::size_t seed = 0; seed < grid.seeds; ++seed) {
      cells[1] = grid.seed_of(seed);
      for (std::size_t column = 0; column < cells.size(); ++column)
        add_label_cell(table.columns[column], cells[column]);
    }
  }
  for (Column& column : table.columns) finish_label_column(column);
  return table;
}

void write_tracker(const Experiment& experiment, const std::filesystem::path& file) {
  constexpr std::size_t block_bytes = std::size_t{1} << 18U;
  SafeFile target(file);
  std::string text = "[";
  for (std::size_t scenario = 0; scenario < experiment.scenario_count(); ++scenario) {
    if (text.size() >= block_bytes) target.write(std::exchange(text, {}));
    text.append(scenario == 0 ? "\n" : ",\n").append(experiment.tracker_entry(scenario));
  }
  target.write(text + "\n]\n");
  target.commit();
}

}  // namespace rackcast
