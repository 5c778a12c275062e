#include "traces/trace_files.hpp"

#include <array>

#include "base/text.hpp"
#include "io/files/nearest_file.hpp"
#include "io/parquet/parquet_reader.hpp"
#include "io/text/gzip_text.hpp"
#include "traces/text_traces.hpp"

namespace rackcast {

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
    if (!is_text_table(tasks) && holds_text_workload(folder)) {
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

bool holds_text_workload(const std::filesystem::path& folder) {
  std::error_code error;
  return exists(folder / "tasks.csv", error) && exists(folder / "fragments.csv", error);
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

}  // namespace rackcast
