#include "replay/rosters.hpp"

#include <numeric>

namespace rackcast {

// A counting sort. The counts stand two places on, so that filling moves each offset to where it belongs.
Rosters::Rosters(const Schedule& schedule, std::size_t hosts)
    : visit_offsets_(hosts + 2),
      visits_(schedule.attempt_hosts.size()),
      change_offsets_(hosts + 2),
      changes_(schedule.host_changes.size()) {
  for (const HostId host : schedule.attempt_hosts) ++visit_offsets_[index_of(host) + 2];
  std::partial_sum(visit_offsets_.begin(), visit_offsets_.end(), visit_offsets_.begin());
  for (std::size_t attempt = 0; attempt < schedule.attempts.size(); ++attempt) {
    for (const HostId host : schedule.hosts_of(schedule.attempts[attempt])) {
      visits_[visit_offsets_[index_of(host) + 1]++] = id_at<AttemptId>(attempt);
    }
  }
  for (const HostChange& change : schedule.host_changes) ++change_offsets_[index_of(change.host) + 2];
  std::partial_sum(change_offsets_.begin(), change_offsets_.end(), change_offsets_.begin());
  for (const HostChange& change : schedule.host_changes)
    changes_[change_offsets_[index_of(change.host) + 1]++] = change;
}

}  // namespace rackcast
