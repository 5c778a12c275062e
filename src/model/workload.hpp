#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.hpp"
#include "base/time.hpp"

namespace rackcast {

// A stretch of steady demand, longer than 0 ms. A fragment begins where the fragment before it ends.
struct Fragment {
  Millis end;  // From the start of its task, so that a position is found by bisection.
  double cpu_mhz;
};

struct Demand {
  double cpu_mhz = 0;
  double gpu_mhz = 0;
  bool operator==(const Demand&) const = default;
};

// A task's demand over time, on each of its hosts. A profile borrows its arrays, which must be complete when it is
// made.
class Profile {
 public:
  Profile() = default;
  // `gpu_mhz` has one demand for each fragment. It is null if the task never uses a GPU.
  constexpr Profile(std::span<const Fragment> fragments, const double* gpu_mhz = nullptr)
      : fragments_(fragments), gpu_mhz_(gpu_mhz), length_(fragments.empty() ? Millis{0} : fragments.back().end) {}

  [[nodiscard]] std::span<const Fragment> fragments() const { return fragments_; }
  [[nodiscard]] Millis length() const { return length_; }
  [[nodiscard]] bool uses_gpu() const { return gpu_mhz_ != nullptr; }
  [[nodiscard]] Demand demand(std::size_t fragment) const {
    return {fragments_[fragment].cpu_mhz, uses_gpu() ? gpu_mhz_[fragment] : 0};
  }

 private:
  std::span<const Fragment> fragments_;
  const double* gpu_mhz_ = nullptr;
  Millis length_{0};  // A copy, since the last fragment lies far off in memory and most stages need only its end.
};

// Where the fragment that holds `position` would be if all fragments were equally long, as those of most traces nearly
// are. The position must lie before the end of the profile.
[[nodiscard]] inline std::size_t likely_fragment_at(const Profile& profile, Millis position) {
  if (position == Millis{0}) return 0;
  const std::size_t count = profile.fragments().size();
  const double share = in_ms(position) / in_ms(profile.length());
  return std::min(static_cast<std::size_t>(share * static_cast<double>(count)), count - 1);
}

// The fragment that holds `position`. The search begins at the likely one, so it fetches few others from memory.
[[nodiscard]] std::size_t fragment_at(const Profile& profile, Millis position);

// The highest CPU demand and the highest GPU demand, which may lie in different fragments. A checkpoint demands this.
[[nodiscard]] Demand peak_demand(const Profile& profile);
// Weighted by time, and 0 for a task without length.
[[nodiscard]] Demand mean_demand(const Profile& profile);

// The code of a label that a task does not have.
inline constexpr std::int32_t no_label = -1;
inline constexpr std::int32_t no_partition = no_label;
// The priority of a task whose log records none.
inline constexpr std::int64_t no_priority = INT64_MIN;

// Times count from time zero. Cores, memory and GPUs are for each of the task's hosts.
struct Task {
  // The members up to `id` are those that most runs and tables read, so they lie together.
  Profile profile;
  Millis submission{0};
  Millis time_limit = never;
  std::int64_t memory_mib = 0;
  std::int32_t cpu_count = 0;
  std::int32_t gpu_count = 0;
  std::int32_t node_count = 1;
  std::int32_t partition = no_label;  // An index into `TaskSet::partitions`.
  std::string_view name;
  std::int32_t id = 0;

  bool deferrable = false;
  Millis duration{0};  // The trace's own estimate. The profile decides how long the task runs.
  Millis deadline = never;
  std::optional<Millis> recorded_wait;
  double cpu_capacity_mhz = 0;
  std::int64_t priority = no_priority;  // As its site recorded it.
  std::int32_t user = no_label;
  std::int32_t account = no_label;
  std::int32_t qos = no_label;
  std::int32_t reservation = no_label;
  std::int32_t features = no_label;
  std::int32_t array = no_label;
  std::int32_t array_limit = 0;  // 0 is no limit.
  std::int32_t nice = 0;

  [[nodiscard]] std::int64_t total_cores() const { return std::int64_t{cpu_count} * node_count; }
};

// The tasks of a run, in task order: by submission, then by row. The first is submitted at 0.
struct TaskSet {
  std::vector<Task> tasks;
  std::vector<std::string> partitions;
  std::vector<std::string> users;
  std::vector<std::string> accounts;
  std::vector<std::string> qos_names;
  std::vector<std::string> reservations;
  std::vector<std::string> feature_requests;  // Such as "a&b|c".
  std::vector<std::string> arrays;
  bool has_group_columns = false;  // The trace has one of `group_columns`.
  bool is_job_log = false;         // The trace has the column `time_limit` or `node_count`.

  // The children of task i are child_ids[child_offsets[i]] up to child_offsets[i + 1], each once and in
  // task order. Both vectors are empty if no task has a child. There is no cycle.
  std::vector<std::uint32_t> child_offsets;
  std::vector<TaskId> child_ids;

  std::shared_ptr<const void> storage;  // Keeps alive what the profiles and names borrow.

  [[nodiscard]] std::span<const TaskId> children(TaskId task) const {
    const std::size_t index = index_of(task);
    if (index + 1 >= child_offsets.size()) return {};
    return std::span(child_ids).subspan(child_offsets[index], child_offsets[index + 1] - child_offsets[index]);
  }
};

// A label is a text column of a workload whose values repeat. The task set lists each text once, in the order of
// first use, and a task holds only an index into that list, so a copy of a task has all its labels. Tasks in the
// partitions "gpu", "cpu", "" and "gpu" have the codes 0, 1, `no_label` and 0, and the texts are {"gpu", "cpu"}.
struct LabelColumn {
  const char* name;  // Of the column in a trace, of the field of sacct, and of the attribute of a task in Python.
  std::int32_t Task::* code;
  std::vector<std::string> TaskSet::* texts;

  [[nodiscard]] std::optional<std::string_view> text_of(const Task& task, const TaskSet& set) const {
    if (task.*code == no_label) return std::nullopt;
    return (set.*texts)[static_cast<std::size_t>(task.*code)];
  }
};

// The readers of traces, the import of sacct and Python's tasks all follow this table.
inline constexpr auto label_columns = std::to_array<LabelColumn>({
    {"partition", &Task::partition, &TaskSet::partitions},
    {"user", &Task::user, &TaskSet::users},
    {"account", &Task::account, &TaskSet::accounts},
    {"qos", &Task::qos, &TaskSet::qos_names},
    {"reservation", &Task::reservation, &TaskSet::reservations},
    {"features", &Task::features, &TaskSet::feature_requests},
    {"array", &Task::array, &TaskSet::arrays},
});

// The position of a label in `label_columns`. An unknown name does not compile.
consteval std::size_t label_column(std::string_view name) {
  std::size_t index = 0;
  while (label_columns.at(index).name != name) ++index;
  return index;
}

// The labels by which results are broken down, in the order of the files.
inline constexpr std::array group_columns{label_columns[label_column("user")], label_columns[label_column("account")],
                                          label_columns[label_column("partition")], label_columns[label_column("qos")]};

enum class MemoryUnit { mib, kb };
enum class Scaling { no_delay, perfect };

struct Workload {
  std::shared_ptr<const TaskSet> tasks;  // Shared by all runs that differ only in `time_zero`.
  Millis time_zero{0};                   // Since 1970.
  MemoryUnit memory_unit = MemoryUnit::mib;
  Millis moved_by{0};  // How much later than in its trace the key `submissionTime` has put the workload.

  [[nodiscard]] Millis own_time_zero() const { return time_zero - moved_by; }
};

}  // namespace rackcast
