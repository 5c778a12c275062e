#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/time.hpp"

namespace rackcast {

// How many hosts of a cluster are expected to be free at each time from the present on.
class Availability {
 public:
  // A span in which enough hosts are free.
  struct Gap {
    Millis from;
    Millis until;
  };
  // A gap that was too short for a task.
  struct Miss {
    Gap gap;
    Millis lacking;
  };
  using Misses = std::vector<Miss>;

  void reset(Millis now, std::int64_t hosts) { steps_.assign(1, {now, hosts}); }
  void forget_before(Millis now);
  // Adds free hosts for a span, which must not begin before the present. `hosts` is negative for hosts that are taken.
  void add(Millis from, Millis until, std::int64_t hosts);

  [[nodiscard]] std::int64_t free_now() const { return steps_.front().hosts; }
  // The earliest time before `limit` from which that many hosts are free for `length`, or `never`. The task that asks
  // already holds its hosts from `held_from` on. The gaps that it passes over are added to `misses`, which may be null.
  [[nodiscard]] Millis earliest(std::int64_t hosts, Millis length, Millis limit, Millis held_from,
                                Misses* misses) const;
  // The first gap for that many hosts that begins at `from` or later, and before `limit`. It is cut off at `length`.
  [[nodiscard]] std::optional<Gap> next_gap(std::int64_t hosts, Millis length, Millis from, Millis limit) const;

 private:
  struct Step {
    Millis time;
    std::int64_t hosts;
  };

  [[nodiscard]] std::size_t step_at(Millis time) const;
  [[nodiscard]] std::size_t split_at(Millis time);
  void join_at(std::size_t step);

  std::vector<Step> steps_{{Millis{0}, 0}};  // Neighbouring steps differ in their hosts.
};

}  // namespace rackcast
