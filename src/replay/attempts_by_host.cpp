#include "replay/attempts_by_host.hpp"

#include <numeric>

namespace rackcast {

// A counting sort. The counts stand two places on, so that filling moves each offset to where it belongs.
AttemptsByHost::AttemptsByHost(const Schedule& schedule, std::size_t hosts)
    : visit_offsets_(hosts + 2),
      visits_(schedule.attempt_hosts.size()),
      change_offsets_(hosts + 2),
      changes_(schedule.host_changes.size()) {
  // `hosts_of` would fetch every task from memory.
  const auto end_of_hosts = [&](std::size_t attempt) {
    return attempt + 1 < schedule.attempts.size() ? schedule.attempts[attempt + 1].first_host : visits_.size();
  };
  for (const HostId host : schedule.attempt_hosts) ++visit_offsets_[index_of(host) + 2];
  std::partial_sum(visit_offsets_.begin(), visit_offsets_.end(), visit_offsets_.begin());
  for (std::size_t attempt = 0; attempt < schedule.attempts.size(); ++attempt) {
    for (std::size_t index = schedule.attempts[attempt].first_host; index < end_of_hosts(attempt); ++index) {
      visits_[visit_offsets_[index_of(schedule.attempt_hosts[index]) + 1]++] = id_at<AttemptId>(attempt);
    }
  }
  for (const HostChange& change : schedule.host_changes) ++change_offsets_[index_of(change.host) + 2];
  std::partial_sum(change_offsets_.begin(), change_offsets_.end(), change_offsets_.begin());
  for (const HostChange& change : schedule.host_changes)
    changes_[change_offsets_[index_of(change.host) + 1]++] = change;
}

}  // namespace rackcast
