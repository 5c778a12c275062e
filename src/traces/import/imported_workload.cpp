#include "traces/import/imported_workload.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "base/text.hpp"
#include "io/files/safe_file.hpp"
#include "io/parquet/parquet_writer.hpp"
#include "traces/cells.hpp"

namespace rackcast {
namespace {

// The columns of a file, and the memory of those that are made for it.
class OutputColumns {
 public:
  template <class Value>
  void add(const char* name, ColumnType type, const std::vector<Value>& values) {
    fields_.push_back({name, type});
    views_.push_back({.values = std::span<const Value>(values)});
  }

  void add_if_any(const char* name, const std::vector<std::string>& texts) {
    if (std::ranges::all_of(texts, &std::string::empty)) return;
    add(name, ColumnType::string, texts_.emplace_back(texts.begin(), texts.end()));
  }

  void add_if_any(const char* name, const std::vector<std::int64_t>& values) {
    std::vector<std::uint8_t>& is_present = presences_.emplace_back(values.size());
    std::ranges::transform(values, is_present.begin(), [](std::int64_t value) { return value != not_given; });
    if (!std::ranges::contains(is_present, 1)) return;
    fields_.push_back({.name = name, .type = ColumnType::int64, .nullable = true});
    views_.push_back({.values = std::span(values), .is_present = is_present});
  }

  // For each task, the ids at the other end of its dependencies.
  void add_lists(const char* name, std::vector<RowDependency> dependencies, const std::vector<std::int32_t>& ids,
                 std::uint32_t RowDependency::* own, std::uint32_t RowDependency::* other) {
    std::ranges::stable_sort(dependencies, {}, own);
    auto& [elements, offsets] = lists_.emplace_back();
    offsets.resize(ids.size() + 1);
    for (const RowDependency& dependency : dependencies) {
      elements.push_back(ids[dependency.*other]);
      ++offsets[dependency.*own + 1];
    }
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    fields_.push_back({.name = name, .type = ColumnType::int32, .is_list = true});
    views_.push_back({.values = std::span<const std::int32_t>(elements), .list_offsets = offsets});
  }

  [[nodiscard]] const std::vector<Field>& fields() const { return fields_; }
  [[nodiscard]] const std::vector<ColumnView>& views() const { return views_; }

