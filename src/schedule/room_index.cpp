#include "schedule/room_index.hpp"

#include <algorithm>
#include <bit>

namespace rackcast {
namespace {

// Bounds the memory where nearly every task has a size of its own.
constexpr std::size_t most_answers = 4096;

}  // namespace

RoomIndex::RoomIndex(const Fleet& fleet, std::size_t clusters)
    : fleet_(fleet), clusters_(clusters), rooms_(fleet.size(), {no_room}), log_(std::bit_ceil(fleet.size())) {}

void RoomIndex::update(HostId host, const Capacity& room) {
  if (rooms_[index_of(host)] == room) return;
  rooms_[index_of(host)] = room;
  log_[changes_++ & (log_.size() - 1)] = host;
}

RoomIndex::Answer& RoomIndex::answer_for(const Need& need) {
  if (answers_.size() > most_answers) answers_.clear();
  return answers_[{need.per_host.cores, need.per_host.memory_mib, need.per_host.gpus, need.needs_working_gpu}];
}

std::size_t RoomIndex::cost_of_refresh(const Answer& answer) const {
  return answer.counts_.empty() ? rooms_.size() : std::min(changes_ - answer.changes_seen_, rooms_.size());
}

bool RoomIndex::refresh_if_it_pays(Answer& answer, const Need& need) const {
  const std::size_t cost = cost_of_refresh(answer);
  if (cost > answer.hosts_searched) return false;
  // One long search earns many refreshes, but not all: the searches for this size may have become short since.
  answer.hosts_searched -= cost / 16;
  refresh(answer, need);
  return true;
}

void RoomIndex::refresh(Answer& answer, const Need& need) const {
  const auto look_at = [&](HostId host) {
    const bool fits = has_room(host, need);
    if (fits == answer.hosts_.contains(host)) return;
    answer.hosts_.flip(host);
    answer.counts_[fleet_[host].cluster] += fits ? 1 : -1;
  };
  if (cost_of_refresh(answer) < rooms_.size()) {
    for (std::size_t change = answer.changes_seen_; change < changes_; ++change) {
      look_at(log_[change & (log_.size() - 1)]);
    }
  } else {
    if (answer.counts_.empty()) answer.hosts_ = HostSet(rooms_.size());
    answer.counts_.resize(clusters_);
    for (std::size_t host = 0; host < rooms_.size(); ++host) look_at(id_at<HostId>(host));
  }
  answer.changes_seen_ = changes_;
}

}  // namespace rackcast
