#include "schedule/filter/placement.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/error.hpp"

namespace rackcast {
namespace {

// A draw among fewer hosts is quicker if it just visits them.
constexpr std::int64_t least_lottery_subset = 64;

double weight_of(WeigherKind kind, const HostStatus& host) {
  const Hardware& hardware = *host.hardware;
  const auto free_memory_mib = static_cast<double>(hardware.memory_mib - host.reserved.memory_mib);
  switch (kind) {
    case WeigherKind::ram:
      return free_memory_mib;
    case WeigherKind::core_ram:
      return free_memory_mib / static_cast<double>(hardware.cpu.cores());
    case WeigherKind::instance_count:
      return host.tasks;
    case WeigherKind::vcpu:
      return static_cast<double>(hardware.cpu.cores() - host.reserved.cores);
    case WeigherKind::vcpu_capacity:
      return hardware.cpu.core_speed_mhz;
    case WeigherKind::vgpu:
      return -static_cast<double>(host.reserved.gpus);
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
      eligibility_(policy, input),
      partitions_(input),
      zones_(input, partitions_, eligibility_),
      is_stale_(fleet.size()),
      found_in_cluster_(input.clusters.size()) {
  if (policy.weighers.size() > 1) {
    classes_.emplace(fleet.size());
  } else {
    index_.emplace(fleet.size(), zones_.all().size());
  }
  if (policy.weighers.empty() && policy.subset_size >= least_lottery_subset) {
    lottery_.emplace(fleet, zones_, input.clusters.size());
  }
}

void Placement::on_host_changed(HostId host) {
  if (std::exchange(is_stale_[index_of(host)], 1) == 0) stale_.push_back(host);
}

void Placement::refresh_index(std::int64_t wanted_cores) {
  if (wanted_cores < fewest_cores_) {
    // The bound is at least halved, so that the index is rebuilt only a few times.
    fewest_cores_ = std::min(wanted_cores, fewest_cores_ / 2);
    for (std::size_t index = 0; index < fleet_.size(); ++index) on_host_changed(id_at<HostId>(index));
  }
  for (const HostId host : stale_) {
    is_stale_[index_of(host)] = 0;
    const HostStatus& status = fleet_[host];
    Resources room = eligibility_.room_on(status);
    if (room.cores < fewest_cores_) room = no_room;
    if (lottery_) lottery_->update(host, status.power, room);
    if (index_) {
      index_->update(zones_.zone_of(host), {status.power, lone_score(policy_.weighers, status), host}, room);
    } else {
      classes_->update(host, zones_.kind_of(host), status, room);
    }
  }
  stale_.clear();
}

bool Placement::may_use(std::int32_t binding, SiteMask sites, std::uint32_t cluster) const {
  return partitions_.allows(binding, cluster) && (sites.empty() || sites[input_.clusters[cluster].site] != 0);
}

void Placement::find_open_zones(const Task& task, SiteMask sites) {
  open_zones_.clear();
  for (std::uint32_t zone = 0; zone < zones_.all().size(); ++zone) {
    const ScheduleInput::Group& sample = *zones_.all()[zone];
    if (may_use(binding_of(task), sites, sample.cluster) && eligibility_.suits(task, sample.hardware)) {
      open_zones_.push_back(zone);
    }
  }
}

bool Placement::may_have_room(const Need& need, std::int32_t binding, SiteMask sites) {
  refresh_index(need.per_host.cores);
  const auto is_open = [&](std::uint32_t cluster, const Hardware& hardware) {
    return may_use(binding, sites, cluster) && eligibility_.may_suit(need, hardware);
  };
  std::int64_t found = 0;
  if (index_) {
    for (std::uint32_t zone = 0; zone < zones_.all().size() && found < need.hosts; ++zone) {
      if (!is_open(zones_.all()[zone]->cluster, zones_.all()[zone]->hardware)) continue;
      index_->for_each_with_room(zone, need.per_host, [&](HostId /*host*/) { return ++found < need.hosts; });
    }
    return found >= need.hosts;
  }
  return std::ranges::any_of(classes_->all(), [&](const HostClasses::Class& equals) {
    if (equals.room.holds(need.per_host) && is_open(equals.status.cluster, *equals.status.hardware)) {
      found += std::ssize(equals.hosts);
    }
    return found >= need.hosts;
  });
}

void Placement::score_classes(const Task& task, SiteMask sites) {
  candidates_.clear();
  for (const HostClasses::Class& equals : classes_->all()) {
    const HostStatus& status = equals.status;
    if (equals.room.holds(resources_of(task)) && may_use(binding_of(task), sites, status.cluster) &&
        eligibility_.suits(task, *status.hardware)) {
      candidates_.push_back({{status.power, 0, *equals.hosts.begin()}, &equals, equals.hosts.begin()});
    }
  }
  for (const Weigher& weigher : policy_.weighers) {
    const auto weight = [&](const Candidate& candidate) { return weight_of(weigher.kind, candidate.of_class->status); };
    double lowest = std::numeric_limits<double>::infinity();
    double highest = -lowest;
    for (const Candidate& candidate : candidates_) {
      lowest = std::min(lowest, weight(candidate));
      highest = std::max(highest, weight(candidate));
    }
    if (lowest == highest) continue;
    for (Candidate& candidate : candidates_) {
      candidate.rank.score += weigher.multiplier * ((weight(candidate) - lowest) / (highest - lowest));
    }
  }
  // Scores are rounded to nine decimals, so that the order of the additions breaks no tie.
  for (Candidate& candidate : candidates_) candidate.rank.score = std::floor((candidate.rank.score * 1e9) + 0.5);
}

template <class Visit>
void Placement::merge_zones(const Resources& wanted, const Visit& visit) {
  fronts_.clear();
  for (const std::uint32_t zone : open_zones_) {
    if (const std::optional<Rank> first = index_->first_with_room(zone, wanted)) fronts_.push_back(*first);
  }
  while (!fronts_.empty()) {
    const auto best = std::min_element(fronts_.begin(), fronts_.end());
    if (!visit(best->host)) return;
    if (const std::optional<Rank> next = index_->first_with_room(zones_.zone_of(best->host), wanted, &*best)) {
      *best = *next;
    } else {
      fronts_.erase(best);
    }
  }
}

template <class Visit>
void Placement::for_each_eligible(const Task& task, SiteMask sites, const Visit& visit) {
  if (index_) {
    find_open_zones(task, sites);
    if (open_zones_.size() != 1) return merge_zones(resources_of(task), visit);
    return index_->for_each_with_room(open_zones_.front(), resources_of(task), visit);
  }
  score_classes(task, sites);
  const auto ranks_later = [](const Candidate& one, const Candidate& other) { return other.rank < one.rank; };
  std::ranges::make_heap(candidates_, ranks_later);
  while (!candidates_.empty() && visit(candidates_.front().rank.host)) {
    std::ranges::pop_heap(candidates_, ranks_later);
    Candidate& visited = candidates_.back();
    if (++visited.host == visited.of_class->hosts.end()) {
      candidates_.pop_back();
    } else {
      visited.rank.host = *visited.host;
      std::ranges::push_heap(candidates_, ranks_later);
    }
  }
}

void Placement::choose_one(const Task& task, SiteMask sites) {
  for_each_eligible(task, sites, [&](HostId host) {
    if (!chosen_.empty() && fleet_[host].power != fleet_[chosen_.front()].power) return false;
    chosen_.push_back(host);
    return std::cmp_less(chosen_.size(), policy_.subset_size);
  });
  if (chosen_.empty() || policy_.subset_size == 1) return;
  chosen_.front() = chosen_[draw_below(chosen_.size())];
  chosen_.resize(1);
}

std::size_t Placement::draw_below(std::size_t count) {
  if (!draws_) draws_.emplace(static_cast<std::uint64_t>(*input_.policy_seed));
  return (*draws_)() % count;
}

// Gives the host that `choose_one` would: without weighers, the rank of a host in one power state is its number.
void Placement::draw_one(const Task& task, SiteMask sites, HostLottery& lottery) {
  find_open_zones(task, sites);
  const HostSet& entrants = lottery.entrants(resources_of(task), open_zones_);
  const auto count = static_cast<std::size_t>(std::min(entrants.count(), policy_.subset_size));
  if (count > 0) chosen_.push_back(entrants.at(draw_below(count)));
}

// Chooses the best-ranked hosts of the first cluster that has enough of them.
void Placement::choose_many(const Task& task, SiteMask sites) {
  std::uint32_t first_allowed = 0;
  while (first_allowed < input_.clusters.size() && !may_use(binding_of(task), sites, first_allowed)) ++first_allowed;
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
  refresh_index(task.cpu_count);
  if (index_ && !index_->may_have_room(resources_of(task))) return {};
  if (task.node_count > 1) {
    choose_many(task, sites);
  } else if (lottery_) {
    draw_one(task, sites, *lottery_);
  } else {
    choose_one(task, sites);
  }
  for (const HostId host : chosen_)
    invariant(eligibility_.room_on(fleet_[host]).holds(resources_of(task)), "no host is overbooked");
  return chosen_;
}

bool Placement::fits_empty_topology(const Task& task) const {
  std::uint32_t cluster = 0;
  std::int64_t found = 0;
  for (const Zones::Stock& stock : zones_.stocks()) {
    const ScheduleInput::Group& group = *stock.sample;
    if (group.cluster != std::exchange(cluster, group.cluster)) found = 0;
    if (partitions_.allows(task, cluster) && eligibility_.passes(task, {.hardware = &group.hardware})) {
      found += stock.hosts;
    }
    if (found >= task.node_count) return true;
  }
  return false;
}

double Placement::least_speedup_for(const Task& task) const {
  std::optional<double> least;
  std::optional<double> least_of_all;
  for (const Zones::Stock& stock : zones_.stocks()) {
    const ScheduleInput::Group& group = *stock.sample;
    const double speedup = group.hardware.speedup.value_or(1);
    least_of_all = std::min(least_of_all.value_or(speedup), speedup);
    if (least && *least <= speedup) continue;
    if (partitions_.allows(task, group.cluster) && eligibility_.passes(task, {.hardware = &group.hardware})) {
      least = speedup;
    }
  }
  return least.value_or(least_of_all.value_or(1));
}

}  // namespace rackcast
