#include "traces/demand.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/huge_pages.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "model/periods.hpp"

namespace rackcast {
namespace {

constexpr Millis week_of_demand = 7 * one_day;

// The groups of a task set, each named by its first task.
class TaskGroups {
 public:
  explicit TaskGroups(const TaskSet& set) : first_(set.tasks.size()), last_submission_(set.tasks.size()) {
    std::ranges::iota(first_, 0U);
    for (std::uint32_t task = 0; task < first_.size(); ++task) {
      for (const TaskId child : set.children(TaskId{task})) {
        const auto [earlier, later] = std::minmax({find(task), find(std::to_underlying(child))});
        first_[later] = earlier;
      }
    }
    for (std::uint32_t task = 0; task < first_.size(); ++task) {
      first_[task] = find(task);
      last_submission_[first_[task]] = set.tasks[task].submission;
    }
  }

  [[nodiscard]] std::uint32_t first_of(std::uint32_t task) const { return first_[task]; }
  [[nodiscard]] Millis last_submission_with(std::uint32_t task) const { return last_submission_[first_[task]]; }

 private:
  std::uint32_t find(std::uint32_t task) {
    while (first_[task] != task) task = first_[task] = first_[first_[task]];
    return task;
  }

  std::vector<std::uint32_t> first_;
  std::vector<Millis> last_submission_;
};

// One task of the result. Sorting these gives its task order, in which a copy follows the originals of its instant.
struct TaskAppearance {
  Millis submission;
  std::uint32_t copy = 0;  // 0 for the first appearance.
  std::uint32_t original = 0;
  auto operator<=>(const TaskAppearance&) const = default;
};

// Every task of a group repeats the group's draws, and so comes to the same copies and the same moves.
std::vector<TaskAppearance> draw_appearances(const TaskSet& set, double demand, std::int64_t seed) {
  const TaskGroups groups(set);
  const std::uint64_t stream = stream_seed(seed, Chance::workload_demand);
  const auto draws_of = [&](std::uint32_t task) { return SplitMix64(SplitMix64(stream + groups.first_of(task))()); };
  const auto share_of = [](std::uint64_t draw) { return static_cast<double>(draw >> 11U) * 0x1p-53; };
  double least_share = 1;
  for (std::uint32_t task = 0; task < set.tasks.size(); ++task) {
    least_share = std::min(least_share, share_of(draws_of(task)()));
  }
  const double whole = std::floor(demand);
  const Millis from = complete_from(set);
  std::vector<TaskAppearance> appearances;
  for (std::uint32_t task = 0; task < set.tasks.size(); ++task) {
    SplitMix64 draw = draws_of(task);
    const double share = share_of(draw());
    const bool has_one_more = share < demand - whole || (whole == 0 && share == least_share);
    // No copy moves into or out of the time of the stragglers, which would change the demand of the rest.
    const Millis room_back = set.tasks[groups.first_of(task)].submission - from;
    const Millis room_on = set.tasks.back().submission - groups.last_submission_with(task);
    const bool is_straggler = room_back < Millis{0};
    const std::int64_t weeks_back = is_straggler ? 0 : room_back / week_of_demand;
    const std::int64_t weeks_on = is_straggler ? 0 : room_on / week_of_demand;
    for (std::uint32_t copy = 0; copy < whole + (has_one_more ? 1 : 0); ++copy) {
      const std::int64_t weeks =
          copy == 0 ? 0 : static_cast<std::int64_t>((Int128{draw()} * (weeks_back + 1 + weeks_on)) >> 64U) - weeks_back;
      appearances.push_back({set.tasks[task].submission + weeks * week_of_demand, copy, task});
    }
  }
  std::ranges::sort(appearances);
  return appearances;
}

// A copy depends on the same copy of each of its parents. The tasks of one copy of a group keep their order.
void link_appearances(TaskSet& set, const TaskSet& originals, std::span<const TaskAppearance> appearances) {
  if (originals.child_ids.empty()) return;
  set.child_offsets.push_back(0);
  for (const TaskAppearance& parent : appearances) {
    const Millis move = parent.submission - originals.tasks[parent.original].submission;
    for (const TaskId child : originals.children(TaskId{parent.original})) {
      const TaskAppearance wanted{originals.tasks[index_of(child)].submission + move, parent.copy,
                                  std::to_underlying(child)};
      const auto found = std::ranges::lower_bound(appearances, wanted);
      set.child_ids.push_back(id_at<TaskId>(static_cast<std::size_t>(found - appearances.begin())));
    }
    set.child_offsets.push_back(static_cast<std::uint32_t>(set.child_ids.size()));
  }
  if (set.child_ids.empty()) set.child_offsets.clear();
}

}  // namespace

bool demand_draws_from_seed(const TaskSet& tasks, double demand) {
  if (tasks.tasks.empty()) return false;
  return demand != std::floor(demand) ||
         (demand > 1 && tasks.tasks.back().submission - complete_from(tasks) >= week_of_demand);
}

Workload with_demand(const Workload& workload, double demand, std::int64_t seed, std::int32_t highest_id) {
  const TaskSet& originals = *workload.tasks;
  const std::vector<TaskAppearance> appearances = draw_appearances(originals, demand, seed);
  const Millis first = appearances.front().submission;
  auto set = std::make_shared<TaskSet>();
  set->storage = originals.storage;
  set->is_job_log = originals.is_job_log;
  set->has_group_columns = originals.has_group_columns;
  for (const LabelColumn& label : label_columns) (*set).*label.texts = originals.*label.texts;
  reserve_in_huge_pages(set->tasks, appearances.size());
  std::int32_t last_id = highest_id;
  for (const TaskAppearance& appearance : appearances) {
    Task& task = set->tasks.emplace_back(originals.tasks[appearance.original]);
    // A reservation has dates, which stay. A copy that was moved back would wait weeks for them on an empty site.
    if (appearance.submission != task.submission) task.reservation = no_label;
    const Millis move = appearance.submission - first - task.submission;
    task.submission += move;
    if (task.deadline != never) task.deadline += move;
    if (appearance.copy == 0) continue;
    if (last_id == INT32_MAX) {
      throw InputError(
          fmt("a demand of {:.15g} needs ids for its copies above the workload's highest, {}, and ids end "
              "at 2,147,483,647; give the tasks lower ids",
              demand, with_thousands(highest_id)));
    }
    task.id = ++last_id;
    task.recorded_wait.reset();
  }
  link_appearances(*set, originals, appearances);
  return {.tasks = std::move(set), .time_zero = workload.time_zero + first, .memory_unit = workload.memory_unit};
}

}  // namespace rackcast
