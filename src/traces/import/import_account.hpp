#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace rackcast {

// What became of the records of an input.
struct ImportAccount {
  std::size_t records = 0;
  std::size_t made = 0;                        // Tasks, or rows of a carbon trace.
  std::size_t cut = 0;                         // The tasks that were cut to their time limit.
  std::map<std::string, std::size_t> skipped;  // The number of skipped records for each reason.
  std::vector<std::string> absent_columns;     // Those of sacct that bear on waits, and that the log lacks.

  // "12 records read; 12 skipped: job step", for the refusal of an input that leaves nothing.
  [[nodiscard]] std::string in_brief() const;
};

}  // namespace rackcast
