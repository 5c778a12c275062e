#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "results/summary_table.hpp"
#include "results/tails.hpp"
#include "store/results_folder.hpp"

namespace rackcast {

// Merges the warnings of many runs into one for each kind. The order in which the runs are added makes no difference.
class RunWarningTally {
 public:
  void add(std::size_t run, std::span<const RunWarning> warnings);
  [[nodiscard]] std::vector<std::string> warnings(const RunGrid& grid) const;

 private:
  struct Kind {
    std::size_t runs = 0;
    // The first run that has it, and its place among the warnings of that run.
    std::pair<std::size_t, std::size_t> first;
    std::string message;
  };

  std::map<std::string, Kind> kinds_;
};

struct StudyResults {
  std::filesystem::path folder;
  SummaryTable summary;
  std::vector<std::string> warnings;  // About the inputs, then about the runs.
  std::string period;                 // As in `StudyManifest`.
};

// Writes report.html. The store cannot do that itself, since a report needs the schema of the settings. An empty
// function stands for no report. It may add charts to the records.
using ReportWriter = std::function<void(const StudyResults&, const RunGrid&, RunRecords&, Warnings&)>;

// A study whose runs have all finished, in this process or in others.
struct FinishedStudy {
  ResultsLayout layout;
  StudyManifest manifest;
  SummaryTable labels;              // See `Study::label_runs`.
  RunRecords records;               // One for every run.
  std::optional<StudyTails> tails;  // Unset if the runs have no net figures.
  std::function<void(const std::filesystem::path&)> write_tracker;
  ReportWriter write_report;
};

// The end of `run` and of `gather`, under a ResultsLock: writes every file that is about the whole study, and
// gives the warnings about its runs.
StudyResults write_study_files(FinishedStudy study, const Reporter& reporter);

// Refuses a folder that has no summary.
void refuse_unless_finished(const ResultsLayout& layout);

// What `write_study_files` has left in a folder.
[[nodiscard]] StudyResults read_study_results(const std::filesystem::path& folder);

inline constexpr std::string_view tracker_ending = "\n]\n";
// Whether trackr.json holds a complete list, in whatever layout a user's tool has given it.
[[nodiscard]] bool is_whole_tracker(const std::filesystem::path& file);

// The first of summary.csv, the row tables and trackr.json that is there and cut short, as a machine that
// crashed can leave it.
[[nodiscard]] std::optional<std::filesystem::path> damaged_study_file(const StudyResults& results);

// Ends a message about a file that a crash has damaged.
inline constexpr std::string_view how_to_mend_results = "rackcast run EXPERIMENT --resume, or submit, writes it again";

// The scenario and seed of each run of a finished study that wrote no tables: any in its folder are those of another
// experiment. Refuses a folder whose summary cannot be read.
[[nodiscard]] std::vector<std::pair<std::int64_t, std::int64_t>> runs_without_tables(
    const std::filesystem::path& folder);

}  // namespace rackcast
