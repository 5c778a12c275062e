#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <vector>

#include "base/reporter.hpp"
#include "store/results_folder.hpp"

// What becomes of the files that a results folder holds already. All of this needs a ResultsLock.

namespace rackcast {

// A folder raw-output/SCENARIO/seed=SEED.
struct RunFolder {
  std::int64_t scenario = 0;
  std::int64_t seed = 0;
  std::filesystem::path path;

  // The tables that are there.
  [[nodiscard]] std::vector<std::filesystem::path> tables() const;
};

[[nodiscard]] std::vector<RunFolder> run_folders_in(const std::filesystem::path& results);

// Clears the folder for a study of other inputs: the summary, the report and the tables go to `previous`, in place of
// the ones before them. Tables of the `finished` runs, which the new study shares, also stay where they are. Returns
// whether anything was moved.
bool move_to_previous(const ResultsLayout& layout, const RunGrid& grid, const RunRecords& finished, bool had_manifest);

// Calls `write_it` for a file about the whole study. If the user has changed that file or put one in its place, it is
// first moved to the folder `kept`. A refusal would come too late here, after all the simulating.
void write_study_file(const ResultsLayout& layout, const std::filesystem::path& file, Warnings& warnings,
                      const std::function<void()>& write_it);

// Removes the temporary files that killed processes have left.
void remove_temporary_files(const ResultsLayout& layout);

}  // namespace rackcast
