#include <algorithm>
#include <array>
#include <cmath>

#include "climate/history/formats.hpp"
#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"
#include "io/text/csv_records.hpp"
#include "io/text/csv_writer.hpp"
#include "io/text/text_file.hpp"
#include "io/text/typed_table.hpp"
#include "traces/traces.hpp"

namespace rackcast::testing {
namespace {

constexpr const char* table_file = "table.csv";

std::string checked_row(const TypedTable& table, std::size_t row) {
  const std::optional<double> power = table.number(row, 1);
  const std::optional<std::int64_t> count = table.integer(row, 2);
  const std::optional<Millis> time = table.time(row, 3, one_second);
  invariant(power.has_value() == !table.text(row, 1).empty(), "only an empty cell has no number");
  invariant(!power || std::isfinite(*power), "a number is finite");
  invariant(!count || static_cast<double>(*count) == table.number(row, 2), "a whole number is that number");
  invariant(!time || is_in_years_1_to_9999(*time), "a time lies in the years 1 to 9999");
  if (const std::string_view cell = table.text(row, 1); power && cell.find_first_of(".,") == std::string_view::npos) {
    invariant(number_by_libc(cell).value_or(*power) == *power, "a plain number is its digits");
  }
  return fmt("{} {} {} {}", table.text(row, 0), power.value_or(-1), count.value_or(-1), time.value_or(never).count());
}

std::string checked_table(const std::string& bytes) {
  static const auto columns = std::to_array<TableColumn>({{"name"}, {"power_w", true, {"watts"}}, {"count"}, {"time"}});
  return result_or_refusal(table_file, [&] {
    Warnings warnings;
    const TypedTable table(without_byte_order_mark(bytes, table_file), table_file, columns, warnings);
    std::string text = join(warnings.all(), "\n");
    for (std::size_t row = 0; row < table.rows(); ++row) {
      invariant(row == 0 || table.place(row).line > table.place(row - 1).line, "each row has a line of its own");
      text += result_or_refusal(table_file, [&] { return checked_row(table, row); }) + "\n";
    }
    return text;
  });
}

std::string checked_history_table(const std::string& bytes) {
  return result_or_refusal(table_file, [&] {
    Warnings warnings;
    History history{.source = table_file};
    read_csv_attempts(history, without_byte_order_mark(bytes, table_file), warnings);
    return checked_attempts(history);
  });
}

std::string checked_carbon(TraceStore& store, const std::filesystem::path& file) {
  const SharedSeries series = store.series({file, TraceTable::carbon});
  invariant(
      !series->times.empty() && std::ranges::adjacent_find(series->times, std::greater_equal()) == series->times.end(),
      "the times of a trace rise");
  std::string text;
  for (std::size_t row = 0; row < series->times.size(); ++row) {
    invariant(is_in_years_1_to_9999(series->times[row]), "a time lies in the years 1 to 9999");
    invariant(series->values.at(row) >= 0 && series->values[row] <= 1e15, "an intensity is from 0 to 1e15");
    text += fmt("{} {}\n", series->times[row].count(), series->values[row]);
  }
  return text;
}

std::string checked_tasks(TraceStore& store, const std::filesystem::path& folder) {
  write_fuzz_input("workload/fragments.csv", "id,duration,cpu_usage\n1,1000,5\n2,2000,0\n");
  const Workload workload = store.workload({.folder = folder});
  invariant(is_in_years_1_to_9999(workload.time_zero), "a time lies in the years 1 to 9999");
  std::string text;
  for (const Task& task : workload.tasks->tasks) {
    invariant(task.submission >= Millis{0} && task.duration >= Millis{0} && task.cpu_count >= 0 &&
                  task.memory_mib >= 0 && task.cpu_capacity_mhz >= 0 && task.cpu_capacity_mhz <= 1e15,
              "a task's numbers are within their limits");
    text += fmt("{} {} {} {} {}\n", task.id, task.submission.count(), task.cpu_count, task.cpu_capacity_mhz,
                task.memory_mib);
  }
  return text;
}

std::string checked_text_trace(const std::string& bytes, bool holds_tasks) {
  const std::filesystem::path file = write_fuzz_input(holds_tasks ? "workload/tasks.csv" : "carbon.csv", bytes);
  return result_or_refusal(file.parent_path().native(), [&] {
    ThreadPool pool(1);
    Warnings warnings;
    TraceStore store(pool, warnings);
    return holds_tasks ? checked_tasks(store, file.parent_path()) : checked_carbon(store, file);
  });
}

void check_written_cell(std::string_view cell) {
  // The reader drops blanks around a cell.
  const std::string padded = fmt("<{}>", cell);
  std::string text = CsvWriter().cell(padded).cell(1).end_row().text();
  CsvRecords records(text, ',');
  invariant(records.next() && records.fault().empty() && records.fields().size() == 2 && records.fields()[0] == padded,
            "a cell survives being written");
  invariant(!records.next(), "a written row is one record");
}

void check_tables(std::string_view bytes) {
  const auto read_as_its_words_suggest = [&](const std::string& saved) {
    if (bytes.contains("finish")) return checked_history_table(saved);
    if (bytes.contains("cpu_count")) return checked_text_trace(saved, true);
    return bytes.contains("ntensity") ? checked_text_trace(saved, false) : checked_table(saved);
  };
  // Between quotes, a line end is a part of the value.
  check_saved_forms(bytes, read_as_its_words_suggest, !bytes.contains('"'));
  check_written_cell(bytes.substr(0, 24));
}

}  // namespace

FuzzTarget tables_target() {
  using namespace std::string_view_literals;
  return {
      "tables",
      check_tables,
      300,
      {"name,power_w,count,time\na,1.5,3,2025-03-12 17:35\n\"b, \"\"c\"\"\",\"1,234.5\",3.0,1700000000\n",
       "sep=;\r\nMeter 4\r\n\r\n;Watts;Time;\r\n0;1.234,5;13.04.2025;\r\n1;2,500;03.04.2025;\r\n",
       "# power_w\tcount\n1e3\t1 000\n", "name,power_w\na,1\nb,2\nTotal,3\n", "name;Power W\ncaf\xE9;\2407\r",
       "\xFF\xFEw\0a\0t\0t\0s\0\n\0007\0"sv, "timestamp,carbon_intensity\n2025-03-12T01:00Z,12.5\n1700000000000,0\n",
       // NOLINTNEXTLINE(bugprone-suspicious-missing-comma): one text on two lines.
       "Datetime (UTC),Zone Id,Carbon Intensity gCO₂eq/kWh (LCA)\n2025-03-12 00:00:00,NL,300\n2025-03-12 "
       "01:00:00,NL,\n",
       // NOLINTNEXTLINE(bugprone-suspicious-missing-comma)
       "id,submission_time,duration,cpu_count,cpu_capacity,mem_capacity,parents\n1,0,1000,2,1e3,64,\n2,2025-03-12,"
       "2000,1,5,1,1\n",
       "name,submit,start,finish,status,ncpus,energy\na_1_SIM,10,20,30,COMPLETED,4,40.5K\na_1_SIM,,,,failed,,\n",
       "name;submit;start;finish;section;chunk;splits;wrapper\nx;2025-03-12;1/13/2025;12 Mar 2025;sim;2;3;w\n"},
      {"name",        "power_w",
       "watts",       "count",
       "time",        "submit",
       "start",       "finish",
       "energy",      ",children",
       ",deadline",   ",deferrable",
       ",node_count", "NaN",
       "sep=",        "# ",
       "\"\"",        "\r\n",
       "Total",       "sum",
       "Unnamed: 0",  "1,234",
       "1.234",       "e308",
       "-1e11",       "9007199254740993",
       "03/04/2025",  "9999-12-31 24:00",
       "0001-01-01",  "\xEF\xBB\xBF",
       "\xFE\xFF",    "\u00A0",
       "\U0001F600"}};
}

}  // namespace rackcast::testing
