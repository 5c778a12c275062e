#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "base/ids.hpp"
#include "base/time.hpp"
#include "model/slurm_policy.hpp"

namespace rackcast {

// The least place is the head of the queue.
struct QueuePlace {
  std::int64_t major = 0;
  double minor = 0;
  TaskId task{};
  auto operator<=>(const QueuePlace&) const = default;
};

// Jobs may share a lane only if their keys are equal. The meaning of the parts is up to the caller.
struct LaneKey {
  std::array<std::int64_t, 4> kinds{};
  double priority = 0;
  TresValues amounts{};
  auto operator<=>(const LaneKey&) const = default;
};

// A queue whose order changes with time, and of which a pass mostly needs only the first few jobs.
//
// It consists of *lanes*. The jobs of one lane never overtake each other: for example, of one user's equal jobs the
// older one always has at least the priority of the younger. Only the first jobs of the lanes are kept sorted, and a
// walk merges the lanes as it goes. A change of priorities thus costs one step for each lane, however long it is, and
// so does passing over a user whose jobs are all held.
class LaneQueue {
 public:
  struct Entry {
    double order = 0;  // A lane is sorted by this, and then by task.
    TaskId task{};
    Millis since{0};  // It never falls along a lane. A job that would break that rule goes to another lane of its key.
    bool operator<(const Entry& other) const { return std::pair(order, task) < std::pair(other.order, other.task); }
  };

  // Along a lane, the places that `place_of` gives must rise.
  explicit LaneQueue(std::function<QueuePlace(TaskId)> place_of) : place_of_(std::move(place_of)) {}

  // Neither of these two may be called during a walk.
  void add(const LaneKey& key, const Entry& entry);
  void on_places_changed() { are_places_stale_ = true; }

  // A walk gives the jobs in order. It may be left at any point.
  void begin_walk();
  [[nodiscard]] std::optional<TaskId> next();
  // These two act on the job that `next` gave last.
  void take();
  void skip_rest_of_lane() { current_.reset(); }

 private:
  struct Lane {
    std::set<Entry> entries;
    bool has_changed = false;
  };
  using Lanes = std::multimap<LaneKey, Lane>;
  struct Cursor {
    QueuePlace place;
    Lanes::iterator lane;
    std::set<Entry>::const_iterator entry;
  };

  void mark_changed(Lanes::iterator lane);

  std::function<QueuePlace(TaskId)> place_of_;
  Lanes lanes_;
  std::vector<Cursor> heads_;             // The first job of each lane, in order, as of the beginning of the last walk.
  std::vector<Lanes::iterator> changed_;  // The lanes whose first job may be another one since then.
  bool are_places_stale_ = false;

  std::size_t next_head_ = 0;
  std::vector<Cursor> entered_;    // A heap with the next job of each lane that the walk has entered.
  std::optional<Cursor> current_;  // Its entry is the one after the job that `next` gave last.
};

}  // namespace rackcast
