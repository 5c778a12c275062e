#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "climate/history/history.hpp"

namespace rackcast {

// The dates, members and chunks of a history's configuration. A history also keeps the jobs of earlier configurations.
class WorkflowExtent {
 public:
  explicit WorkflowExtent(const History& history);

  [[nodiscard]] bool holds(const JobAttempt& attempt) const {
    return has_member_[attempt.member] &&
           (attempt.chunk == 0 || (attempt.chunk >= first_chunk_ && attempt.chunk <= last_chunk_)) &&
           (attempt.date == 0 || dates_.empty() || std::ranges::binary_search(dates_, attempt.date));
  }

 private:
  std::vector<std::int64_t> dates_;
  std::vector<bool> has_member_;
  std::int64_t first_chunk_ = 1;
  std::int64_t last_chunk_ = INT64_MAX;
};

}  // namespace rackcast
