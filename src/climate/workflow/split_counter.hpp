#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "climate/workflow/calendar.hpp"
#include "climate/workflow/configuration.hpp"

namespace rackcast {

// Whether the section's SPLITS is `auto`, or the map of counts in which Autosubmit 4.2 saves that.
[[nodiscard]] bool splits_by_calendar(const Setting& section);

// How the chunks of one section are divided into splits. It borrows from the configuration.
//
// `SPLITS: 4` makes four equal parts. `SPLITS: auto` makes parts of SPLITSIZE, of which the last gets what is left:
// January in splits of 10 days has four, with 10/31, 10/31, 10/31 and 1/31 of the chunk.
class SplitCounter {
 public:
  SplitCounter(const Configuration& configuration, const Setting& section, ChunkLength chunk_length);

  // The count is 0 if the chunk has no splits, or lies outside the saved counts.
  [[nodiscard]] std::int64_t count(std::chrono::sys_seconds start_date, std::int64_t chunk);

  // The part of its chunk that split number `split` of `splits` simulates. The parts are equal unless SPLITSIZE
  // explains that number of splits.
  [[nodiscard]] double share(std::chrono::sys_seconds start_date, std::int64_t chunk, std::int64_t split,
                             std::int64_t splits) const;

 private:
  [[nodiscard]] std::int64_t saved_count(std::chrono::sys_seconds start_date, std::int64_t chunk);

  const Configuration& configuration_;
  Setting splits_;
  ChunkLength chunk_length_;
  std::optional<std::int64_t> fixed_;
  std::map<std::chrono::sys_seconds, std::vector<std::int64_t>> saved_;  // By start date, from CHUNKINI on.
  std::int64_t first_chunk_ = 1;
  Calendar calendar_ = Calendar::standard;
  ChunkUnit unit_ = ChunkUnit::hour;
  std::int64_t size_ = 1;
  bool is_strict_ = false;
};

}  // namespace rackcast
