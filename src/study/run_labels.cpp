#include "study/run_labels.hpp"

#include <algorithm>
#include <utility>

#include "config/sweep/scenario_space.hpp"
#include "config/tracker.hpp"
#include "io/files/safe_file.hpp"
#include "store/study_files.hpp"
#include "study/plan.hpp"

namespace rackcast {
namespace {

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

}  // namespace

SummaryTable label_runs(const Experiment& experiment) {
  const RunGrid grid = run_grid_of(experiment);
  std::vector<std::string> names{"scenario", "seed",          "topology",        "workload",
                                 "policy",   "failure_model", "checkpoint_model"};
  std::ranges::copy(experiment.swept_paths(), std::back_inserter(names));
  names.emplace_back("memory_unit");
  const ScenarioSpace& space = experiment.space();
  SummaryTable table{.notes = {.list_sizes = space.list_sizes(),
                               .baseline = experiment.baseline(),
                               .currency = experiment.currency()}};
  std::vector<std::optional<MemoryUnit>> unit_of_workload(space.variant_count(ScenarioPart::workload));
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
    std::optional<MemoryUnit>& unit = unit_of_workload[space.variant_in(scenario, ScenarioPart::workload)];
    if (!unit) unit = experiment.unsampled_scenario(scenario, 0).scenario.workload.memory_unit;
    cells.emplace_back(std::string(unit == MemoryUnit::kb ? "kB" : "MiB"));
    for (std::size_t seed = 0; seed < grid.seeds; ++seed) {
      cells[1] = grid.seed_of(seed);
      for (std::size_t column = 0; column < cells.size(); ++column) {
        add_label_cell(table.columns[column], cells[column]);
      }
    }
  }
  for (Column& column : table.columns) finish_label_column(column);
  return table;
}

void write_tracker(const Experiment& experiment, const std::filesystem::path& file, ThreadPool& pool) {
  constexpr std::size_t batch_size = 256;
  SafeFile target(file);
  target.write("[");
  for (std::size_t first = 0; first < experiment.scenario_count(); first += batch_size) {
    std::vector<std::string> texts(std::min(batch_size, experiment.scenario_count() - first));
    pool.for_each_stretch(texts.size(), [&](std::size_t begin, std::size_t end) {
      for (std::size_t scenario = first + begin; scenario < first + end; ++scenario) {
        texts[begin].append(scenario == 0 ? "\n" : ",\n").append(tracker_entry(experiment, scenario));
      }
    });
    for (const std::string& text : texts) target.write(text);
  }
  target.write(tracker_ending);
  target.commit();
}

}  // namespace rackcast
