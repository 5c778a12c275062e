#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"
#include "climate/history/formats.hpp"
#include "io/typed_table.hpp"
#include "load/sacct_rows.hpp"

namespace rackcast {
namespace {

struct CsvField {
  enum : std::size_t { name, submit, start, finish, status, section, chunk, splits, ncpus, energy, wrapper };
};

std::optional<double> csv_time_s(const TypedTable& table, std::size_t row, std::size_t column) {
  if (!table.holds_number(row, column)) return table.time(row, column).transform(in_seconds);
  const double seconds = *table.number(row, column);
  // Milliseconds since 1970 are beyond this from 1978 on.
  constexpr double year_10000_s = 253'402'300'800;
  if (std::abs(seconds) >= year_10000_s) table.refuse(row, column, "it is too large for a time in seconds");
  return seconds;
}

std::optional<std::int64_t> csv_count(const TypedTable& table, std::size_t row, std::size_t column) {
  const std::optional<std::int64_t> count = table.integer(row, column);
  if (count && (*count < 0 || *count > INT32_MAX)) table.refuse(row, column, fmt("it must be from 0 to {}", INT32_MAX));
  return count;
}

double csv_energy_j(const TypedTable& table, std::size_t row) {
  const std::string_view cell = table.text(row, CsvField::energy);
  if (cell.empty()) return 0;
  const std::optional<double> factor = parse_slurm_amount(std::string{'1', cell.back()}, 1000);
  const bool has_prefix = factor >= 1000;
  const std::optional<double> number =
      table.number_within(row, CsvField::energy, trim(cell.substr(0, cell.size() - (has_prefix ? 1 : 0))));
  if (!number) table.refuse(row, CsvField::energy, "it must be joules, such as 40590 or 40.59K");
  const double joules = has_prefix ? *number * *factor : *number;
  return joules > 0 && joules < slurm_no_energy_j ? joules : 0;
}

// Any status but COMPLETED leaves a job out, so a slip of the hand would change the figures unseen.
void warn_of_unknown_statuses(const TypedTable& table, Warnings& warnings) {
  // Those of Autosubmit, of Slurm and of a simulated run.
  static const std::vector<std::string_view> known = split(
      "COMPLETED FAILED WAITING DELAYED READY PREPARED SUBMITTED HELD QUEUING RUNNING SKIPPED SUSPENDED UNKNOWN "
      "PENDING CANCELLED TIMEOUT PREEMPTED REQUEUED NODE_FAIL BOOT_FAIL OUT_OF_MEMORY DEADLINE TERMINATED",
      ' ');
  std::size_t count = 0;
  std::size_t first = 0;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    std::string_view status = table.text(row, CsvField::status);
    if (equal_ignoring_case(status.substr(0, 12), "CANCELLED by")) status = "CANCELLED";
    if (status.empty() || std::ranges::contains(known, to_upper(status))) continue;
    if (++count == 1) first = row;
  }
  if (count == 0) return;
  warnings.add(table.place(first), fmt("the status {} is unknown ({} with such a status); only COMPLETED jobs count",
                                       in_quotes(table.text(first, CsvField::status)), count_of(count, "row")));
}

}  // namespace

void read_csv_attempts(History& history, std::string text, Warnings& warnings) {
  const auto columns = std::to_array<TableColumn>({{"name", true},
                                                   {"submit", true},
                                                   {"start", true},
                                                   {"finish", true},
                                                   {"status"},
                                                   {"section"},
                                                   {"chunk"},
                                                   {"splits"},
                                                   {"ncpus"},
                                                   {"energy"},
                                                   {"wrapper"}});
  const TypedTable table(std::move(text), history.source, columns, warnings, UnknownColumns::refuse_misspelt);
  JobNameReader names(history.configuration);
  NameTable wrappers;
  history.attempts.reserve(table.rows());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const std::string_view name = table.text(row, CsvField::name);
    if (name.empty()) table.refuse(row, CsvField::name, "every job needs a name");
    JobAttempt& attempt = add_named_attempt(history, names, name);
    if (const std::string_view section = table.text(row, CsvField::section); !section.empty()) {
      attempt.section = history.sections.add(to_upper(section));
    }
    attempt.chunk = csv_count(table, row, CsvField::chunk).value_or(attempt.chunk);
    attempt.splits = csv_count(table, row, CsvField::splits).value_or(0);
    attempt.submit_s = csv_time_s(table, row, CsvField::submit);
    attempt.start_s = csv_time_s(table, row, CsvField::start);
    attempt.finish_s = csv_time_s(table, row, CsvField::finish);
    attempt.cpus = csv_count(table, row, CsvField::ncpus).value_or(0);
    attempt.energy_j = csv_energy_j(table, row);
    attempt.wrapper = wrappers.add(table.text(row, CsvField::wrapper));
    const std::string_view status = table.text(row, CsvField::status);
    attempt.is_completed = status.empty() || equal_ignoring_case(status, "COMPLETED");
  }
  warn_of_unknown_statuses(table, warnings);
  mark_last_submitted(history);
}

}  // namespace rackcast
