#include "schedule/slurm/lane_queue.hpp"

#include <algorithm>
#include <iterator>

namespace rackcast {

void LaneQueue::mark_changed(Lanes::iterator lane) {
  if (!std::exchange(lane->second.has_changed, true)) changed_.push_back(lane);
}

void LaneQueue::add(const LaneKey& key, const Entry& entry) {
  const auto takes_it = [&](const Lanes::value_type& lane) {
    const std::set<Entry>& entries = lane.second.entries;
    const auto behind = entries.lower_bound(entry);
    return (behind == entries.end() || entry.since <= behind->since) &&
           (behind == entries.begin() || std::prev(behind)->since <= entry.since);
  };
  const auto [first, end] = lanes_.equal_range(key);
  auto lane = std::find_if(first, end, takes_it);
  if (lane == end) lane = lanes_.emplace_hint(end, key, Lane{});
  const auto added = lane->second.entries.insert(entry).first;
  if (added == lane->second.entries.begin()) mark_changed(lane);
}

void LaneQueue::begin_walk() {
  if (!changed_.empty()) std::erase_if(heads_, [](const Cursor& head) { return head.lane->second.has_changed; });
  if (std::exchange(are_places_stale_, false)) {
    for (Cursor& head : heads_) head.place = place_of_(head.place.task);
    std::ranges::sort(heads_, {}, &Cursor::place);
  }
  const auto unchanged = std::ssize(heads_);
  for (const Lanes::iterator lane : changed_) {
    auto& [entries, has_changed] = lane->second;
    has_changed = false;
    if (entries.empty()) {
      lanes_.erase(lane);
    } else {
      heads_.push_back({place_of_(entries.begin()->task), lane, entries.begin()});
    }
  }
  changed_.clear();
  std::ranges::sort(heads_.begin() + unchanged, heads_.end(), {}, &Cursor::place);
  std::ranges::inplace_merge(heads_, heads_.begin() + unchanged, {}, &Cursor::place);
  next_head_ = 0;
  entered_.clear();
  current_.reset();
}

std::optional<TaskId> LaneQueue::next() {
  if (current_ && current_->entry != current_->lane->second.entries.end()) {
    entered_.push_back({place_of_(current_->entry->task), current_->lane, current_->entry});
    std::ranges::push_heap(entered_, std::greater{}, &Cursor::place);
  }
  if (next_head_ < heads_.size() && (entered_.empty() || heads_[next_head_].place < entered_.front().place)) {
    current_ = heads_[next_head_++];
  } else if (!entered_.empty()) {
    std::ranges::pop_heap(entered_, std::greater{}, &Cursor::place);
    current_ = entered_.back();
    entered_.pop_back();
  } else {
    return std::nullopt;
  }
  ++current_->entry;
  return current_->place.task;
}

void LaneQueue::take() {
  const Cursor& cursor = current_.value();
  std::set<Entry>& entries = cursor.lane->second.entries;
  const auto taken = std::prev(cursor.entry);
  if (taken == entries.begin()) mark_changed(cursor.lane);
  entries.erase(taken);
}

}  // namespace rackcast
