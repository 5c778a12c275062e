#include "study/report.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "results/report/chart_data.hpp"
#include "results/report/page.hpp"
#include "results/report/study_page.hpp"
#include "store/earlier_results.hpp"
#include "store/results_lock.hpp"
#include "study/shown_settings.hpp"

namespace rackcast {
namespace {

// The page needs none of these files, but without a warning it would make the results look whole.
void warn_of_damaged_results(const StudyResults& results, const RunGrid& grid, const RunRecords& records,
                             Warnings& warnings) {
  if (const auto file = damaged_study_file(results)) {
    warnings.add(Place{file->string()}, fmt("is cut short; {}", how_to_mend_results));
  }
  if (records.size() < grid.size()) {
    warnings.add(Place{ResultsLayout{results.folder}.journal_folder().string()},
                 fmt("lacks {}, so charts may be missing; {}", count_of(grid.size() - records.size(), "run"),
                     how_to_mend_results));
  }
  for (const auto& [run, record] : records) {
    const std::filesystem::path folder = grid.folder_of(run, results.folder);
    const auto table = record.damaged_table_in(folder);
    // A table that is gone was more likely removed to make room.
    if (std::error_code is_absent; !table || !exists(*table, is_absent)) continue;
    warnings.add(Place{table->string()}, fmt("is not as its run left it; {}", how_to_mend_results));
    return;
  }
}

void write_report_against(const StudyResults& results, const RunGrid& grid, const RunRecords& records,
                          Warnings& warnings, std::string_view baseline) {
  // A run's warnings are made of its figures and of the settings that it used, so they may be shown. Warnings about
  // the input files are only counted.
  RunWarningTally tally;
  for (const auto& [run, record] : records) tally.add(run, record.warnings);
  const std::vector<std::string> shown = tally.warnings(grid);
  const SummaryTable summary = public_summary_of(results.summary);
  std::vector<bool> has_unplaceable_tasks(summary.rows());
  for (const auto& [run, record] : records) has_unplaceable_tasks[run] = record.summary.tasks_unplaceable > 0;
  StudyPage page{.title = page_title_of(results.folder),
                 .summary = summary,
                 .settings = label_settings(summary),
                 .has_unplaceable_tasks = std::move(has_unplaceable_tasks),
                 .warnings = {.shown = shown, .count = std::max(results.warnings.size(), shown.size())},
                 .baseline = baseline};
  // Runs that were taken over from an earlier study can have charts that this one would not give them.
  for (const bool is_chosen : {true, false}) {
    for (const auto& [run, record] : records) {
      if (page.charts.size() < most_charted_runs && is_current_chart_data(record.charts) &&
          gets_charts(grid, run) == is_chosen) {
        page.charts[run] = record.charts;
      }
    }
  }
  const ResultsLayout layout{results.folder};
  write_study_file(layout, layout.report(), warnings, [&] { write_study_page(page, layout.report()); });
}

}  // namespace

bool gets_charts(const RunGrid& grid, std::size_t run) {
  if (grid.size() <= most_charted_runs) return true;
  const std::size_t scenario = grid.scenario_of(run);
  return run % grid.seeds == 0 && (scenario * most_charted_runs) % grid.scenarios < most_charted_runs;
}

void write_study_report(const StudyResults& results, const RunGrid& grid, const RunRecords& records,
                        Warnings& warnings) {
  write_report_against(results, grid, records, warnings, "0");
}

std::filesystem::path rewrite_study_report(const std::filesystem::path& folder, std::string_view baseline,
                                           const Reporter& reporter) {
  const ResultsLayout layout{folder};
  if (std::error_code error; !exists(layout.summary_parquet(), error)) {
    refuse_results_folder(folder, "there is no summary.parquet here, so no study has finished");
  }
  const ResultsLock lock(layout, reporter);
  const StudyResults results = read_study_results(folder);
  const std::optional<StudyManifest> manifest = read_manifest(layout);
  const bool has_journals = manifest && manifest->grid.size() == results.summary.rows();
  const RunGrid grid = has_journals ? manifest->grid : RunGrid{};
  const RunRecords records = has_journals ? read_journals(layout, *manifest, reporter.stop) : RunRecords{};
  if (std::error_code is_absent; !has_journals && exists(layout.manifest(), is_absent)) {
    reporter.warnings.add(Place{layout.manifest().string()},
                          fmt("does not describe this summary, so charts are missing; {}", how_to_mend_results));
  }
  warn_of_damaged_results(results, grid, records, reporter.warnings);
  try {
    write_report_against(results, grid, records, reporter.warnings, baseline);
  } catch (const InputError& error) {
    throw error.within({layout.summary_parquet().string()});
  }
  return layout.report();
}

}  // namespace rackcast
