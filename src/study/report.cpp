#include "study/report.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <ranges>
#include <span>
#include <utility>

#include "base/text.hpp"
#include "results/report/chart_data.hpp"
#include "results/report/page.hpp"
#include "results/report/shown_runs.hpp"
#include "results/report/study_page.hpp"
#include "store/earlier_results.hpp"
#include "store/results_lock.hpp"
#include "study/compare.hpp"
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

// A page has room for the charts of few runs. Runs that were taken over from an earlier study can have charts that
// this one would not give them; those come last.
std::map<std::size_t, std::string_view> choose_charts(const RunGrid& grid, const RunRecords& records,
                                                      std::span<const std::size_t> featured,
                                                      const ReportChoices& choices, Warnings& warnings) {
  enum class Claim : std::uint8_t { is_featured, is_first, was_asked_for, is_usual, is_left_over };
  std::vector<std::pair<Claim, std::size_t>> charted;
  for (const auto& [run, record] : records) {
    if (!is_current_chart_data(record.charts)) continue;
    Claim claim = gets_charts(grid, run) ? Claim::is_usual : Claim::is_left_over;
    if (record.was_asked_for) claim = Claim::was_asked_for;
    if (std::ranges::contains(choices.first_scenarios, grid.scenario_of(run))) claim = Claim::is_first;
    if (std::ranges::contains(featured, run)) claim = Claim::is_featured;
    charted.emplace_back(claim, run);
  }
  std::ranges::sort(charted);
  if (charted.size() > most_charted_runs && charted[most_charted_runs].first == Claim::is_first) {
    warnings.add(fmt("a report has the charts of at most {} runs, so it lacks some of those that were asked for",
                     most_charted_runs));
  }
  std::map<std::size_t, std::string_view> charts;
  for (const auto& [claim, run] : charted | std::views::take(most_charted_runs)) charts[run] = records.at(run).charts;
  return charts;
}

// The result borrows the records.
std::vector<FirstRun> first_runs_of(const RunGrid& grid, const RunRecords& records) {
  std::vector<FirstRun> first_runs;
  for (const auto& [run, record] : records) {
    if (run % grid.seeds == 0) first_runs.push_back({grid.scenario_of(run), record.periods, record.cost_basis});
  }
  return first_runs;
}

GroupsByScenario groups_by_scenario(const RunGrid& grid, const RunRecords& records) {
  GroupsByScenario groups;
  for (const auto& [run, record] : records) {
    if (!record.groups.empty()) groups[grid.scenario_of(run)].emplace_back(record.groups);
  }
  return groups;
}

void write_report_against(const StudyResults& results, const RunGrid& grid, const RunRecords& records,
                          Warnings& warnings, const ReportChoices& choices) {
  // A run's warnings are made of its figures and of the settings that it used, so they may be shown. Warnings about
  // the input files are only counted.
  RunWarningTally tally;
  for (const auto& [run, record] : records) tally.add(run, record.warnings);
  const std::vector<std::string> shown = tally.warnings(grid);
  SummaryTable summary = results.summary;
  note_unplaceable_runs(summary, records);
  std::vector<std::string> written = choices.baseline.empty() ? summary.notes.baseline : choices.baseline;
  if (written.empty()) written = {"0"};
  ComparedStudy study = compared_study_of(summary);
  // The user names the baseline by the settings as they were written, so it is found before any key is hidden.
  const BaselineRuns baseline(study, written);
  hide_unused_keys(study);
  const StudyPage page{
      .title = page_title_of(results.folder),
      .study = study,
      .baseline = baseline,
      .warnings = {.shown = shown, .count = std::max(results.warnings.size(), shown.size())},
      .charts = choose_charts(grid, records, Recommendations(study).featured_runs(), choices, warnings),
      .period = results.period,
      .first_runs = first_runs_of(grid, records),
      .groups = groups_by_scenario(grid, records)};
  const ResultsLayout layout{results.folder};
  write_study_file(layout, layout.report(), warnings, [&] { write_study_page(page, layout.report()); });
}

}  // namespace

bool gets_charts(const RunGrid& grid, std::size_t run) {
  if (grid.size() <= most_charted_runs) return true;
  const std::size_t scenario = grid.scenario_of(run);
  return run % grid.seeds == 0 && (scenario * most_charted_runs) % grid.scenarios < most_charted_runs;
}

std::vector<std::size_t> featured_runs_of(const SummaryTable& summary) {
  return Recommendations(compared_study_of(summary)).featured_runs();
}

void write_study_report(const StudyResults& results, const RunGrid& grid, const RunRecords& records,
                        Warnings& warnings) {
  write_report_against(results, grid, records, warnings, {});
}

std::filesystem::path rewrite_study_report(const std::filesystem::path& folder, const ReportChoices& choices,
                                           const Reporter& reporter) {
  const ResultsLayout layout{folder};
  refuse_unless_finished(layout);
  const ResultsLock lock(layout, reporter);
  rewrite_locked_report(layout, choices, reporter);
  return layout.report();
}

void rewrite_locked_report(const ResultsLayout& layout, const ReportChoices& choices, const Reporter& reporter) {
  const StudyResults results = read_study_results(layout.folder);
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
    write_report_against(results, grid, records, reporter.warnings, choices);
  } catch (const InputError& error) {
    throw error.within({layout.summary_parquet().string()});
  }
}

}  // namespace rackcast
