#include "traces/trace_files.hpp"

#include <array>

#include "base/text.hpp"
#include "io/files/nearest_file.hpp"
#include "io/parquet/parquet_reader.hpp"
#include "io/text/gzip_text.hpp"
#include "traces/text_traces.hpp"

namespace rackcast {
namespace {

template <class Value>
void add_cell(Column& column, const Value& value) {
  if constexpr (std::is_same_v<Value, double>) {
    column.reals.push_back(value);
  } else if constexpr (std::is_same_v<Value, std::string>) {
    column.kind = CellKind::text;
    column.texts.push_back(value);
  } else if constexpr (std::is_same_v<Value, Millis>) {
    column.integers.push_back(value.count());
  } else if constexpr (std::is_same_v<Value, std::optional<Millis>>) {
    column.integers.push_back(value.value_or(Millis{-1}).count());
  } else if constexpr (std::is_same_v<Value, std::vector<std::int32_t>>) {
    if (column.list_offsets.empty()) column.list_offsets.push_back(0);
    column.integers.insert(column.integers.end(), value.begin(), value.end());
    column.list_offsets.push_back(static_cast<std::uint32_t>(column.size()));
  } else {
    column.integers.push_back(value);
  }
}

std::string file_of_inline(const std::vector<InlineTask>& tasks) {
  return tasks.empty() ? "" : tasks.front().place.file;
}

}  // namespace

WorkloadFiles find_workload_files(const std::filesystem::path& folder) {
  constexpr std::array<std::array<const char*, 2>, 5> pairs{{{"tasks.parquet", "fragments.parquet"},
                                                             {"meta.parquet", "trace.parquet"},
                                                             {"trace/tasks.parquet", "trace/fragments.parquet"},
                                                             {"trace/meta.parquet", "trace/trace.parquet"},
                                                             {"tasks.csv", "fragments.csv"}}};
  std::error_code error;
  const auto exists = [&](const char* name) { return std::filesystem::exists(folder / name, error); };
  for (const auto [tasks, fragments] : pairs) {
    if (!exists(tasks) || !exists(fragments)) continue;
    if (!is_text_table(tasks) && exists("tasks.csv") && exists("fragments.csv")) {
      throw InputError({folder.string()}, fmt("the folder holds two workloads, one in {} and {} and one in tasks.csv "
                                              "and fragments.csv; move away the pair that is not meant",
                                              tasks, fragments));
    }
    return {folder / tasks, folder / fragments};
  }
  for (const auto [tasks, fragments] : pairs) {
    if (exists(tasks) || exists(fragments)) {
      const std::filesystem::path missing = folder / (exists(tasks) ? fragments : tasks);
      throw InputError({missing.string()}, fmt("the file is missing; a workload needs both {} and {}{}", tasks,
                                               fragments, nearest_file_hint(missing)));
    }
  }
  const auto status = std::filesystem::status(folder, error);
  const std::string problem = is_directory(status)              ? "the folder holds no workload"
                              : std::filesystem::exists(status) ? "this is a file"
                                                                : "the folder cannot be read: " + error.message();
  const std::string hint = nearest_file_hint(folder / "tasks.parquet");
  throw InputError({folder.string()}, fmt("{}; a workload is a folder with tasks.parquet and fragments.parquet, or "
                                          "tasks.csv and fragments.csv{}",
                                          problem, hint.empty() ? nearest_file_hint(folder / "tasks.csv") : hint));
}

bool is_text_table(const std::filesystem::path& file) {
  const std::string extension = to_lower(without_gz(file).extension().string());
  return extension == ".csv" || extension == ".tsv" || extension == ".txt";
}

std::unique_ptr<ColumnSource> open_trace(const std::filesystem::path& file, TraceTable table, Problems& problems,
                                         Warnings& warnings) {
  if (is_text_table(file)) return std::make_unique<MemoryTable>(read_text_trace(file, table, problems, warnings));
  auto source = std::make_unique<ParquetReader>(file);
  check_column_spelling(*source, table, warnings);
  return source;
}

MemoryTable inline_task_table(const std::vector<InlineTask>& tasks) {
  std::vector<Column> columns;
  const auto add = [&](const char* name, auto member) {
    Column& column = columns.emplace_back(name, CellKind::number);
    for (const InlineTask& task : tasks) add_cell(column, task.*member);
  };
  add("id", &InlineTask::id);
  add("name", &InlineTask::name);
  add("submission_time", &InlineTask::submission);
  add("duration", &InlineTask::duration);
  add("deadline", &InlineTask::deadline);
  add("cpu_count", &InlineTask::cpu_count);
  add("cpu_capacity", &InlineTask::cpu_capacity_mhz);
  add("mem_capacity", &InlineTask::memory_mib);
  add("gpu_count", &InlineTask::gpu_count);
  add("deferrable", &InlineTask::deferrable);
  add("parents", &InlineTask::parents);
  add("children", &InlineTask::children);
  std::vector<std::size_t> lines;
  lines.reserve(tasks.size());
  for (const InlineTask& task : tasks) lines.push_back(task.place.line);
  return {file_of_inline(tasks), std::move(columns), std::move(lines)};
}

MemoryTable inline_fragment_table(const std::vector<InlineTask>& tasks) {
  std::vector<Column> columns;
  for (const char* name : {"id", "duration", "cpu_usage", "gpu_usage"}) columns.emplace_back(name, CellKind::number);
  std::vector<std::size_t> lines;
  for (const InlineTask& task : tasks) {
    for (const InlineTask::Piece& piece : task.fragments) {
      add_cell(columns[0], task.id);
      add_cell(columns[1], piece.duration);
      add_cell(columns[2], piece.demand.cpu_mhz);
      add_cell(columns[3], piece.demand.gpu_mhz);
      lines.push_back(task.place.line);
    }
  }
  return {file_of_inline(tasks), std::move(columns), std::move(lines)};
}

}  // namespace rackcast
