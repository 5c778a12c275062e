#include "traces/import/imported_workload.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <string_view>

#include "base/text.hpp"
#include "io/files/safe_file.hpp"
#include "io/parquet/parquet_writer.hpp"

namespace rackcast {
namespace {

bool has_number(double cell) { return !std::isnan(cell); }

// Times go to the nearest millisecond. Counts and memory go up, so that a task reserves no less than its job did.
double rounded_for(const TaskColumn& column, double value) {
  if (column.type == ColumnType::float64) return value;
  return column.rule->also_takes == CellKind::number ? std::ceil(value) : std::round(value);
}

// The columns of a file. It borrows the vectors that it is given, and owns those that it converts.
class OutputColumns {
 public:
  template <class Value>
  void add(std::string_view name, ColumnType type, const std::vector<Value>& values) {
    fields_.push_back({std::string(name), type});
    views_.push_back({.values = std::span<const Value>(values)});
  }

  // Rows beyond the last text are empty.
  void add_if_any(std::string_view name, const std::vector<std::string>& texts, std::size_t rows) {
    if (std::ranges::all_of(texts, &std::string::empty)) return;
    texts_.emplace_back(texts.begin(), texts.end()).resize(rows);
    add(name, ColumnType::string, texts_.back());
  }

  // NaN becomes a null.
  void add_numbers(const TaskColumn& column, const std::vector<double>& numbers) {
    if (column.type == ColumnType::float64) {
      add(column.name, column.type, numbers);
    } else if (column.type == ColumnType::int32) {
      add(column.name, column.type, as_integers(numbers, int32s_));
    } else {
      add(column.name, column.type, as_integers(numbers, int64s_));
    }
    if (column.imported != ImportedWhen::any_task_has_value) return;
    std::vector<std::uint8_t>& is_present = presences_.emplace_back(numbers.size());
    std::ranges::transform(numbers, is_present.begin(), has_number);
    fields_.back().nullable = true;
    views_.back().is_present = is_present;
  }

  // For each task, the ids at the other end of its dependencies.
  void add_lists(std::string_view name, std::vector<RowDependency> dependencies, const std::vector<std::int32_t>& ids,
                 std::uint32_t RowDependency::* own, std::uint32_t RowDependency::* other) {
    std::ranges::stable_sort(dependencies, {}, own);
    auto& [elements, offsets] = lists_.emplace_back();
    offsets.resize(ids.size() + 1);
    for (const RowDependency& dependency : dependencies) {
      elements.push_back(ids[dependency.*other]);
      ++offsets[dependency.*own + 1];
    }
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    fields_.push_back({.name = std::string(name), .type = ColumnType::int32, .is_list = true});
    views_.push_back({.values = std::span<const std::int32_t>(elements), .list_offsets = offsets});
  }

  [[nodiscard]] const std::vector<Field>& fields() const { return fields_; }
  [[nodiscard]] const std::vector<ColumnView>& views() const { return views_; }

 private:
  template <class Integer>
  static const std::vector<Integer>& as_integers(const std::vector<double>& numbers,
                                                 std::deque<std::vector<Integer>>& kept) {
    std::vector<Integer>& integers = kept.emplace_back(numbers.size());
    std::ranges::transform(numbers, integers.begin(),
                           [](double number) { return has_number(number) ? static_cast<Integer>(number) : 0; });
    return integers;
  }

