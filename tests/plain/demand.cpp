#include "plain/demand.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <vector>

#include "base/random.hpp"
#include "base/units.hpp"
#include "plain/history.hpp"

namespace rackcast::testing::plain {
namespace {

bool is_parent_of(const TaskSet& set, std::size_t parent, std::size_t child) {
  return std::ranges::contains(set.children(id_at<TaskId>(parent)), id_at<TaskId>(child));
}

// The members of each group in task order, by the first of them.
std::map<std::size_t, std::vector<std::size_t>> linked_groups(const TaskSet& set) {
  std::vector<std::size_t> first(set.tasks.size());
  for (std::size_t task = 0; task < first.size(); ++task) first[task] = task;
  for (std::size_t round = 0; round < first.size(); ++round) {
    for (std::size_t parent = 0; parent < first.size(); ++parent) {
      for (const TaskId child : set.children(id_at<TaskId>(parent))) {
        first[parent] = first[index_of(child)] = std::min(first[parent], first[index_of(child)]);
      }
    }
  }
  std::map<std::size_t, std::vector<std::size_t>> groups;
  for (std::size_t task = 0; task < first.size(); ++task) groups[first[task]].push_back(task);
  return groups;
}

std::vector<Millis> possible_moves(const TaskSet& set, const std::vector<std::size_t>& group) {
  const Millis last = set.tasks.back().submission;
  const Millis first = end_of_stragglers(set);
  if (set.tasks[group.front()].submission < first) return {Millis{0}};
  std::vector<Millis> moves;
  for (Millis move = -round_up(last, 7 * one_day); move <= last; move += 7 * one_day) {
    const auto stays_within = [&](std::size_t task) {
      return set.tasks[task].submission + move >= first && set.tasks[task].submission + move <= last;
    };
    if (std::ranges::all_of(group, stays_within)) moves.push_back(move);
  }
  return moves;
}

// The submission, the number of the copy, and the original.
using DrawnTask = std::tuple<Millis, int, std::size_t>;

std::vector<DrawnTask> drawn_tasks(const TaskSet& set, double demand, std::int64_t seed) {
  std::vector<DrawnTask> drawn;
  std::map<double, std::vector<std::size_t>> groups_by_draw;
  for (const auto& [first, group] : linked_groups(set)) {
    SplitMix64 draw(SplitMix64(stream_seed(seed, Chance::workload_demand) + first)());
    const double share = std::ldexp(static_cast<double>(draw() >> 11U), -53);
    groups_by_draw[share] = group;
    const std::vector<Millis> moves = possible_moves(set, group);
    const int times = static_cast<int>(demand) + (share < std::fmod(demand, 1) ? 1 : 0);
    for (int copy = 0; copy < times; ++copy) {
      const Millis move =
          copy == 0 ? Millis{0} : moves[static_cast<std::size_t>((Int128{draw()} * moves.size()) >> 64U)];
      for (const std::size_t task : group) drawn.emplace_back(set.tasks[task].submission + move, copy, task);
    }
  }
  if (drawn.empty()) {
    for (const std::size_t task : groups_by_draw.begin()->second)
      drawn.emplace_back(set.tasks[task].submission, 0, task);
  }
  std::ranges::sort(drawn);
  return drawn;
}

}  // namespace

Workload plain_demand(const Workload& workload, double demand, std::int64_t seed, std::int32_t highest_id) {
  const TaskSet& originals = *workload.tasks;
  const std::vector<DrawnTask> drawn = drawn_tasks(originals, demand, seed);
  const Millis first = std::get<Millis>(drawn.front());
  auto set = std::make_shared<TaskSet>(originals);
  set->tasks.clear();
  set->child_ids.clear();
  set->child_offsets = {0};
  for (const auto& [submission, copy, original] : drawn) {
    Task task = originals.tasks[original];
    if (submission != task.submission) task.reservation = no_label;
    if (task.deadline != never) task.deadline = submission - first + (task.deadline - task.submission);
    task.submission = submission - first;
    if (copy > 0) task.id = ++highest_id;
    if (copy > 0) task.recorded_wait.reset();
    set->tasks.push_back(task);
    for (std::size_t child = 0; child < drawn.size(); ++child) {
      if (std::get<int>(drawn[child]) == copy && is_parent_of(originals, original, std::get<2>(drawn[child]))) {
        set->child_ids.push_back(id_at<TaskId>(child));
      }
    }
    set->child_offsets.push_back(static_cast<std::uint32_t>(set->child_ids.size()));
  }
  if (set->child_ids.empty()) set->child_offsets.clear();
  return {.tasks = set, .time_zero = workload.time_zero + first};
}

}  // namespace rackcast::testing::plain
