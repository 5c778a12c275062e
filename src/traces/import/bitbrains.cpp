#include <algorithm>

#include "base/text.hpp"
#include "io/text/gzip_text.hpp"
#include "io/text/typed_table.hpp"
#include "traces/cells.hpp"
#include "traces/import/imported_workload.hpp"

namespace rackcast {
namespace {

enum BitbrainsColumn : std::size_t { vm_time, vm_cores, vm_capacity, vm_usage, vm_memory };

// The files in a folder and its subfolders, in name order. The archive unpacks into a subfolder for each month.
std::vector<std::filesystem::path> machine_files(const std::filesystem::path& folder) {
  namespace fs = std::filesystem;
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink, error);
       !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    // A Parquet file is the output of this import, run before.
    if (name.starts_with('.') || name.starts_with('_') || name.ends_with(".parquet")) {
      entry.disable_recursion_pending();
    } else if (std::error_code ignored; !entry->is_directory(ignored)) {
      files.push_back(entry->path());
    }
  }
  if (error) throw InputError({folder.string()}, fmt("the folder cannot be read: {}", error.message()));
  std::ranges::sort(files);
  return files;
}

void read_machine(const std::filesystem::path& file, const std::filesystem::path& name, ImportedWorkload& workload,
                  Warnings& warnings) {
  constexpr Millis last_sample_length = 300 * one_second;
  const std::vector<TableColumn> columns{{"Timestamp [ms]", true, {"Timestamp"}},
                                         {"CPU cores", true},
                                         {"CPU capacity provisioned [MHZ]", true},
                                         {"CPU usage [MHZ]", true},
                                         {"Memory capacity provisioned [KB]", true}};
  const TypedTable table(read_text_or_gzip(file), file.string(), columns, warnings, UnknownColumns::ignore);
  if (table.rows() == 0) {
    warnings.add({file.string()}, "the file has no rows, and gives no task");
    return;
  }
  const auto time_in = [&](std::size_t row) {
    const bool is_too_late = table.holds_number(row, vm_time) && *table.number(row, vm_time) > in_seconds(last_time);
    const std::optional<Millis> time = is_too_late ? std::nullopt : table.time(row, vm_time, one_second);
    if (!time) table.refuse(row, vm_time, "it must be seconds since 1970, despite the name");
    return *time;
  };
  JobRecord job{.name = as_utf8(without_gz(name).replace_extension().string()), .submission_ms = in_ms(time_in(0))};
  double capacity_mhz = 0;
  std::vector<std::int64_t> durations_ms;
  std::vector<double> usages_mhz;
  Millis begin = time_in(0);
  for (std::size_t row = 0; row < table.rows(); ++row) {
    job.cpu_count = std::max(job.cpu_count, required_amount(table, row, vm_cores));
    job.memory_mib = std::max(job.memory_mib, required_amount(table, row, vm_memory) / 1024);
    capacity_mhz = std::max(capacity_mhz, required_amount(table, row, vm_capacity));
    const double usage_mhz = required_amount(table, row, vm_usage);
    const Millis end = row + 1 < table.rows() ? time_in(row + 1) : begin + last_sample_length;
    if (end < begin) table.refuse(row + 1, vm_time, "it is earlier than in the row before");
    if (end == begin) {
      ++workload.account().skipped["same time as the next row"];
      continue;
    }
    durations_ms.push_back((end - begin).count());
    usages_mhz.push_back(usage_mhz);
    begin = end;
  }
  job.duration_ms = in_ms(begin) - job.submission_ms;
  workload.account().records += table.rows();
  workload.add(job, {file.string()}, capacity_mhz, durations_ms, usages_mhz);
}

}  // namespace

void read_bitbrains(const std::filesystem::path& folder, ImportedWorkload& workload, const Reporter& reporter) {
  std::error_code error;
  const bool is_folder = std::filesystem::is_directory(folder, error);
  const auto files = is_folder ? machine_files(folder) : std::vector{folder};
  for (std::size_t index = 0; index < files.size(); ++index) {
    throw_if_stopped(reporter.stop);
    const std::filesystem::path& file = files[index];
    read_machine(file, is_folder ? file.lexically_relative(folder) : file.filename(), workload, reporter.warnings);
    reporter.progress(static_cast<double>(index + 1) / static_cast<double>(files.size()));
  }
}

}  // namespace rackcast
