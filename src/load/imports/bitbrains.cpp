#include <algorithm>

#include "io/gzip_text.hpp"
#include "io/parquet_reader.hpp"
#include "io/typed_table.hpp"
#include "load/imports/imported_workload.hpp"
#include "load/traces/cells.hpp"

namespace rackcast {
namespace {

enum BitbrainsColumn : std::size_t { vm_time, vm_cores, vm_capacity, vm_usage, vm_memory };

void read_machine(const std::filesystem::path& file, ImportedWorkload& workload, Warnings& warnings) {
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
  JobRecord job{.name = as_utf8(without_gz(file).stem().string()), .submission_ms = in_ms(time_in(0))};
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

void read_bitbrains(const std::filesystem::path& folder, ImportedWorkload& workload, const Sinks& sinks) {
  std::error_code error;
  auto files = std::filesystem::is_directory(folder, error) ? part_files(folder) : std::vector{folder};
  // The machines are numbered in the plain order of their names, in which 10.csv comes before 2.csv.
  std::ranges::sort(files);
  for (std::size_t index = 0; index < files.size(); ++index) {
    throw_if_stopped(sinks.stop);
    // The folder may also be the output of this import, run before.
    if (files.size() == 1 || files[index].extension() != ".parquet")
      read_machine(files[index], workload, sinks.warnings);
    sinks.progress(static_cast<double>(index + 1) / static_cast<double>(files.size()));
  }
}

}  // namespace rackcast
