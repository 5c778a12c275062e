#pragma once

#include <cstddef>
#include <vector>

#include "plain/world.hpp"

// What batch policies work out about power: claims on a budget, and planned starts.
namespace rackcast::testing::plain {

struct Claim {
  std::size_t site = 0;
  double power_w = 0;
  Millis from, to;
};

// Whether the policy plans for a budget that some site has.
[[nodiscard]] bool plans_for_budget(const World& world);
// The times after time zero at which some site's budget takes a new value. None unless the policy plans for them.
[[nodiscard]] std::vector<Millis> budget_changes(const World& world);

// What a task claims in the cluster of these hosts.
[[nodiscard]] Claim claim_of(const World& world, std::size_t task, const Indices& chosen, Millis from, Millis to);
[[nodiscard]] bool has_power(const World& world, const Claim& wanted, const std::vector<Claim>& others);
// Now or at a later change of a budget, if nothing else ran.
[[nodiscard]] bool could_ever_have_power(const World& world, std::size_t task);

// For a task that becomes ready now.
[[nodiscard]] Millis planned_start(const World& world, std::size_t task);

}  // namespace rackcast::testing::plain
