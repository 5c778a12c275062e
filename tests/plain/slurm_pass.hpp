#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "plain/power_plans.hpp"
#include "plain/world.hpp"

namespace rackcast::testing::plain {

// The policy `slurm` as its page describes it: it makes every refresh and every cycle, and plans every task in its
// turn.
class PlainSlurm {
 public:
  PlainSlurm(World& world, const SlurmPolicy& policy);

  [[nodiscard]] Millis next_instant() const;
  // Charges the running tasks for the time until the next instant.
  void charge(Millis length);
  // Makes the refresh of this instant, and asks for a pass if the instant is one of the policy's own.
  void begin_instant();
  void run_pass();

 private:
  struct Booking {
    Millis from;
    Millis to;
    Indices hosts;
    const HostPeriod* period = nullptr;  // Null for a plan.
  };

  [[nodiscard]] Millis multiple_after(Millis time, Millis step) const;
  [[nodiscard]] bool is_multiple(Millis step) const { return multiple_after(world_.now - one_ms, step) == world_.now; }
  [[nodiscard]] double priority(std::size_t task) const;
  [[nodiscard]] Indices ordered_queue() const;
  [[nodiscard]] bool is_held(std::size_t task) const;
  [[nodiscard]] Millis expected_end(std::size_t task) const;
  [[nodiscard]] Indices unbooked(std::size_t task, Millis time, const std::vector<Booking>& bookings) const;
  [[nodiscard]] Indices choose(std::size_t task, Indices hosts, Millis time) const;
  [[nodiscard]] Indices with_power(std::size_t task, Indices hosts, Millis time, std::vector<Claim> planned) const;
  void ask_for_routine_pass();
  void replay();
  void run_main_pass();
  bool run_cycle(const BackfillRules& rules);

  World& world_;
  const SlurmPolicy& policy_;
  Millis time_zero_;
  Millis replay_end_;
  std::vector<Booking> reservations_, downtime_;
  std::map<Member, double> usage_, factors_;
  Millis refreshed_at_ = -never;
  Millis last_cycle_ = never;
};

}  // namespace rackcast::testing::plain
