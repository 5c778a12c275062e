#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>

#include "base/text.hpp"
#include "io/json/json.hpp"
#include "io/text/gzip_text.hpp"
#include "io/text/typed_time.hpp"
#include "traces/import/imported_workload.hpp"

namespace rackcast {
namespace {

using EntriesById = boost::unordered_flat_map<std::string, std::uint32_t>;

[[noreturn]] void refuse_wf_value(const Json& value, std::string_view key, std::string_view cause) {
  throw InputError(value.place(), fmt("{} is {}; {}", key, value.describe(), cause));
}

const Json& wf_member(const Json& object, std::string_view key) {
  const Json* found = object.find(key);
  if (found == nullptr) throw InputError(object.place(), fmt("the key {} is missing", key));
  return *found;
}

std::span<const Json> wf_list(const Json& list, std::string_view key) {
  if (!list.is_list()) refuse_wf_value(list, key, "it must be a list");
  return list.items();
}

std::string wf_id(const Json& id) {
  if (id.is_text()) return std::string(id.text());
  if (!id.integer()) refuse_wf_value(id, "a task's id", "it must be a string");
  return std::to_string(*id.integer());
}

double wf_amount(const Json& value, std::string_view key) {
  const std::optional<double> number = value.number();
  if (!number || *number < 0) refuse_wf_value(value, key, "it must be a number, at least 0");
  return *number;
}

std::optional<double> wf_optional_amount(const Json& object, std::string_view key) {
  const Json* value = object.find(key);
  return value == nullptr || value->is_null() ? std::nullopt : std::optional(wf_amount(*value, key));
}

EntriesById index_by_id(std::span<const Json> tasks) {
  EntriesById entries;
  for (const Json& task : tasks) {
    const Json& id = wf_member(task, "id");
    if (!entries.try_emplace(wf_id(id), static_cast<std::uint32_t>(entries.size())).second)
      refuse_wf_value(id, "id", "an earlier task has it too");
  }
  return entries;
}

Millis time_of_execution(const Json& execution, Warnings& warnings) {
  const Json* written = execution.find("executedAt");
  std::string text(written != nullptr ? written->text() : "");
  if (text.size() >= 15 && text[8] == 'T') {  // 20200401T035043+0000
    text.insert(13, ":").insert(11, ":").insert(6, "-").insert(4, "-");
  }
  if (const auto time = parse_typed_time(text)) return *time;
  warnings.add(written != nullptr ? written->place() : execution.place(),
               fmt("executedAt is {}, not a time such as 2023-03-29T10:02:36-10:00; the tasks are submitted at the "
                   "start of 1970",
                   written != nullptr ? written->describe() : "missing"));
  return Millis{0};
}

JobRecord job_of_execution(const Json& run) {
  const std::optional<double> percent = wf_optional_amount(run, "avgCPU");
  const double cores = wf_optional_amount(run, "coreCount").value_or(percent.value_or(0) / 100);
  const double seconds = wf_amount(wf_member(run, "runtimeInSeconds"), "runtimeInSeconds");
  JobRecord job{.duration_ms = std::max(seconds * 1000, 1.0),
                .cpu_count = std::max(std::ceil(cores), 1.0),
                .memory_mib = wf_optional_amount(run, "memoryInBytes").value_or(0) / 0x1p20};
  if (cores > 0) job.job_cores = cores;
  if (percent) job.busy_cores = *percent / 100;
  return job;
}

void add_wf_dependencies(const Json& task, std::uint32_t position, const EntriesById& positions,
                         ImportedWorkload& workload) {
  for (const std::string_view key : {"parents", "children"}) {
    const Json* list = task.find(key);
    if (list == nullptr || list->is_null()) continue;
    for (const Json& id : wf_list(*list, key)) {
      const auto other = positions.find(wf_id(id));
      if (other == positions.end()) refuse_wf_value(id, fmt("one of the {}", key), "no task has that id");
      if (key == "parents") {
        workload.add_dependency(other->second, position);
      } else {
        workload.add_dependency(position, other->second);
      }
    }
  }
}

}  // namespace

void read_wfformat(const std::filesystem::path& file, ImportedWorkload& workload, const Reporter& reporter) {
  const Json root = parse_json(read_text_or_gzip(file), file.string(), reporter.warnings);
  const Json& version = wf_member(root, "schemaVersion");
  // Version 1.6 adds only summary metrics. Versions before 1.5 have another layout.
  if (version.number() != 1.5 && version.number() != 1.6) {
    refuse_wf_value(version, "schemaVersion", "only WfFormat 1.5 and 1.6 can be read");
  }
  const Json& workflow = wf_member(root, "workflow");
  const Json& execution = wf_member(workflow, "execution");
  const auto tasks = wf_list(wf_member(wf_member(workflow, "specification"), "tasks"), "specification.tasks");
  const auto runs = wf_list(wf_member(execution, "tasks"), "execution.tasks");
  const EntriesById positions = index_by_id(tasks);
  const EntriesById run_positions = index_by_id(runs);
  const Millis submission = time_of_execution(execution, reporter.warnings);
  for (std::uint32_t position = 0; position < tasks.size(); ++position) {
    const Json& id = wf_member(tasks[position], "id");
    const auto run = run_positions.find(wf_id(id));
    if (run == run_positions.end()) refuse_wf_value(id, "id", "execution.tasks has no entry for this task");
    JobRecord job = job_of_execution(runs[run->second]);
    job.name = run->first;
    job.submission_ms = in_ms(submission);
    workload.add(job, runs[run->second].place());
    add_wf_dependencies(tasks[position], position, positions, workload);
  }
  workload.account().records = runs.size();
  if (runs.size() > tasks.size()) workload.account().skipped["not in specification.tasks"] = runs.size() - tasks.size();
}

}  // namespace rackcast
