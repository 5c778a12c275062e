#include "study/study.hpp"

#include "base/text.hpp"
#include "config/build/trace_catalog.hpp"
#include "study/compare.hpp"
#include "study/run_labels.hpp"
#include "study/study_tails.hpp"

namespace rackcast {
namespace {

std::map<std::string, std::string> fingerprint_traces(const Experiment& experiment, ThreadPool& pool) {
  const std::vector<std::filesystem::path> files = experiment.trace_files();
  std::vector<Fingerprint> contents(files.size());
  pool.for_each(files.size(), [&](std::size_t file) { contents[file] = fingerprint_of_file(files[file]); });
  // The runs would be made from the old content of a trace, and be recorded with the new content's fingerprint.
  if (const auto changed = experiment.traces().store().changed_files(); !changed.empty()) {
    throw InputError(Place{changed[0].string()}, "changed while it was being read; start again");
  }
  std::map<std::string, std::string> by_file;
  for (std::size_t file = 0; file < files.size(); ++file) by_file[files[file].string()] = contents[file].text();
  return by_file;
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

// The names of the figures after the original ones that a scenario uses. Runs that were stored without them are thus
// made again, while the fingerprints of all other scenarios stay as they are.
std::string later_figures_of(const Scenario& scenario) {
  std::string names;
  for (const SummaryColumn& column : summary_columns().subspan(original_summary_columns)) {
    if (column.is_used_in(scenario)) names += fmt(" {}", column.name);
  }
  return names;
}

}  // namespace

Study plan_study(const Experiment& experiment, std::size_t shards, bool writes_tables, ThreadPool& pool,
                 const Reporter& reporter) {
  check_terms_of_comparison(experiment);
  const RunGrid grid = run_grid_of(experiment);
  const std::map<std::string, std::string> traces = fingerprint_traces(experiment, pool);
  std::vector<std::string> later_figures(grid.scenarios);
  std::vector<PlannedRun> plan = plan_runs(
      experiment, pool, reporter.stop,
      [&](std::size_t index, const Scenario& scenario) { later_figures[index] = later_figures_of(scenario); });
  std::vector<Fingerprint> inputs(grid.scenarios);
  std::vector<Fingerprint> rows(grid.scenarios);
  pool.for_each_stretch(grid.scenarios, [&](std::size_t first, std::size_t end) {
    FingerprintSeries fingerprints;
    std::string text;
    for (std::size_t scenario = first; scenario < end; ++scenario) {
      throw_if_stopped(reporter.stop);
      ScenarioSources sources = experiment.sources(scenario, std::move(text.assign(results_revision).append(" ")));
      text = std::move(sources.settings);
      for (const std::filesystem::path& file : sources.trace_files) text += traces.at(file.string());
      inputs[scenario] = fingerprints.next(text += later_figures[scenario]);
      rows[scenario] = fingerprint_of(inputs[scenario].text() + labels_as_text(experiment.labels(scenario)));
    }
  });
  std::string whole = fmt("{} {} {} {} ", journal_heading(summary_columns().first(original_summary_columns)),
                          grid.seeds, grid.initial_seed, join(experiment.swept_paths(), " "));
  for (const Fingerprint& row : rows) whole += row.text();
  if (const auto horizon = experiment.horizon()) whole += fmt(" horizon {}", horizon->count());
  for (const std::string& pair : experiment.baseline()) whole += fmt(" baseline {}", pair);
  // No run depends on the currency, so with another one all runs are taken over.
  if (!experiment.currency().empty()) whole += fmt(" currency {}", experiment.currency());
  return {StudyManifest{
              {fingerprint_of(whole), shards, writes_tables}, grid, reporter.warnings.all(), experiment.period_name()},
          ResultsLayout{experiment.results_folder()},
          std::move(plan),
          std::move(inputs),
          [&experiment] { return label_runs(experiment); },
          [&experiment, &pool](const std::filesystem::path& file) { write_tracker(experiment, file, pool); },
          [&experiment, &pool] { return tails_of(experiment, pool); }};
}

void refuse_unnamed(const Experiment& experiment, std::string_view option) {
  if (experiment.is_named()) return;
  throw InputError(
      Place{experiment.file().string()},
      fmt("{} needs an experiment with a name: without one, its results go to a new folder each time", option));
}

}  // namespace rackcast
