#include "climate/metrics/record_extent.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <utility>
#include <vector>

namespace rackcast {

RecordExtent extent_of_record(const History& history, std::span<const CountedJob> jobs) {
  std::vector<bool> is_counted_sim(history.names.size());
  for (const CountedJob& job : jobs) is_counted_sim[job.name] = job.is_sim;
  std::optional<double> first_s;
  std::optional<double> last_s;
  std::set<std::pair<std::int64_t, NameTable::Id>> members;
  for (const JobAttempt& attempt : history.attempts) {
    if (is_counted_sim[attempt.name]) members.emplace(attempt.date, attempt.member);
    for (const std::optional<double>& time_s : {attempt.submit_s, attempt.start_s, attempt.finish_s}) {
      if (!time_s) continue;
      first_s = std::min(first_s.value_or(*time_s), *time_s);
      last_s = std::max(last_s.value_or(*time_s), *time_s);
    }
  }
  return {.first_s = first_s.value_or(0), .last_s = last_s.value_or(0), .members = members.size()};
}

}  // namespace rackcast
