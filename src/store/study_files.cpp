#include "store/study_files.hpp"

#include <algorithm>
#include <fstream>

#include "base/text.hpp"
#include "io/files/safe_file.hpp"
#include "store/earlier_results.hpp"
#include "study/report.hpp"
#include "study/run_labels.hpp"

namespace rackcast {
namespace {

// Setting a folder up moves such tables away, but an earlier release may have set this one up.
void warn_of_leftover_folders(const FinishedStudy& study, Warnings& warnings) {
  const std::filesystem::path tables = study.layout.folder / "raw-output";
  std::vector<std::pair<std::int64_t, std::int64_t>> leftovers;
  for (const RunFolder& folder : run_folders_in(study.layout.folder)) {
    const std::optional<std::size_t> run = study.outline.grid.run_of(folder.scenario, folder.seed);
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

void write_warnings(const std::filesystem::path& file, std::span<const std::string> warnings) {
  JsonWriter writer;
  writer.begin_list();
  for (const std::string& warning : warnings) writer.value(warning);
  write_file(file, writer.end_list().text() + "\n");
}

// Under its header. A label may hold line ends, so there can be more.
bool has_a_line_for_each_run(const std::filesystem::path& csv, std::size_t runs) {
  std::ifstream source(csv, std::ios::binary);
  std::size_t lines = 0;
  std::string header;
  std::string last;
  for (std::string line; std::getline(source, line);) {
    if (trim(line).empty()) continue;
    if (lines++ == 0) header = line;
    last.swap(line);
  }
  if (lines <= runs) return false;
  // An editor may drop the last line end, but no cell.
  return file_ends_with(csv, "\n") ||
         (!last.contains('\0') && std::ranges::count(last, ',') >= std::ranges::count(header, ','));
}

}  // namespace

void FindingTally::add(std::size_t run, std::span<const Finding> findings) {
  for (std::size_t index = 0; index < findings.size(); ++index) {
    const Finding& finding = findings[index];
    if (std::ranges::contains(findings.first(index), finding.kind, &Finding::kind)) continue;
    Kind& kind = kinds_[finding.kind];
    if (kind.runs++ > 0 && kind.first.first < run) continue;
    kind.first = {run, index};
    kind.message = finding.message;
  }
}

std::vector<std::string> FindingTally::warnings(const RunGrid& grid) const {
  std::map<std::pair<std::size_t, std::size_t>, const Kind*> in_order;
  for (const auto& [name, kind] : kinds_) in_order[kind.first] = &kind;
  std::vector<std::string> warnings;
  for (const auto& [first, kind] : in_order) {
    std::string where = grid.size() == 1 ? "" : fmt("{}: ", grid.describe(first.first));
    if (kind->runs > 1) {
      where = fmt("in {} of {}, such as {}", with_thousands(static_cast<long long>(kind->runs)),
                  count_of(grid.size(), "run"), where);
    }
    warnings.push_back(where + kind->message);
  }
  return warnings;
}

StudyResults write_study_files(FinishedStudy study, const Reporter& reporter) {
  const ResultsLayout& layout = study.layout;
  StudyResults results{layout.folder, std::move(study.labels), study.outline.warnings};
  FindingTally tally;
  std::vector<const RunSummary*> summaries;
  for (const auto& [run, record] : study.records) {
    tally.add(run, record.findings);
    summaries.push_back(&record.summary);
  }
  invariant(summaries.size() == results.summary.rows(), "every run has finished");
  add_figures(results.summary, [&](std::size_t run) -> const RunSummary& { return *summaries[run]; });
  std::ranges::move(tally.warnings(study.outline.grid), std::back_inserter(results.warnings));
  for (const std::string& warning : results.warnings) reporter.warnings.add(warning);
  warn_of_leftover_folders(study, reporter.warnings);

  write_warnings(layout.warnings(), results.warnings);
  remove_drafts(layout);
  write_study_file(layout, layout.tracker(), reporter.warnings, [&] { study.write_tracker(layout.tracker()); });
  write_study_file(layout, layout.summary_parquet(), reporter.warnings,
                   [&] { write_summary_parquet(results.summary, layout.summary_parquet()); });
  write_study_file(layout, layout.summary_csv(), reporter.warnings,
                   [&] { write_summary_csv(results.summary, layout.summary_csv()); });
  if (study.writes_report) write_study_report(results, study.outline.grid, study.records, reporter.warnings);
  return results;
}

StudyResults read_study_results(const std::filesystem::path& folder) {
  const ResultsLayout layout{folder};
  StudyResults results{folder};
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

std::optional<std::filesystem::path> damaged_study_file(const StudyResults& results) {
  const ResultsLayout layout{results.folder};
  std::error_code is_absent;
  if (exists(layout.summary_csv(), is_absent) &&
      !has_a_line_for_each_run(layout.summary_csv(), results.summary.rows())) {
    return layout.summary_csv();
  }
  if (exists(layout.tracker(), is_absent) && !is_whole_tracker(layout.tracker())) return layout.tracker();
  return std::nullopt;
}

}  // namespace rackcast
