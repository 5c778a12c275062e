#include "schedule/batch/job_array.hpp"

#include <algorithm>
#include <iterator>
#include <optional>

namespace rackcast {

bool JobArray::can_take(const JobArray& next) const {
  return estimate_ == next.estimate_ && hosts_ == next.hosts_ && queue_ == next.queue_ &&
         (!next.is_planned() || starts_.back() <= next.starts_.back());
}

void JobArray::take(const JobArray& next) {
  keys_.push_back(next.keys_.back());
  if (next.is_planned()) starts_.push_back(next.starts_.back());
}

JobArray JobArray::split_behind(QueueKey key) {
  JobArray behind = *this;
  behind.first_ += static_cast<std::size_t>(std::ranges::upper_bound(keys(), key) - keys().begin());
  behind.starts_.resize(std::max(starts_.size(), behind.first_));
  keys_.resize(behind.first_);
  starts_.resize(std::min(starts_.size(), behind.first_));
  return behind;
}

Millis JobArray::plan_next(std::span<Availability> availability, ClusterList clusters, Availability::Misses* misses) {
  cluster_ = clusters.front();
  starts_.push_back(never);
  improve_last(availability, clusters, misses);
  return starts_.back();
}

bool JobArray::move_up(std::span<Availability> availability, ClusterList clusters) {
  return starts().size() == 1 ? improve_last(availability, clusters, nullptr) : fill_gaps(availability[cluster_]);
}

bool JobArray::could_start_now(std::span<const Availability> availability, ClusterList clusters, Millis now) const {
  return std::ranges::any_of(clusters, [&](std::uint32_t cluster) {
    return availability[cluster].earliest(hosts_, estimate_, now + one_ms, never, nullptr) == now;
  });
}

// Exchanges the last reservation for the earliest there is, in the first cluster that has it. False if it stays.
bool JobArray::improve_last(std::span<Availability> availability, ClusterList clusters, Availability::Misses* misses) {
  Millis& start = starts_.back();
  const Millis held_start = start;
  const std::uint32_t held_cluster = cluster_;
  for (const std::uint32_t cluster : clusters) {
    const Millis limit = cluster < cluster_ ? later_by(start, one_ms) : start;
    const Millis found =
        availability[cluster].earliest(hosts_, estimate_, limit, cluster == held_cluster ? held_start : never, misses);
    if (found == never) continue;
    start = found;
    cluster_ = cluster;
  }
  if (start == held_start && cluster_ == held_cluster) return false;
  availability[held_cluster].add(held_start, end_of(held_start), hosts_);
  availability[cluster_].add(start, end_of(start), -hosts_);
  return true;
}

// A move changes nothing before the start of its gap, so one walk through the gaps finds all moves.
bool JobArray::fill_gaps(Availability& availability) {
  bool has_moved = false;
  Millis from = Millis::min();
  while (const std::optional<Availability::Gap> gap = availability.next_gap(hosts_, estimate_, from, starts_.back())) {
    // A gap of full length can take any task, and a shorter one only a task that starts within it or at its end.
    const bool is_long = gap->until == end_of(gap->from);
    auto behind = is_long ? starts_.end() : std::upper_bound(first_start(), starts_.end(), gap->until);
    if (behind == first_start() || *std::prev(behind) <= gap->from) {
      from = gap->until;
      continue;
    }
    Millis left = *std::prev(behind);
    Millis taken = from = gap->from;
    availability.add(taken, std::min(left, end_of(taken)), -hosts_);
    move_start(std::prev(behind), taken);
    // The tasks that followed this one on its hosts slide along, and only the last of them leaves a gap.
    while (left <= end_of(taken) && end_of(left) < never) {
      behind = std::lower_bound(behind, starts_.end(), end_of(left));
      if (behind == starts_.end() || *behind != end_of(left)) break;
      left = end_of(left);
      taken = end_of(taken);
      move_start(behind++, taken);
    }
    availability.add(std::max(left, end_of(taken)), end_of(left), hosts_);
    has_moved = true;
  }
  return has_moved;
}

void JobArray::move_start(Start start, Millis earlier) {
  const auto place = std::upper_bound(first_start(), start, earlier);
  std::move_backward(place, start, std::next(start));
  *place = earlier;
}

}  // namespace rackcast
