#pragma once

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "store/journal.hpp"
#include "store/run_grid.hpp"

namespace rackcast {

// What processes must agree on to write the same results together.
struct StudyKey {
  Fingerprint inputs;      // Of everything that the summary depends on.
  std::size_t shards = 0;  // 0 if one process makes all runs.
  bool writes_tables = true;

  [[nodiscard]] std::size_t journals() const { return std::max<std::size_t>(shards, 1); }
  bool operator==(const StudyKey&) const = default;
};

// Finished runs by their number.
using RunRecords = std::map<std::size_t, RunRecord>;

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
  [[nodiscard]] std::filesystem::path manifest() const { return journal_folder() / "study.json"; }
  [[nodiscard]] std::filesystem::path warnings() const { return journal_folder() / "warnings.json"; }
  [[nodiscard]] std::filesystem::path journal(const StudyKey& key, std::size_t shard) const;
  // The journals that are there, of whatever study, sorted.
  [[nodiscard]] std::vector<std::filesystem::path> journals() const;
  // Only a study in shards has the following files, so that `gather` needs no input. The labels have one more column,
  // `shard`.
  [[nodiscard]] std::filesystem::path run_labels() const { return journal_folder() / "runs.parquet"; }
  [[nodiscard]] std::filesystem::path tracker_for_gather() const { return journal_folder() / "scenarios.json"; }
  [[nodiscard]] std::filesystem::path tails() const { return journal_folder() / "tails.json"; }
  [[nodiscard]] std::filesystem::path tail_traces() const { return journal_folder() / "tails.parquet"; }
  [[nodiscard]] std::vector<std::filesystem::path> files_for_gather() const {
    return {run_labels(), tracker_for_gather(), tails(), tail_traces()};
  }
};

// Says which study a results folder is set up for. It is stored as journal/study.json.
struct StudyManifest {
  StudyKey key;
  RunGrid grid;
  std::vector<std::string> warnings;  // About the study's inputs.
  std::string period;                 // The experiment's key. It is empty if the experiment lacks it.
};

void write_manifest(const ResultsLayout& layout, const StudyManifest& study);
// Empty if the folder has no manifest in this format. Any version of rackcast may have written it.
[[nodiscard]] std::optional<StudyManifest> read_manifest(const ResultsLayout& layout);

// Adds the runs that one shard's journal records. The folder must be set up for this manifest.
void add_journal_records(RunRecords& records, const ResultsLayout& layout, const StudyManifest& manifest,
                         std::size_t shard);

// The runs that the journals of all shards record.
[[nodiscard]] RunRecords read_journals(const ResultsLayout& layout, const StudyManifest& manifest,
                                       const std::stop_token& stop);

// For a folder that was given as RESULTS and holds none. The message suggests a results folder nearby.
[[noreturn]] void refuse_results_folder(const std::filesystem::path& folder, std::string_view lack);

}  // namespace rackcast
