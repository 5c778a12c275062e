#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/lock_file.hpp"
#include "study/study.hpp"

namespace rackcast {

// The names of everything in a results folder but the runs' tables.
struct ResultsLayout {
  std::filesystem::path folder;

  [[nodiscard]] std::filesystem::path summary_csv() const { return folder / "summary.csv"; }
  [[nodiscard]] std::filesystem::path summary_parquet() const { return folder / "summary.parquet"; }
  [[nodiscard]] std::filesystem::path report() const { return folder / "report.html"; }
  [[nodiscard]] std::filesystem::path tracker() const { return folder / "trackr.json"; }

  [[nodiscard]] std::filesystem::path journal_folder() const { return folder / "journal"; }
  [[nodiscard]] std::filesystem::path lock() const { return journal_folder() / "lock"; }
  [[nodiscard]] std::filesystem::path outline() const { return journal_folder() / "study.json"; }
  [[nodiscard]] std::filesystem::path warnings() const { return journal_folder() / "warnings.json"; }
  [[nodiscard]] std::filesystem::path journal(const StudyTerms& terms, std::size_t shard) const;
  // Only for a study in shards, so that `gather` needs no input. The labels have one more column, `shard`.
  [[nodiscard]] std::filesystem::path run_labels() const { return journal_folder() / "runs.parquet"; }
  [[nodiscard]] std::filesystem::path tracker_draft() const { return journal_folder() / "scenarios.json"; }
};

// The study that a results folder is set up for.
struct StudyOutline {
  StudyTerms terms;
  RunGrid grid;
  std::vector<std::string> warnings;  // About its inputs.
};

// Empty if the folder has none that this version can read.
[[nodiscard]] std::optional<StudyOutline> read_outline(const ResultsLayout& layout);

// The runs of a study that any journal of its folder records, under whatever terms and scenario number.
[[nodiscard]] RunRecords find_finished_runs(const Study& study);

// Those that one journal of a folder records, which is set up for these terms.
void add_journal_records(RunRecords& records, const ResultsLayout& layout, const StudyOutline& outline,
                         std::size_t shard);

// The right to write in a results folder, for as long as it lives. Different shards of one study can have it
// together; anything else is refused with a WriteError.
class ResultsClaim {
 public:
  // Sets the folder up for the study, unless it is already: removes the summary and report of other inputs, and
  // keeps in the journals only the runs of this study. Without a shard, the claim is for the whole folder.
  ResultsClaim(const Study& study, std::optional<std::size_t> shard, const Sinks& sinks);
  // For the whole folder, as it is.
  ResultsClaim(const ResultsLayout& layout, const Sinks& sinks);

 private:
  void wait_for_turn(const Sinks& sinks);
  [[noreturn]] void refuse(std::string_view who) const;

  ResultsLayout layout_;
  LockFile locks_;
};

}  // namespace rackcast
