#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "schedule/batch/availability.hpp"
#include "schedule/batch/discipline.hpp"

// When a task ends early, conservative backfilling moves every reservation up. In a job array each task then takes the
// start of the one before it, so all reservations change, and yet the list of their starts hardly does. A `JobArray`
// therefore keeps the tasks and the starts in two sorted lists: the n-th task has the n-th start.
//
// For example, 2 hosts are taken until 10:00 and 10:20, and six tasks of an hour start at 10:00, 10:20, 11:00, 11:20,
// 12:00 and 12:20. At 9:30 the task that should have ended at 10:20 leaves. Five of the six tasks get a new start, but
// the list changes only along one host: 10:20, 11:20 and 12:20 become 9:30, 10:30 and 11:30.
//
// This gives the starts that moving the tasks up one by one would give. A task is never hindered by one that starts
// after it, so one round in order leaves equal tasks in the only arrangement in which none could start sooner. Any
// other series of moves that goes on until none is possible ends in that same arrangement.

namespace rackcast {

// Tasks that follow one another in a queue, have the same hosts and estimate, and start in order in one cluster. Most
// hold a single task. The first tasks have reservations, and the others are still to be planned.
class JobArray {
 public:
  explicit JobArray(const QueuedTask& task)
      : estimate_(task.estimate), hosts_(task.need.hosts), queue_(task.queue), keys_{task.key} {}

  [[nodiscard]] Millis estimate() const { return estimate_; }
  [[nodiscard]] std::int32_t hosts() const { return hosts_; }
  [[nodiscard]] std::uint32_t queue() const { return queue_; }
  [[nodiscard]] std::uint32_t cluster() const { return cluster_; }
  [[nodiscard]] std::span<const QueueKey> keys() const { return std::span(keys_).subspan(first_); }
  // A start is `never` while too few hosts are up.
  [[nodiscard]] std::span<const Millis> starts() const { return std::span(starts_).subspan(first_); }
  [[nodiscard]] bool is_planned() const { return starts_.size() == keys_.size(); }

  // Whether the next task in the queue, which is alone in its array, may join. Both are planned, or neither is.
  [[nodiscard]] bool can_take(const JobArray& next) const;
  void take(const JobArray& next);
  // Gives up the tasks behind `key`, with their reservations.
  [[nodiscard]] JobArray split_behind(QueueKey key);
  void remove_first() { ++first_; }

  // In these three, `availability` is by cluster. An array of several tasks may have only one cluster to choose from.
  // Gives the next task the earliest reservation there is, and returns its start. `misses` may be null.
  Millis plan_next(std::span<Availability> availability, ClusterList clusters, Availability::Misses* misses);
  // Exchanges each reservation for the earliest there is. False if all stay.
  bool move_up(std::span<Availability> availability, ClusterList clusters);
  [[nodiscard]] bool could_start_now(std::span<const Availability> availability, ClusterList clusters,
                                     Millis now) const;
  // The hosts are not given back.
  void drop_reservations() { starts_.resize(first_); }

 private:
  using Start = std::vector<Millis>::iterator;

  bool improve_last(std::span<Availability> availability, ClusterList clusters, Availability::Misses* misses);
  bool fill_gaps(Availability& availability);
  void move_start(Start start, Millis earlier);
  [[nodiscard]] Start first_start() { return starts_.begin() + static_cast<std::ptrdiff_t>(first_); }
  [[nodiscard]] Millis end_of(Millis start) const { return later_by(start, estimate_); }

  Millis estimate_;
  std::int32_t hosts_;
  std::uint32_t queue_;
  std::uint32_t cluster_ = 0;
  std::size_t first_ = 0;  // The entries of both lists before this one are of tasks that have started.
  std::vector<QueueKey> keys_;
  std::vector<Millis> starts_;
};

}  // namespace rackcast
