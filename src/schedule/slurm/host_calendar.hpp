#pragma once

#include <cstdint>
#include <list>
#include <span>
#include <string>
#include <vector>

#include "model/schedule_input.hpp"
#include "schedule/host_set.hpp"

namespace rackcast {

// The hosts that a list of names in the policy stands for.
[[nodiscard]] HostSet hosts_in_list(std::span<const std::string> names, const ScheduleInput& input);

// The reservations and the downtime of a `slurm` policy, in the times of the run.
class HostCalendar {
 public:
  struct Reservation {
    Millis start;
    Millis end;
    HostSet hosts;
  };

  HostCalendar(const SlurmPolicy& policy, const ScheduleInput& input);

  // Returns whether any reservation or downtime has begun or ended since the last call.
  bool advance_to(Millis now);
  [[nodiscard]] Millis next_change() const { return passed_ < changes_.size() ? changes_[passed_].time : never; }

  // Null unless the task names a reservation that is listed and ends after its submission.
  [[nodiscard]] const Reservation* reservation_of(const Task& task) const;
  // The reservations that have not ended, in order of their start.
  [[nodiscard]] const std::list<const Reservation*>& unfinished() const { return unfinished_; }
  // Removes the hosts that a reservation other than `own` has at some time in [from, to).
  void remove_reserved(HostSet& hosts, const Reservation* own, Millis from, Millis to) const;
  [[nodiscard]] const HostSet& in_downtime() const { return in_downtime_; }

 private:
  struct Change {
    Millis time;
    std::vector<HostRange> hosts;  // Of downtime. A reservation has none here.
    std::int32_t step = 0;         // 1 as the downtime begins, and -1 as it ends.
  };

  std::vector<Reservation> reservations_;
  std::vector<std::vector<const Reservation*>> by_label_;
  std::list<const Reservation*> unfinished_;
  std::vector<Change> changes_;  // In time order.
  std::size_t passed_ = 0;
  std::vector<std::int32_t> downtimes_of_host_;  // How many it is in, since they may overlap.
  HostSet in_downtime_;
};

}  // namespace rackcast
