#include "schedule/slurm/planner.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace rackcast {

BackfillPlanner::BackfillPlanner(SlurmState& state, Ticks resolution)
    : state_(state), resolution_(resolution), plans_(state.host_count()), freed_(state.host_count()) {}

void BackfillPlanner::begin_cycle(Millis now, Millis window_end) {
  now_ = now;
  plans_.clear();
  releases_.clear();
  bound_count_ = 0;
  for (const HostCalendar::Reservation* reservation : state_.calendar().unfinished()) {
    if (reservation->start > window_end) break;
    add_release(reservation->end, reservation->hosts.count());
  }
}

void BackfillPlanner::add_release(Millis time, std::int64_t hosts) {
  releases_.insert(std::ranges::upper_bound(releases_, time, {}, &Release::time), {time, hosts});
}

void BackfillPlanner::plan(const JobRequest& request, Millis start) {
  const Millis end = resolution_.at_or_after(later_by(start, request.limit));
  const std::span<const HostId> hosts = state_.choice().for_plan(found_, request.hosts);
  plans_.add(hosts, resolution_.at_or_before(start), end);
  if (JobPower* power = state_.power()) power->plan(request, hosts.front(), start);
  add_release(end, request.hosts);
}

// It may stop at any time that is later than `enough`.
Millis BackfillPlanner::known_earliest(const JobRequest& request, Millis enough) const {
  Millis earliest = now_;
  for (std::size_t age = 1; age <= std::min(bound_count_, bounds_.size()) && earliest <= enough; ++age) {
    const Bound& bound = bounds_[(bound_count_ - age) % bounds_.size()];
    if (bound.earliest > earliest && request.asks_no_less_than(bound.request)) earliest = bound.earliest;
  }
  return earliest;
}

void BackfillPlanner::remove_taken(const JobRequest& request, Millis start) {
  const Millis end = later_by(start, request.limit);
  state_.calendar().remove_reserved(found_, request.suitable->pool->reservation, start, end);
  plans_.remove_planned(found_, start, end);
}

bool BackfillPlanner::fits_now(const JobRequest& request) {
  if (known_earliest(request, now_) > now_) return false;
  found_ = request.suitable->hosts;
  found_ &= state_.occupancy().open();
  found_ -= state_.calendar().in_downtime();
  remove_taken(request, now_);
  state_.occupancy().keep_hosts_with_room(found_, request);
  if (JobPower* power = state_.power()) power->keep_powered(found_, request, now_);
  if (state_.choice().has_enough(found_, request.hosts)) return true;
  remember(request, now_ + one_ms);
  return false;
}

bool BackfillPlanner::find(const JobRequest& request, Millis& earliest, Millis until) {
  if (earliest <= until) earliest = std::max(earliest, known_earliest(request, until));
  if (earliest > until) return false;
  const bool fits = search(request, earliest, until);
  remember(request, earliest);
  return fits;
}

// Lets a job end, and returns how many hosts thereby get room for the request.
std::int64_t BackfillPlanner::vacate(const Occupancy::Placement& ending, const JobRequest& request) {
  const Occupancy& occupancy = state_.occupancy();
  std::int64_t count = 0;
  for (const auto [word, bits] : ending.hosts) {
    const std::uint64_t left = bits & without_room_.word(word);
    if (left == 0) continue;
    std::uint64_t gained = left & ~occupancy.shared().word(word);
    HostSet::Part{word, left & ~gained}.for_each([&](HostId host) {
      Freed& freed = freed_[index_of(host)];
      if (freed.search != searches_) freed = {.search = searches_};
      freed.resources = freed.resources + ending.per_host;
      if (occupancy.will_have_room(host, request, freed.resources, ++freed.jobs)) gained |= HostSet::bit_of(host);
    });
    with_room_.word(word) |= gained;
    without_room_.word(word) &= ~gained;
    count += std::popcount(gained);
  }
  return count;
}

// Keeps those of the hosts that were found in whose cluster the job has power. If too few are left, it moves `next`,
// the next time at which hosts are given up, to the next time that is worth a try.
bool BackfillPlanner::has_power(const JobRequest& request, Millis start, Millis& next) {
  JobPower* power = state_.power();
  if (power == nullptr) return true;
  const JobPower::Shortage shortage = power->keep_powered(found_, request, now_, start);
  next = shortage.is_everywhere ? shortage.first_end : std::min(next, shortage.first_end);
  return state_.choice().has_enough(found_, request.hosts);
}

// Steps through the times at which a job, a plan or a reservation ends. A time is tried only once as many hosts have
// been given up as were missing at the last try.
bool BackfillPlanner::search(const JobRequest& request, Millis& time, Millis until) {
  const Occupancy& occupancy = state_.occupancy();
  ++searches_;
  without_room_ = request.suitable->hosts;
  without_room_ &= occupancy.up();
  without_room_ -= state_.calendar().in_downtime();
  with_room_ = without_room_;
  occupancy.keep_hosts_with_room(with_room_, request);
  without_room_ -= with_room_;

  std::int64_t hosts_with_room = with_room_.count();
  std::int64_t missing = 0;
  auto ending = occupancy.placements().begin();
  const auto last = occupancy.placements().end();
  auto release = std::ranges::upper_bound(releases_, time, {}, &Release::time);
  while (time <= until) {
    for (; release != releases_.end() && release->time <= time; ++release) missing -= release->hosts;
    for (; ending != last && ending->first <= time; ++ending) {
      const std::int64_t gained = vacate(ending->second, request);
      hosts_with_room += gained;
      missing -= gained;
    }
    Millis next = std::min(ending != last ? ending->first : never, release != releases_.end() ? release->time : never);
    if (missing <= 0 && hosts_with_room >= request.hosts) {
      found_ = with_room_;
      remove_taken(request, time);
      missing = request.hosts - found_.count();
      if (missing <= 0 && state_.choice().has_enough(found_, request.hosts) && has_power(request, time, next))
        return true;
    }
    time = next;
  }
  return false;
}

}  // namespace rackcast
