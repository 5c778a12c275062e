#include "schedule/placement.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace rackcast {
namespace {

double weight_of(WeigherKind kind, const HostStatus& host) {
  const Hardware& hardware = *host.hardware;
  const auto free_memory_mib = static_cast<double>(hardware.memory_mib - host.reserved_memory_mib);
  switch (kind) {
    case WeigherKind::ram:
      return free_memory_mib;
    case WeigherKind::core_ram:
      return free_memory_mib / static_cast<double>(hardware.cpu.cores());
    case WeigherKind::instance_count:
      return host.tasks;
    case WeigherKind::vcpu:
      return static_cast<double>(hardware.cpu.cores() - host.reserved_cores);
    case WeigherKind::vcpu_capacity:
      return hardware.cpu.core_speed_mhz;
    case WeigherKind::vgpu:
      return -static_cast<double>(host.reserved_gpus);
  }
  std::unreachable();
}

double lone_score(std::span<const Weigher> weighers, const HostStatus& host) {
  if (weighers.empty() || weighers[0].multiplier == 0) return 0;
  return std::copysign(1.0, weighers[0].multiplier) * weight_of(weighers[0].kind, host);
}

}  // namespace

Placement::Placement(const ScheduleInput& input, const FilterPolicy& policy, const Fleet& fleet)
    : input_(input),
      policy_(policy),
      fleet_(fleet),
      eligibility_(policy, input.scaling),
      partitions_(input),
      draws_(static_cast<std::uint64_t>(input.seed)),
      is_stale_(fleet.size()),
      found_in_cluster_(input.clusters.size()) {
  if (policy.weighers.size() > 1) return;
  index_.emplace(fleet.size());
  fewest_cores_ = INT64_MAX;
}

void Placement::on_host_changed(HostId host) {
  if (index_ && std::exchange(is_stale_[index_of(host)], 1) == 0) stale_.push_back(host);
}

void Placement::refresh_index() {
  for (const HostId host : stale_) {
    is_stale_[index_of(host)] = 0;
    const HostStatus& status = fleet_[host];
    const Room room = eligibility_.room_on(status);
    index_->update({status.power, lone_score(policy_.weighers, status), host},
                   room.cores < fewest_cores_ ? Room{} : room);
  }
  stale_.clear();
}

bool Placement::may_use(const Task& task, SiteMask sites, std::uint32_t cluster) const {
  return partitions_.allows(task, cluster) && (sites.empty() || sites[input_.clusters[cluster].site] != 0);
}

// Leaves the eligible hosts in `ranked_`, the first `wanted` of them in order.
void Placement::rank_by_scan(const Task& task, SiteMask sites, std::size_t wanted) {
  ranked_.clear();
  for (std::size_t index = 0; index < fleet_.size(); ++index) {
    const HostStatus& status = fleet_[id_at<HostId>(index)];
    if (may_use(task, sites, status.cluster) && eligibility_.passes(task, status)) {
      ranked_.push_back({status.power, 0, id_at<HostId>(index)});
    }
  }
  for (const Weigher& weigher : policy_.weighers) {
    double lowest = std::numeric_limits<double>::infinity();
    double highest = -lowest;
    for (const Rank& rank : ranked_) {
      const double weight = weight_of(weigher.kind, fleet_[rank.host]);
      lowest = std::min(lowest, weight);
      highest = std::max(highest, weight);
    }
    if (lowest == highest) continue;
    for (Rank& rank : ranked_) {
      rank.score += weigher.multiplier * ((weight_of(weigher.kind, fleet_[rank.host]) - lowest) / (highest - lowest));
    }
  }
  // To nine decimals, so that the order of the additions breaks no tie.
  for (Rank& rank : ranked_) rank.score = std::floor((rank.score * 1e9) + 0.5);
  const auto sorted_end = ranked_.begin() + static_cast<std::ptrdiff_t>(std::min(wanted, ranked_.size()));
  std::partial_sort(ranked_.begin(), sorted_end, ranked_.end());
}

template <class Visit>
void Placement::for_each_eligible(const Task& task, SiteMask sites, const Visit& visit) {
  if (!index_) {
    rank_by_scan(task, sites, task.node_count > 1 ? SIZE_MAX : static_cast<std::size_t>(policy_.subset_size));
    for (const Rank& rank : ranked_) {
      if (!visit(rank.host)) return;
    }
    return;
  }
  if (task.cpu_count < fewest_cores_) {
    // At least halved, so that the index is rebuilt only a few times.
    fewest_cores_ = std::min<std::int64_t>(task.cpu_count, fewest_cores_ / 2);
    for (std::size_t index = 0; index < fleet_.size(); ++index) on_host_changed(id_at<HostId>(index));
  }
  refresh_index();
  index_->for_each_with_room(task, [&](HostId host) {
    const HostStatus& status = fleet_[host];
    return !may_use(task, sites, status.cluster) || !eligibility_.suits(task, *status.hardware) || visit(host);
  });
}

void Placement::choose_one(const Task& task, SiteMask sites) {
  for_each_eligible(task, sites, [&](HostId host) {
    if (!chosen_.empty() && fleet_[host].power != fleet_[chosen_.front()].power) return false;
    chosen_.push_back(host);
    return std::cmp_less(chosen_.size(), policy_.subset_size);
  });
  if (chosen_.empty() || policy_.subset_size == 1) return;
  chosen_.front() = chosen_[draws_() % chosen_.size()];
  chosen_.resize(1);
}

// The top hosts of the first cluster that has enough.
void Placement::choose_many(const Task& task, SiteMask sites) {
  std::uint32_t first_allowed = 0;
  while (first_allowed < input_.clusters.size() && !may_use(task, sites, first_allowed)) ++first_allowed;
  std::ranges::fill(found_in_cluster_, 0);
  std::uint32_t best = UINT32_MAX;
  for_each_eligible(task, sites, [&](HostId host) {
    const std::uint32_t cluster = fleet_[host].cluster;
    if (cluster >= best) return true;
    chosen_.push_back(host);
    if (++found_in_cluster_[cluster] == task.node_count) best = cluster;
    return best != first_allowed;
  });
  std::erase_if(chosen_, [&](HostId host) { return fleet_[host].cluster != best; });
}

std::span<const HostId> Placement::choose(const Task& task, SiteMask sites) {
  chosen_.clear();
  if (task.node_count > 1) {
    choose_many(task, sites);
  } else {
    choose_one(task, sites);
  }
  return chosen_;
}

bool Placement::fits_empty_topology(const Task& task) const {
  std::uint32_t cluster = 0;
  std::int64_t found = 0;
  for (const ScheduleInput::Group& group : input_.groups) {
    if (group.cluster != std::exchange(cluster, group.cluster)) found = 0;
    if (partitions_.allows(task, cluster) && eligibility_.passes(task, {.hardware = &group.hardware})) {
      found += group.hosts.count;
    }
    if (found >= task.node_count) return true;
  }
  return false;
}

}  // namespace rackcast
