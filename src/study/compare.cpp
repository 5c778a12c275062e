#include "study/compare.hpp"

#include <optional>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "config/schema/scalars.hpp"
#include "config/sweep/scenario_space.hpp"
#include "results/compare/baseline.hpp"
#include "results/compare/condition.hpp"
#include "store/study_files.hpp"
#include "study/run_labels.hpp"

namespace rackcast {
namespace {

// The unit in which a bare number is read at a swept path. The summary's other columns are no paths, and have none.
std::string_view unit_of_swept_path(std::string_view name) {
  std::string_view unit;
  Problems().attempt([&] { unit = bare_unit_of(*parse_sweep_path(name).back().key); });
  return unit;
}

void refuse_taken_list_names(const Experiment& experiment) {
  constexpr std::string_view taken = "scenario seed runs policy failure_model checkpoint_model memory_unit shard";
  for (const SweptPath* column : experiment.space().columns()) {
    if (!column->is_label() || (find_figure(column->text) == nullptr && !is_among(taken, to_lower(column->text)))) {
      continue;
    }
    throw InputError(
        column->definition.place(),
        fmt("the list {} has the name of a column of the results; give it another", in_quotes(column->text)));
  }
}

// Without a journal, a task that was terminated may have fit no host, or have ended for another cause.
void note_runs_with_terminated_tasks(SummaryTable& summary, const ResultsLayout& layout, Warnings& warnings) {
  std::vector<std::size_t>& rows = summary.notes.unplaceable_rows.emplace();
  const Column& terminated = summary.at("tasks_terminated");
  for (std::size_t row = 0; row < summary.rows(); ++row) {
    if (terminated.texts.empty() && terminated.number(row) > 0) rows.push_back(row);
  }
  if (rows.empty()) return;
  warnings.add(Place{layout.journal_folder().string()},
               "is missing or incomplete, so every terminated task is taken to have fit no host");
}

}  // namespace

ComparedStudy compared_study_of(const SummaryTable& summary) { return {summary, unit_of_swept_path}; }

void check_terms_of_comparison(const Experiment& experiment) {
  refuse_taken_list_names(experiment);
  if (experiment.baseline().empty()) return;
  const SummaryTable labels = label_runs(experiment);
  try {
    const BaselineRuns checked(compared_study_of(labels), experiment.baseline());
  } catch (const InputError& error) {
    throw error.within({experiment.file().string()}, "baseline: ");
  }
}

void note_unplaceable_runs(SummaryTable& summary, const RunRecords& records) {
  if (summary.notes.unplaceable_rows) return;
  std::vector<std::size_t>& rows = summary.notes.unplaceable_rows.emplace();
  for (const auto& [run, record] : records) {
    if (record.summary.tasks_unplaceable > 0) rows.push_back(run);
  }
}

SummaryTable read_compared_summary(const std::filesystem::path& folder, bool needs_unplaceable_runs,
                                   const Reporter& reporter) {
  const ResultsLayout layout{folder};
  refuse_unless_finished(layout);
  SummaryTable summary = read_study_results(folder).summary;
  if (!needs_unplaceable_runs || summary.notes.unplaceable_rows) return summary;
  const std::optional<StudyManifest> manifest = read_manifest(layout);
  const RunRecords records = manifest ? read_journals(layout, *manifest, reporter.stop) : RunRecords{};
  if (records.size() == summary.rows()) {
    note_unplaceable_runs(summary, records);
  } else {
    note_runs_with_terminated_tasks(summary, layout, reporter.warnings);
  }
  return summary;
}

}  // namespace rackcast
