#include "store/study_files.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "io/files/safe_file.hpp"
#include "io/parquet/parquet_reader.hpp"
#include "io/text/csv_records.hpp"
#include "io/text/text_file.hpp"
#include "store/earlier_results.hpp"
#include "store/row_tables.hpp"

namespace rackcast {
namespace {

// Setting a folder up moves the tables of other studies away, but an earlier release may have set this folder up.
void warn_of_leftover_folders(const FinishedStudy& study, Warnings& warnings) {
  const std::filesystem::path tables = study.layout.folder / "raw-output";
  std::vector<std::pair<std::int64_t, std::int64_t>> leftovers;
  for (const RunFolder& folder : run_folders_in(study.layout.folder)) {
    const std::optional<std::size_t> run = study.manifest.grid.run_of(folder.scenario, folder.seed);
    if ((!run || !study.records.at(*run).tables) && !folder.tables().empty()) {
      leftovers.emplace_back(folder.scenario, folder.seed);
    }
  }
  if (leftovers.empty()) return;
  const auto [scenario, seed] = std::ranges::min(leftovers);
  warnings.add(
      Place{tables.string()},
      fmt("{} left by an earlier experiment, and not in the summary; the first is {}/seed={}",
          count_of(leftovers.size(), "run folder") + (leftovers.size() == 1 ? " is" : " are"), scenario, seed));
}

void write_row_table(const RowTable& kind, const FinishedStudy& study, Warnings& warnings) {
  const SummaryTable table = kind.table_of(study.records);
  if (table.rows() == 0) return;
  const std::filesystem::path parquet = kind.parquet_in(study.layout);
  const std::filesystem::path csv = kind.csv_in(study.layout);
  write_study_file(study.layout, parquet, warnings, [&] { write_summary_parquet(table, parquet); });
  write_study_file(study.layout, csv, warnings, [&] { write_summary_csv(table, csv); });
}

bool is_whole_summary_csv(const std::filesystem::path& file, std::size_t runs) {
  std::string text;
  if (!Problems().attempt([&] { text = read_bytes(file, SIZE_MAX); })) return false;
  const bool has_last_line_end = text.ends_with('\n');
  std::vector<std::size_t> widths;
  for (CsvRecords records(text, ','); records.next();) {
    if (records.fields().size() > 1 || !records.fields()[0].empty()) widths.push_back(records.fields().size());
  }
  // An editor may drop the last line end, but no cell.
  return widths.size() > runs && (has_last_line_end || (!text.ends_with('\0') && widths.back() >= widths.front()));
}

}  // namespace

void RunWarningTally::add(std::size_t run, std::span<const RunWarning> warnings) {
  for (std::size_t index = 0; index < warnings.size(); ++index) {
    const RunWarning& warning = warnings[index];
    if (std::ranges::contains(warnings.first(index), warning.kind, &RunWarning::kind)) continue;
    Kind& kind = kinds_[warning.kind];
    if (kind.runs++ > 0 && kind.first.first < run) continue;
    kind.first = {run, index};
    kind.message = warning.message;
  }
}

std::vector<std::string> RunWarningTally::warnings(const RunGrid& grid) const {
  std::map<std::pair<std::size_t, std::size_t>, const Kind*> in_order;
  for (const auto& [name, kind] : kinds_) in_order[kind.first] = &kind;
  std::vector<std::string> warnings;
  for (const auto& [first, kind] : in_order) {
    std::string where = grid.size() == 1 ? "" : fmt("{}: ", grid.describe(first.first));
    if (kind->runs > 1) {
      where = fmt("in {} of {}, such as {}", with_thousands(kind->runs), count_of(grid.size(), "run"), where);
    }
    warnings.push_back(where + kind->message);
  }
  return warnings;
}

StudyResults write_study_files(FinishedStudy study, const Reporter& reporter) {
  const ResultsLayout& layout = study.layout;
  StudyResults results{layout.folder, std::move(study.labels), study.manifest.warnings, study.manifest.period};
  RunWarningTally tally;
  std::vector<RunSummary*> summaries;
  for (auto& [run, record] : study.records) {
    tally.add(run, record.warnings);
    summaries.push_back(&record.summary);
  }
  invariant(summaries.size() == results.summary.rows(), "every run has finished");
  std::ranges::move(tally.warnings(study.manifest.grid), std::back_inserter(results.warnings));
  if (study.tails) std::ranges::move(add_tails(*study.tails, summaries), std::back_inserter(results.warnings));
  add_figures(results.summary, [&](std::size_t run) -> const RunSummary& { return *summaries[run]; });
  for (const std::string& warning : results.warnings) reporter.warnings.add(warning);
  warn_of_leftover_folders(study, reporter.warnings);

  write_file(layout.warnings(), JsonWriter().list(results.warnings).text() + "\n");
  remove_temporary_files(layout);
  write_study_file(layout, layout.tracker(), reporter.warnings, [&] { study.write_tracker(layout.tracker()); });
  for (const RowTable& table : row_tables) write_row_table(table, study, reporter.warnings);
  write_study_file(layout, layout.summary_parquet(), reporter.warnings,
                   [&] { write_summary_parquet(results.summary, layout.summary_parquet()); });
  write_study_file(layout, layout.summary_csv(), reporter.warnings,
                   [&] { write_summary_csv(results.summary, layout.summary_csv()); });
  if (study.write_report) study.write_report(results, study.manifest.grid, study.records, reporter.warnings);
  return results;
}

void refuse_unless_finished(const ResultsLayout& layout) {
  if (std::error_code is_absent; exists(layout.summary_parquet(), is_absent)) return;
  refuse_results_folder(layout.folder, "there is no summary.parquet here, so no study has finished");
}

StudyResults read_study_results(const std::filesystem::path& folder) {
  const ResultsLayout layout{folder};
  const StudyManifest manifest = read_manifest(layout).value_or(StudyManifest{});
  StudyResults results{.folder = folder, .period = manifest.period};
  try {
    results.summary = read_summary_parquet(layout.summary_parquet());
    Warnings none;
    std::error_code is_absent;
    const Json warnings = exists(layout.warnings(), is_absent) ? read_json(layout.warnings(), none) : Json();
    for (const Json& warning : warnings.items()) results.warnings.emplace_back(warning.text());
  } catch (const InputError& error) {
    throw error.followed_by(fmt("; {}", how_to_mend_results));
  }
  return results;
}

bool is_whole_tracker(const std::filesystem::path& file) {
  // The file of a large study is not worth parsing if it still has our own ending.
  if (file_ends_with(file, tracker_ending)) return true;
  if (std::error_code is_absent; !is_regular_file(file, is_absent)) return false;
  Json json;
  Warnings none;
  Problems().attempt([&] { json = read_json(file, none); });
  return json.is_list();
}

std::optional<std::filesystem::path> damaged_study_file(const StudyResults& results) {
  const ResultsLayout layout{results.folder};
  std::error_code is_absent;
  if (exists(layout.summary_csv(), is_absent) && !is_whole_summary_csv(layout.summary_csv(), results.summary.rows())) {
    return layout.summary_csv();
  }
  for (const RowTable& table : row_tables) {
    std::filesystem::path csv = table.csv_in(layout);
    std::filesystem::path parquet = table.parquet_in(layout);
    if (exists(csv, is_absent) && !is_whole_summary_csv(csv, 1)) return csv;
    if (exists(parquet, is_absent) && !is_whole_parquet(parquet)) return parquet;
  }
  if (exists(layout.tracker(), is_absent) && !is_whole_tracker(layout.tracker())) return layout.tracker();
  return std::nullopt;
}

std::vector<std::pair<std::int64_t, std::int64_t>> runs_without_tables(const std::filesystem::path& folder) {
  const ResultsLayout layout{folder};
  const ParquetReader summary(layout.summary_parquet());
  for (const char* name : {"scenario", "seed"}) summary.require(name);
  std::vector<std::pair<std::int64_t, std::int64_t>> runs;
  const std::optional<StudyManifest> manifest = read_manifest(layout);
  if (std::error_code error; !manifest || !exists(folder / "raw-output", error)) return runs;
  for (const auto& [run, record] : read_journals(layout, *manifest, {})) {
    if (!record.tables) runs.emplace_back(record.scenario, record.seed);
  }
  return runs;
}

}  // namespace rackcast
