#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "base/time.hpp"
#include "climate/history/attempts.hpp"
#include "climate/history/formats.hpp"
#include "io/text/bare_times.hpp"
#include "io/text/typed_table.hpp"
#include "traces/import/sacct_rows.hpp"

namespace rackcast {
namespace {

struct CsvField {
  enum : std::size_t { name, submit, start, finish, status, section, chunk, splits, ncpus, energy, wrapper, share };
};

std::optional<double> csv_time_s(const TypedTable& table, std::size_t row, std::size_t column) {
  if (!table.holds_number(row, column)) return table.time(row, column).transform(in_seconds);
  const double seconds = *table.number(row, column);
  if (seconds > in_seconds(last_time)) table.refuse(row, column, "it is too large for a time in seconds");
  if (seconds < in_seconds(first_time)) table.refuse(row, column, "it must lie in the years 1 to 9999");
  return seconds;
}

// Seconds may count from any origin, so only the look of all the times together shows that they are dates.
void refuse_dates_as_numbers(const TypedTable& table) {
  std::vector<double> numbers;
  std::optional<std::pair<std::size_t, std::size_t>> first_cell;
  double longest_job = 0;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const std::size_t first_of_row = numbers.size();
    for (const std::size_t column : {CsvField::submit, CsvField::start, CsvField::finish}) {
      if (!table.holds_number(row, column)) continue;
      if (!first_cell) first_cell = {row, column};
      numbers.push_back(*table.number(row, column));
      longest_job = std::max(longest_job, numbers.back() - numbers[first_of_row]);
    }
  }
  // Seconds since midnight have the size of a spreadsheet's days. But some job takes a minute, and none takes 60 days.
  const bool are_days = longest_job < 60 && look_like_spreadsheet_days(numbers);
  if (!are_days && !look_like_joined_dates(numbers)) return;
  table.refuse(first_cell->first, first_cell->second,
               fmt("a number counts seconds, but this looks like {}; write dates such as 2025-03-12 17:35:00",
                   are_days ? "a spreadsheet's count of days" : "a date without its marks"));
}

std::optional<std::int64_t> csv_count(const TypedTable& table, std::size_t row, std::size_t column) {
  const std::optional<std::int64_t> count = table.integer(row, column);
  if (count && (*count < 0 || *count > INT32_MAX)) table.refuse(row, column, fmt("it must be from 0 to {}", INT32_MAX));
  return count;
}

double csv_share_of_chunk(const TypedTable& table, std::size_t row) {
  const std::optional<double> share = table.number(row, CsvField::share);
  if (share && !(*share > 0 && *share <= 1)) table.refuse(row, CsvField::share, "it must be above 0 and at most 1");
  return share.value_or(0);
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

}  // namespace

void read_csv_attempts(History& history, std::string text, Warnings& warnings, const std::stop_token& stop) {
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
                                                   {"wrapper"},
                                                   {"share_of_chunk"}});
  const TypedTable table(std::move(text), history.source, columns, warnings, UnknownColumns::refuse_misspelt, stop);
  JobNameReader names(history.configuration);
  NameTable wrappers;
  history.attempts.reserve(table.rows());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    throw_if_stopped(stop);
    const std::string_view name = table.text(row, CsvField::name);
    if (name.empty()) table.refuse(row, CsvField::name, "every job needs a name");
    JobAttempt& attempt = add_named_attempt(history, names, name);
    if (const std::string_view section = table.text(row, CsvField::section); !section.empty()) {
      attempt.section = history.sections.add(to_upper(section));
    }
    attempt.chunk = csv_count(table, row, CsvField::chunk).value_or(attempt.chunk);
    attempt.splits = csv_count(table, row, CsvField::splits).value_or(0);
    attempt.share_of_chunk = csv_share_of_chunk(table, row);
    attempt.submit_s = csv_time_s(table, row, CsvField::submit);
    attempt.start_s = csv_time_s(table, row, CsvField::start);
    attempt.finish_s = csv_time_s(table, row, CsvField::finish);
    attempt.cpus = csv_count(table, row, CsvField::ncpus).value_or(0);
    attempt.energy_j = csv_energy_j(table, row);
    attempt.wrapper = wrappers.add(table.text(row, CsvField::wrapper));
    const std::string_view status = table.text(row, CsvField::status);
    set_known_status(attempt, status.empty() ? "COMPLETED" : status, [&] { return table.place(row); });
  }
  refuse_dates_as_numbers(table);
  mark_last_submitted(history);
}

}  // namespace rackcast
