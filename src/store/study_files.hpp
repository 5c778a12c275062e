#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "results/summary_table.hpp"
#include "store/results_folder.hpp"

namespace rackcast {

// Turns the findings of many runs into one warning for each kind, whatever the order in which it hears of them.
class FindingTally {
 public:
  void add(std::size_t run, std::span<const Finding> findings);
  [[nodiscard]] std::vector<std::string> warnings(const RunGrid& grid) const;

 private:
  struct Kind {
    std::size_t runs = 0;
    std::pair<std::size_t, std::size_t> first;  // The run, and the place among its findings.
    std::string message;
  };

  std::map<std::string, Kind> kinds_;
};

// A study whose runs have all finished, in this process or in others.
struct FinishedStudy {
  ResultsLayout layout;
  StudyManifest outline;
  SummaryTable labels;  // See `label_runs`.
  RunRecords records;   // Of every run.
  std::function<void(const std::filesystem::path&)> write_tracker;
  bool writes_report = true;
};

struct StudyResults {
  std::filesystem::path folder;
  SummaryTable summary;
  std::vector<std::string> warnings;  // About the inputs, then about the runs.
};

// The end of `run` and of `gather`, under a ResultsLock: writes every file that is about the whole study, and
// gives the warnings about its runs.
StudyResults write_study_files(FinishedStudy study, const Reporter& reporter);

// What `write_study_files` has left in a folder.
[[nodiscard]] StudyResults read_study_results(const std::filesystem::path& folder);

// The first of summary.csv and trackr.json that is there and cut short, as a machine that crashed can leave it.
[[nodiscard]] std::optional<std::filesystem::path> damaged_study_file(const StudyResults& results);

// Ends a message about a file that a crash has damaged.
inline constexpr std::string_view how_to_mend_results = "rackcast run EXPERIMENT --resume, or submit, writes it again";

}  // namespace rackcast
