#include "replay/task_shares.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace rackcast {

TaskShares::TaskShares(const Schedule& schedule, bool has_footprints)
    : schedule_(schedule), of_repeated_tasks_{.has_footprints = has_footprints} {
  shares_.energy_j.resize(schedule.records.size());
  if (has_footprints) shares_.footprints.resize(schedule.records.size());
}

void TaskShares::add(const EndedVisits& ended, std::size_t index) {
  const std::size_t task = index_of(ended.visits[index].task);
  shares_.energy_j[task] += ended.visits[index].energy_j;
  if (ended.has_footprints) shares_.footprints[task].add(ended.footprints[index]);
}

void TaskShares::take(EndedVisits& ended) {
  for (std::size_t index = 0; index < ended.visits.size(); ++index) {
    const TaskRecord& record = schedule_.record(ended.visits[index].task);
    if (record.first_attempt == record.last_attempt) {
      add(ended, index);
    } else {
      of_repeated_tasks_.add(ended.visits[index], ended.has_footprints ? ended.footprints[index] : Footprint{});
    }
  }
  ended.visits.clear();
  ended.footprints.clear();
}

Shares TaskShares::finish() && {
  std::vector<std::size_t> order(of_repeated_tasks_.visits.size());
  std::ranges::iota(order, std::size_t{0});
  std::ranges::stable_sort(order, {}, [&](std::size_t index) { return of_repeated_tasks_.visits[index].host; });
  for (const std::size_t index : order) add(of_repeated_tasks_, index);
  return std::move(shares_);
}

}  // namespace rackcast
