#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "study/study.hpp"

namespace rackcast {

// The names of everything in a results folder but the runs' tables.
struct ResultsLayout {
  std::filesystem::path folder;

  [[nodiscard]] std::filesystem::path summary_csv() const { return folder / "summary.csv"; }
  [[nodiscard]] std::filesystem::path summary_parquet() const { return folder / "summary.parquet"; }
  [[nodiscard]] std::filesystem::path report() const { return folder / "report.html"; }
  [[nodiscard]] std::filesystem::path tracker() const { return folder / "trackr.json"; }
  // The results of the inputs before these, and the files that the user has changed. See earlier_results.hpp.
  [[nodiscard]] std::filesystem::path previous() const { return folder / "previous"; }
  [[nodiscard]] std::filesystem::path kept() const { return folder / "kept"; }

  [[nodiscard]] std::filesystem::path journal_folder() const { return folder / "journal"; }
  [[nodiscard]] std::filesystem::path lock() const { return journal_folder() / "lock"; }
  [[nodiscard]] std::filesystem::path turn() const { return journal_folder() / "turn"; }
  [[nodiscard]] std::filesystem::path own_files() const { return journal_folder() / "files"; }
  [[nodiscard]] std::filesystem::path outline() const { return journal_folder() / "study.json"; }
  [[nodiscard]] std::filesystem::path warnings() const { return journal_folder() / "warnings.json"; }
  [[nodiscard]] std::filesystem::path journal(const StudyKey& terms, std::size_t shard) const;
  // Those that are there, of whatever terms, sorted.
  [[nodiscard]] std::vector<std::filesystem::path> journals() const;
  // Only for a study in shards, so that `gather` needs no input. The labels have one more column, `shard`.
  [[nodiscard]] std::filesystem::path run_labels() const { return journal_folder() / "runs.parquet"; }
  [[nodiscard]] std::filesystem::path tracker_draft() const { return journal_folder() / "scenarios.json"; }
};

// The study that a results folder is set up for.
struct StudyManifest {
  StudyKey terms;
  RunGrid grid;
  std::vector<std::string> warnings;  // About its inputs.
};

void write_outline(const ResultsLayout& layout, const Study& study);
// Empty if the folder has none in this format. Any version may have written it.
[[nodiscard]] std::optional<StudyManifest> read_outline(const ResultsLayout& layout);

// The runs of a study that any journal of its folder records, under whatever terms and scenario number.
[[nodiscard]] RunRecords find_finished_runs(const Study& study);

// Those that one journal of a folder records, which is set up for these terms.
void add_journal_records(RunRecords& records, const ResultsLayout& layout, const StudyManifest& outline,
                         std::size_t shard);

// Those of all its shards.
[[nodiscard]] RunRecords read_journals(const ResultsLayout& layout, const StudyManifest& outline,
                                       const std::stop_token& stop);

// For a folder that was given as RESULTS and is none. The message suggests one nearby that is.
[[noreturn]] void refuse_results_folder(const std::filesystem::path& folder, std::string_view lack);

}  // namespace rackcast
