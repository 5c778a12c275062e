#include "schedule/slurm/occupancy.hpp"

#include "base/error.hpp"

namespace rackcast {

Occupancy::Occupancy(const TaskSet& tasks, const Fleet& fleet)
    : fleet_(fleet),
      least_(least_need_of(tasks)),
      up_(fleet.size()),
      open_(fleet.size()),
      used_(fleet.size()),
      shared_(fleet.size()),
      taken_whole_(fleet.size()),
      placement_of_(tasks.tasks.size()) {
  for (std::size_t host = 0; host < fleet.size(); ++host) update(id_at<HostId>(host));
}

void Occupancy::update(HostId host) {
  const HostStatus& status = fleet_[host];
  bool has_room = true;
  if (status.tasks > 0) {
    const bool is_taken_whole = taken_whole_.contains(host);
    invariant(is_taken_whole ? status.tasks == 1 : !unreserved(host).has_negative_part(), "no host is overbooked");
    has_room = !is_taken_whole && unreserved(host).holds(least_);
  }
  up_.set(host, status.is_up);
  open_.set(host, status.is_up && has_room);
  used_.set(host, status.tasks > 0);
  shared_.set(host, status.tasks > 1);
}

void Occupancy::announce(const JobRequest& request, std::span<const HostId> hosts) {
  const bool takes_whole_hosts = request.suitable->are_taken_whole();
  for (const HostId host : hosts) {
    invariant(open_.contains(host), "a job is placed only where there is room");
    taken_whole_.set(host, takes_whole_hosts);
  }
}

void Occupancy::add(TaskId id, const JobRequest& request, std::span<const HostId> hosts, Millis expected_end) {
  placement_of_[index_of(id)] =
      placements_.emplace(expected_end, Placement{id, request.per_host, HostSet::parts_of(hosts)});
}

void Occupancy::keep_hosts_with_room(HostSet& hosts, const JobRequest& request) const {
  hosts &= open_;
  if (request.suitable->are_taken_whole()) {
    hosts -= used_;
    return;
  }
  for (std::size_t word = 0; word < hosts.word_count(); ++word) {
    HostSet::Part{word, hosts.word(word) & used_.word(word)}.for_each([&](HostId host) {
      if (!unreserved(host).holds(request.per_host)) hosts.flip(host);
    });
  }
}

}  // namespace rackcast
