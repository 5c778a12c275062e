#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/ids.hpp"
#include "hosts/runner.hpp"
#include "model/topology.hpp"

namespace rackcast {

// A running attempt under Perfect scaling.
struct CrewMember {
  Runner runner;
  AttemptId id;
  bool has_several_hosts = false;
  std::uint32_t place = 0;  // In the crew that it was last added to.
  std::uint64_t gathered = 0;
  std::int64_t turns = 0;                       // The changes of its crew since its own last one.
  std::int64_t uncounted_checkpoint_steps = 0;  // Its changes less its fragments: a checkpoint adds two.
};

// The hosts that share tasks with each other (mostly one), with those tasks. It needs nothing from any other host.
// It is a working copy, in columns, of what is looked at in every change.
class CoupledHosts {
 public:
  void clear();
  void add_member(CrewMember& member);
  // After its users, which are in start order.
  void add_host(HostId host, const Hardware& hardware, std::span<CrewMember* const> users);

  [[nodiscard]] std::span<const HostId> hosts() const { return hosts_; }
  [[nodiscard]] std::span<CrewMember* const> members() const { return members_; }

  // Returns the time of the next change.
  [[nodiscard]] Millis set_speeds(Millis now);

  // No member completes before this. The speeds have been set, and gave `next_change`.
  [[nodiscard]] Millis next_wake(Millis now, Millis next_change);

  struct Progress {
    Millis next_change;
    std::int64_t changes = 0;
    std::int64_t checkpoint_steps = 0;  // Of those that have been slowed, and so are recorded.
  };
  // Plays the changes up to and including `last`, but no more than `most_changes`. Only at `now` may members finish,
  // and then it leaves the speeds to be set.
  [[nodiscard]] Progress play(Millis next_change, Millis last, Millis now, std::int64_t most_changes);
  void take_completed(std::vector<AttemptId>& completed);

 private:
  struct Pool {
    const DevicePool* devices;
    bool is_gpu;
    std::uint32_t first_user;  // In `pool_users_`.
    std::uint32_t users;
  };

  [[nodiscard]] Millis slow_down(const Pool& pool, Millis now);

  std::vector<HostId> hosts_;
  std::vector<Pool> pools_;
  std::vector<std::uint32_t> pool_users_;

  // By place.
  std::vector<CrewMember*> members_;
  std::vector<Millis> next_changes_;
  std::vector<double> cpu_demands_mhz_;
  std::vector<double> speeds_;  // Negative where the runner has to be told again.
  std::vector<double> new_speeds_;

  std::size_t nearly_done_ = 0;  // The member that decided the last wake.
  std::vector<AttemptId> completed_;
  std::vector<double> demands_mhz_;
  std::vector<double> shares_;
};

}  // namespace rackcast
