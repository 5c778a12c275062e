#include "schedule/slurm/plan_timeline.hpp"

#include <algorithm>
#include <cstdint>

namespace rackcast {

void PlanTimeline::clear() { slots_.resize(1); }

std::size_t PlanTimeline::slot_at(Millis time) const {
  return static_cast<std::size_t>(std::ranges::upper_bound(slots_, time, {}, &Slot::from) - slots_.begin()) - 1;
}

std::size_t PlanTimeline::split_at(Millis time) {
  const std::size_t slot = slot_at(time);
  if (slots_[slot].from == time) return slot;
  const std::size_t set = slots_.size();
  sets_.resize(std::max(sets_.size(), set + 1));
  sets_[set] = sets_[slots_[slot].set];
  slots_.insert(slots_.begin() + static_cast<std::ptrdiff_t>(slot) + 1, {time, set});
  return slot + 1;
}

void PlanTimeline::add(std::span<const HostId> hosts, Millis from, Millis to) {
  const std::vector<HostSet::Part> parts = HostSet::parts_of(hosts);
  const std::size_t first = split_at(from);
  const std::size_t end = split_at(to);
  for (std::size_t slot = first; slot < end; ++slot) {
    for (const HostSet::Part part : parts) sets_[slots_[slot].set].word(part.word) |= part.bits;
  }
}

// This goes word by word, since on a busy site the first few slots leave nothing of most words.
void PlanTimeline::remove_planned(HostSet& hosts, Millis from, Millis to) const {
  if (slots_.size() == 1) return;
  const std::size_t first = slot_at(from);
  const std::size_t last = slot_at(to - one_ms);
  for (std::size_t word = 0; word < hosts.word_count(); ++word) {
    std::uint64_t bits = hosts.word(word);
    for (std::size_t slot = first; bits != 0 && slot <= last; ++slot) bits &= ~sets_[slots_[slot].set].word(word);
    hosts.word(word) = bits;
  }
}

}  // namespace rackcast