 private:
  std::vector<Field> fields_;
  std::vector<ColumnView> views_;
  std::deque<std::vector<std::string_view>> texts_;
  std::deque<std::vector<std::uint8_t>> presences_;
  std::deque<std::pair<std::vector<std::int32_t>, std::vector<std::uint32_t>>> lists_;
};

}  // namespace

std::string ImportAccount::in_brief() const {
  std::string text = count_of(records, "record") + " read";
  for (const auto& [reason, count] : skipped) {
    text += fmt("; {} skipped: {}", with_thousands(static_cast<long long>(count)), reason);
  }
  return text;
}

void JobRecord::spread_over_nodes(double cores, double cores_per_node) {
  job_cores = cores;
  node_count = std::max(std::ceil(cores / cores_per_node), 1.0);
  cpu_count = std::ceil(cores / node_count);
}

void ImportedWorkload::add_task(const JobRecord& job, const Place& place, double cpu_capacity_mhz) {
  const auto checked = [&](std::string_view column, double value, const CellRule& rule) {
    if (value >= rule.least && value <= rule.most) return value;
    const std::string whose = job.name.empty() ? "" : " of " + in_quotes(job.name);
    throw InputError(place, fmt("{}{} comes to {}; it must be {}", column, whose, value, rule.demand));
  };
  const auto count = [&](std::string_view column, double value) {
    return static_cast<std::int32_t>(checked(column, std::ceil(value), count_rule));
  };
  const auto millis = [&](std::string_view column, std::optional<double> value, const CellRule& rule = duration_rule) {
    return value ? static_cast<std::int64_t>(checked(column, std::round(*value), rule)) : not_given;
  };
  ids_.push_back(job.id.value_or(count("id", static_cast<double>(ids_.size() + 1))));
  names_.push_back(job.name);
  partitions_.push_back(job.partition);
  submissions_ms_.push_back(millis("submission_time", job.submission_ms, time_rule));
  durations_ms_.push_back(millis("duration", job.duration_ms));
  time_limits_ms_.push_back(millis("time_limit", job.time_limit_ms));
  recorded_waits_ms_.push_back(millis("recorded_wait", job.recorded_wait_ms));
  node_counts_.push_back(count("node_count", job.node_count));
  cpu_counts_.push_back(count("cpu_count", job.cpu_count));
  gpu_counts_.push_back(count("gpu_count", job.gpu_count));
  memories_mib_.push_back(static_cast<std::int64_t>(checked("mem_capacity", std::ceil(job.memory_mib), amount_rule)));
  cpu_capacities_mhz_.push_back(checked("cpu_capacity", cpu_capacity_mhz, amount_rule));
  gpu_capacities_mhz_.push_back(
      checked("gpu_usage", gpu_counts_.back() * options_.gpu_usage_mhz.value_or(0), amount_rule));
  ++account_.made;
}

void ImportedWorkload::add_fragment(std::int64_t duration_ms, double cpu_mhz, double gpu_mhz) {
  fragment_ids_.push_back(ids_.back());
  fragment_durations_ms_.push_back(duration_ms);
  cpu_usages_mhz_.push_back(cpu_mhz);
  gpu_usages_mhz_.push_back(gpu_mhz);
}

void ImportedWorkload::add(const JobRecord& job, const Place& place) {
  add_task(job, place, std::ceil(job.cpu_count) * options_.core_speed_mhz.value());
  if (job.time_limit_ms && durations_ms_.back() > time_limits_ms_.back()) {
    durations_ms_.back() = time_limits_ms_.back();
    ++account_.cut;
  }
  if (!job.busy_cores) ++tasks_without_load_;
  const double cpu_mhz = job.busy_cores.value_or(job.job_cores) * options_.core_speed_mhz.value() / job.node_count;
  const double gpu_mhz = job.job_gpus * options_.gpu_usage_mhz.value_or(0) / job.node_count;
  add_fragment(durations_ms_.back(), std::min(cpu_mhz, cpu_capacities_mhz_.back()),
               std::min(gpu_mhz, gpu_capacities_mhz_.back()));
}

void ImportedWorkload::add(const JobRecord& job, const Place& place, double cpu_capacity_mhz,
                           std::span<const std::int64_t> durations_ms, std::span<const double> cpu_usages_mhz) {
  add_task(job, place, cpu_capacity_mhz);
  for (std::size_t index = 0; index < durations_ms.size(); ++index) {
    add_fragment(durations_ms[index], cpu_usages_mhz[index], 0);
  }
}

void ImportedWorkload::finish(const Place& input, Warnings& warnings) {
  if (ids_.empty()) throw InputError(input, fmt("no task is left to import ({})", account_.in_brief()));
  const auto cycle =
      tidy_dependencies(dependencies_, ids_.size(), [&](std::size_t row) { return in_quotes(names_[row]); });
  if (cycle) throw InputError(input, cycle->message);
  if (tasks_without_load_ > 0) {
    warnings.add(input, fmt("no CPU load is recorded for {}; full load is assumed, so the energy is an upper bound",
                            count_of(tasks_without_load_, "task")));
  }
  const auto with_gpus = std::ranges::count_if(gpu_counts_, [](std::int32_t count) { return count > 0; });
  if (with_gpus > 0 && !options_.gpu_usage_mhz) {
    warnings.add(input, fmt("no GPU load is recorded, so the GPUs of {} stay idle; give the MHz of a busy GPU with "
                            "--gpu-usage",
                            count_of(static_cast<std::size_t>(with_gpus), "task")));
  }
}

void ImportedWorkload::write(const std::filesystem::path& folder) const {
  const bool has_gpus = std::ranges::max(gpu_counts_) > 0;
  OutputColumns tasks;
  tasks.add("id", ColumnType::int32, ids_);
  tasks.add_if_any("name", names_);
  tasks.add("submission_time", ColumnType::timestamp, submissions_ms_);
  tasks.add("duration", ColumnType::int64, durations_ms_);
  tasks.add("cpu_count", ColumnType::int32, cpu_counts_);
  tasks.add("cpu_capacity", ColumnType::float64, cpu_capacities_mhz_);
  tasks.add("mem_capacity", ColumnType::int64, memories_mib_);
  if (has_gpus) {
    tasks.add("gpu_count", ColumnType::int32, gpu_counts_);
    tasks.add("gpu_capacity", ColumnType::float64, gpu_capacities_mhz_);
  }
  if (!dependencies_.empty()) {
    tasks.add_lists("parents", dependencies_, ids_, &RowDependency::child_row, &RowDependency::parent_row);
    tasks.add_lists("children", dependencies_, ids_, &RowDependency::parent_row, &RowDependency::child_row);
  }
  tasks.add("node_count", ColumnType::int32, node_counts_);
  tasks.add_if_any("time_limit", time_limits_ms_);
  tasks.add_if_any("partition", partitions_);
  tasks.add_if_any("recorded_wait", recorded_waits_ms_);
  OutputColumns fragments;
  fragments.add("id", ColumnType::int32, fragment_ids_);
  fragments.add("duration", ColumnType::int64, fragment_durations_ms_);
  fragments.add("cpu_usage", ColumnType::float64, cpu_usages_mhz_);
  if (has_gpus) fragments.add("gpu_usage", ColumnType::float64, gpu_usages_mhz_);

  make_folders(folder);
  ParquetWriter task_file(folder / "tasks.parquet", tasks.fields());
  ParquetWriter fragment_file(folder / "fragments.parquet", fragments.fields());
  task_file.append(tasks.views(), ids_.size());
  fragment_file.append(fragments.views(), fragment_ids_.size());
  task_file.complete();
  fragment_file.complete();
  // Whatever stops the next steps, the new fragments must not pair up with the tasks of an earlier import.
  remove_file(folder / "tasks.parquet");
  fragment_file.finish();
  task_file.finish();
}

}  // namespace rackcast
