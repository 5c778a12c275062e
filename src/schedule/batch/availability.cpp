#include "schedule/batch/availability.hpp"

#include <algorithm>

namespace rackcast {

std::size_t Availability::step_at(Millis time) const {
  return static_cast<std::size_t>(std::ranges::upper_bound(steps_, time, {}, &Step::time) - steps_.begin() - 1);
}

std::size_t Availability::split_at(Millis time) {
  const std::size_t step = step_at(time);
  if (steps_[step].time == time) return step;
  steps_.insert(steps_.begin() + static_cast<std::ptrdiff_t>(step + 1), {time, steps_[step].hosts});
  return step + 1;
}

void Availability::join_at(std::size_t step) {
  if (step > 0 && steps_[step - 1].hosts == steps_[step].hosts) {
    steps_.erase(steps_.begin() + static_cast<std::ptrdiff_t>(step));
  }
}

void Availability::forget_before(Millis now) {
  steps_.erase(steps_.begin(), steps_.begin() + static_cast<std::ptrdiff_t>(step_at(now)));
  steps_.front().time = now;
}

void Availability::add(Millis from, Millis until, std::int64_t hosts) {
  if (from >= until) return;
  const std::size_t first = split_at(from);
  const std::size_t end = split_at(until);
  for (std::size_t step = first; step < end; ++step) steps_[step].hosts += hosts;
  join_at(end);
  join_at(first);
}

Millis Availability::earliest(std::int64_t hosts, Millis length, Millis limit, Millis held_from, Misses* misses) const {
  for (auto step = steps_.begin(); step != steps_.end() && step->time < limit; ++step) {
    if (step->hosts < hosts) continue;
    const Millis start = step->time;
    const Millis end = std::min(later_by(start, length), held_from);
    do {
      if (++step == steps_.end() || step->time >= end) return start;
    } while (step->hosts >= hosts);
    if (misses != nullptr) misses->push_back({{start, step->time}, end - step->time});
  }
  return never;
}

std::optional<Availability::Gap> Availability::next_gap(std::int64_t hosts, Millis length, Millis from,
                                                        Millis limit) const {
  auto step = std::ranges::lower_bound(steps_, from, {}, &Step::time);
  while (step != steps_.end() && step->time < limit && step->hosts < hosts) ++step;
  if (step == steps_.end() || step->time >= limit) return std::nullopt;
  const Gap whole{step->time, later_by(step->time, length)};
  while (++step != steps_.end() && step->time < whole.until) {
    if (step->hosts < hosts) return Gap{whole.from, step->time};
  }
  return whole;
}

}  // namespace rackcast