  std::vector<Field> fields_;
  std::vector<ColumnView> views_;
  std::deque<std::vector<std::int32_t>> int32s_;
  std::deque<std::vector<std::int64_t>> int64s_;
  std::deque<std::vector<std::string_view>> texts_;
  std::deque<std::vector<std::uint8_t>> presences_;
  std::deque<std::pair<std::vector<std::int32_t>, std::vector<std::uint32_t>>> lists_;
};

}  // namespace

std::string ImportAccount::in_brief() const {
  std::string text = count_of(records, "record") + " read";
  for (const auto& [reason, count] : skipped) {
    text += fmt("; {} skipped: {}", with_thousands(count), reason);
  }
  return text;
}

void ImportedWorkload::add_task(const JobRecord& job, const Place& place) {
  for (std::size_t index = 0; index < task_columns.size(); ++index) {
    const TaskColumn& column = task_columns[index];
    if (column.imported == ImportedWhen::not_written) continue;
    const std::optional<double> given = column.from_job(job);
    const double value = given ? rounded_for(column, *given) : std::nan("");
    if (given && !(value >= column.rule->least && value <= column.rule->most)) {
      const std::string whose = job.name.empty() ? "" : " of " + in_quotes(job.name);
      throw InputError(place, fmt("{}{} comes to {}; it must be {}", column.name, whose, value, column.rule->demand));
    }
    numbers_[index].push_back(value);
  }
  ids_.push_back(job.id.value_or(static_cast<std::int32_t>(ids_.size() + 1)));
  names_.push_back(job.name);
  for (std::size_t label = 0; label < labels_.size(); ++label) {
    if (job.labels[label].empty()) continue;
    labels_[label].resize(ids_.size());
    labels_[label].back() = job.labels[label];
  }
  ++account_.made;
}

void ImportedWorkload::add_fragment(std::int64_t duration_ms, double cpu_mhz, double gpu_mhz) {
  fragment_ids_.push_back(ids_.back());
  fragment_durations_ms_.push_back(duration_ms);
  cpu_usages_mhz_.push_back(cpu_mhz);
  gpu_usages_mhz_.push_back(gpu_mhz);
}

void ImportedWorkload::add(JobRecord job, const Place& place) {
  job.cpu_capacity_mhz = std::ceil(job.cpu_count) * options_.core_speed_mhz.value();
  job.gpu_capacity_mhz = std::ceil(job.gpu_count) * options_.gpu_usage_mhz.value_or(0);
  add_task(job, place);
  double& duration_ms = numbers_[task_column("duration")].back();
  const double time_limit_ms = numbers_[task_column("time_limit")].back();
  if (job.time_limit_ms && duration_ms > time_limit_ms) {
    duration_ms = time_limit_ms;
    ++account_.cut;
  }
  if (!job.busy_cores) ++tasks_without_load_;
  const double cpu_mhz = job.busy_cores.value_or(job.job_cores) * options_.core_speed_mhz.value() / job.node_count;
  const double gpu_mhz = job.job_gpus * options_.gpu_usage_mhz.value_or(0) / job.node_count;
  add_fragment(static_cast<std::int64_t>(duration_ms), std::min(cpu_mhz, job.cpu_capacity_mhz),
               std::min(gpu_mhz, job.gpu_capacity_mhz));
}

void ImportedWorkload::add(JobRecord job, const Place& place, double cpu_capacity_mhz,
                           std::span<const std::int64_t> durations_ms, std::span<const double> cpu_usages_mhz) {
  job.cpu_capacity_mhz = cpu_capacity_mhz;
  add_task(job, place);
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
  const auto with_gpus =
      std::ranges::count_if(numbers_[task_column("gpu_count")], [](double count) { return count > 0; });
  if (with_gpus > 0 && !options_.gpu_usage_mhz) {
    warnings.add(input, fmt("no GPU load is recorded, so the GPUs of {} stay idle; give the MHz of a busy GPU with "
                            "--gpu-usage",
                            count_of(with_gpus, "task")));
  }
}

Millis ImportedWorkload::last_recorded_end() const {
  double last_ms = in_ms(first_time);
  for (std::size_t task = 0; task < ids_.size(); ++task) {
    const double wait_ms = numbers_[task_column("recorded_wait")][task];
    last_ms = std::max(last_ms, numbers_[task_column("submission_time")][task] + (has_number(wait_ms) ? wait_ms : 0) +
                                    numbers_[task_column("duration")][task]);
  }
  return std::min(millis_or_never(last_ms), last_time);
}

EncodedWorkload ImportedWorkload::encode() const {
  const bool has_gpus = std::ranges::max(numbers_[task_column("gpu_count")]) > 0;
  OutputColumns tasks;
  tasks.add("id", ColumnType::int32, ids_);
  tasks.add_if_any("name", names_, ids_.size());
  for (std::size_t index = 0; index < task_columns.size(); ++index) {
    const TaskColumn& column = task_columns[index];
    if (column.cell == TraceCell::labels) {
      for (std::size_t label = 0; label < labels_.size(); ++label)
        tasks.add_if_any(label_columns[label].name, labels_[label], ids_.size());
    } else if (column.name == "parents" && !dependencies_.empty()) {
      tasks.add_lists("parents", dependencies_, ids_, &RowDependency::child_row, &RowDependency::parent_row);
      tasks.add_lists("children", dependencies_, ids_, &RowDependency::parent_row, &RowDependency::child_row);
    } else if (std::ranges::any_of(numbers_[index], has_number) &&
               (has_gpus || column.imported != ImportedWhen::any_task_has_gpus)) {
      tasks.add_numbers(column, numbers_[index]);
    }
  }
  OutputColumns fragments;
  fragments.add("id", ColumnType::int32, fragment_ids_);
  fragments.add("duration", ColumnType::int64, fragment_durations_ms_);
  fragments.add("cpu_usage", ColumnType::float64, cpu_usages_mhz_);
  if (has_gpus) fragments.add("gpu_usage", ColumnType::float64, gpu_usages_mhz_);
  return {.tasks = ParquetWriter::bytes_of(tasks.fields(), tasks.views(), ids_.size()),
          .fragments = ParquetWriter::bytes_of(fragments.fields(), fragments.views(), fragment_ids_.size())};
}

void EncodedWorkload::write(const std::filesystem::path& folder) const {
  make_folders(folder);
  SafeFile task_file(folder / "tasks.parquet");
  SafeFile fragment_file(folder / "fragments.parquet");
  task_file.write(tasks);
  fragment_file.write(fragments);
  task_file.complete();
  fragment_file.complete();
  // Whatever stops the next steps, the new fragments must not pair up with the tasks of an earlier import.
  remove_file(folder / "tasks.parquet");
  fragment_file.commit();
  task_file.commit();
}

}  // namespace rackcast
