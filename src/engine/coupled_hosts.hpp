#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/ids.hpp"
#include "hosts/runner.hpp"
#include "model/task_gpus.hpp"
#include "model/topology.hpp"

// Under Perfect scaling a task runs at the speed of its worst supply, on whichever host or device that is. A task with
// several hosts therefore ties them together: what happens on one moves its fragments on the others. Hosts that are
// tied together, directly or through other hosts, are *coupled*, and must be played as one group. A group needs nothing
// from any other host, and most groups are a single host.
//
// For example, task A runs on hosts 0 and 1, task B on host 1, and task C on host 2. The groups are {0, 1} and {2}. If
// host 1 meets only half of the demands of A and B, then A runs at half speed on host 0 too, and its fragments there
// last twice as long.

namespace rackcast {

// A running attempt under Perfect scaling.
struct CoupledTask {
  Runner runner;
  AttemptId id;
  bool has_several_hosts = false;
  std::uint32_t place = 0;          // Its index in the group that it was last added to.
  std::uint64_t gathered = 0;       // The number of the last gathering that took it in.
  std::int64_t changes_waited = 0;  // The changes in its group since its own last change.
  // The number of its changes less that of its fragments. Each checkpoint adds two.
  std::int64_t uncounted_checkpoint_steps = 0;
  const Task* task = nullptr;
  GpuUnit gpu_unit = GpuUnit::device;
  OwnedProfile own_profile;  // What the runner borrows if the attempt has a time of its own.
};

// One group of coupled hosts with their tasks, its *members*. It keeps a copy, in columns, of what every change looks
// at.
class CoupledHosts {
 public:
  void clear();
  void add_member(CoupledTask& member);
  // The host's tasks are in start order, and must have been added as members.
  void add_host(HostId host, const Hardware& hardware, std::span<CoupledTask* const> tasks);

  [[nodiscard]] std::span<const HostId> hosts() const { return hosts_; }
  [[nodiscard]] std::span<CoupledTask* const> members() const { return members_; }

  // Sets the speed of every member from the present demands. Returns the time of the next change.
  [[nodiscard]] Millis set_speeds(Millis now);

  // Returns a time before which no member completes. `next_change` is what `set_speeds` has just returned.
  [[nodiscard]] Millis next_wake(Millis now, Millis next_change);

  struct Played {
    Millis next_change;
    std::int64_t changes = 0;
    std::int64_t checkpoint_steps = 0;  // Counts only members that have been slowed, and so are recorded.
  };
  // Plays the changes up to and including `last`, but no more than `most_changes`. Members may finish only at `now`,
  // and after a change at `now` the caller must set the speeds.
  [[nodiscard]] Played play(Millis next_change, Millis last, Millis now, std::int64_t most_changes);
  void take_completed(std::vector<AttemptId>& completed);

 private:
  struct Pool {
    const DevicePool* devices;
    bool is_gpu;
    std::uint32_t first_task;  // An index into `pool_tasks_`.
    std::uint32_t tasks;
    const Hardware* scaling_host;  // Null unless the pool is the CPU of a host with a speedup.
  };

  [[nodiscard]] std::span<const double> capped_requests(const Pool& pool, std::span<const double> demands_mhz);
  [[nodiscard]] Millis slow_down(const Pool& pool, Millis now);

  std::vector<HostId> hosts_;
  std::vector<Pool> pools_;
  std::vector<std::uint32_t> pool_tasks_;

  // These columns have an entry for each member.
  std::vector<CoupledTask*> members_;
  std::vector<Millis> next_changes_;
  std::vector<double> cpu_demands_mhz_;
  std::vector<double> speeds_;  // Negative where the runner has to be told again.
  std::vector<double> new_speeds_;

  std::size_t nearly_done_ = 0;  // The member that decided the last wake.
  std::vector<AttemptId> completed_;
  std::vector<double> demands_mhz_;
  std::vector<double> requests_mhz_;
  std::vector<double> shares_;
};

}  // namespace rackcast
