#pragma once

#include <cstddef>
#include <map>
#include <string>

namespace rackcast {

// What became of the records of an input.
struct ImportAccount {
  std::size_t records = 0;
  std::size_t made = 0;                        // Tasks, or rows of a carbon trace.
  std::size_t cut = 0;                         // The tasks that were cut to their time limit.
  std::map<std::string, std::size_t> skipped;  // The number of skipped records for each reason.

  // "12 records read; 12 skipped: job step", for the refusal of an input that leaves nothing.
  [[nodiscard]] std::string in_brief() const;
};

}  // namespace rackcast
