#pragma once

#include "cli/command.hpp"

// Options that several commands take.
namespace rackcast::cli {

inline constexpr Option results_argument{"RESULTS", "", "The study's folder, OUTPUTFOLDER/NAME", true};
inline constexpr Option output_option{"-o,--output", "DIR", "Replaces the experiment's outputFolder"};
inline constexpr Option summary_only_option{"--summary-only", "", "Write no tables for each run"};
inline constexpr Option no_summary_option{"--no-summary", "", "Do not print the summary; its files are still written"};
inline constexpr Option no_progress_option{"--no-progress", "", "Show no progress"};
inline constexpr Option json_option{"--json", "", "Print JSON"};

}  // namespace rackcast::cli
