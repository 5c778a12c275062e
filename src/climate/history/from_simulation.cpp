#include <cmath>

#include "base/text.hpp"
#include "climate/history/attempts.hpp"
#include "climate/history/formats.hpp"
#include "io/parquet/parquet_reader.hpp"
#include "traces/import/sacct_rows.hpp"

namespace rackcast {
namespace {

Column simulated_column(const ParquetReader& table, std::string_view name, bool is_text) {
  table.require(name);
  Column column = table.read(name);
  const bool is_numeric = column.kind == CellKind::number || column.kind == CellKind::time;
  const bool fits = column.kind == CellKind::nothing || (is_text ? column.kind == CellKind::text : is_numeric);
  if (!fits || !column.list_offsets.empty()) {
    throw InputError(Place{table.file()}, fmt("the column {} must hold {}", name, is_text ? "text" : "numbers"));
  }
  return column;
}

// A data frame writes NaN for a null.
std::optional<double> simulated_number(const ParquetReader& table, const Column& column, std::size_t row, double least,
                                       double most) {
  if (column.kind == CellKind::nothing || column.is_null(row) || std::isnan(column.number(row))) return std::nullopt;
  if (column.number(row) < least || column.number(row) > most) {
    throw InputError(table.place_of(row),
                     fmt("{} is {}; it must be from {} to {}", column.name, column.text(row), least, most));
  }
  return column.number(row);
}

std::string_view simulated_text(const Column& column, std::size_t row) {
  return column.kind == CellKind::nothing || column.is_null(row) ? std::string_view{} : column.texts[row];
}

}  // namespace

void read_simulated_attempts(History& history, const std::filesystem::path& job_table, const std::stop_token& stop) {
  const ParquetReader table(job_table);
  const auto read = [&](std::string_view name, bool is_text) {
    throw_if_stopped(stop);
    return simulated_column(table, name, is_text);
  };
  const Column name = read("task_name", true);
  const Column state = read("state", true);
  const Column ready = read("ready_time", false);
  const Column start = read("start_time", false);
  const Column finish = read("finish_time", false);
  const Column cores = read("cores", false);
  const Column energy = read("energy_j", false);
  JobNameReader names(history.configuration);
  history.attempts.reserve(table.rows());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    throw_if_stopped(stop);
    const auto time_s = [&](const Column& column) {
      const std::optional<double> time_ms = simulated_number(table, column, row, -in_ms(never), in_ms(never));
      return time_ms.transform([](double ms) { return ms / 1000; });
    };
    JobAttempt& attempt = add_named_attempt(history, names, simulated_text(name, row));
    set_status(attempt, simulated_text(state, row));
    // A row is a whole task, never a retry, so tasks that share a name all count.
    attempt.is_last = true;
    attempt.submit_s = time_s(ready);
    attempt.start_s = time_s(start);
    attempt.finish_s = time_s(finish);
    attempt.cpus = std::llround(simulated_number(table, cores, row, 0, 0x1p53).value_or(0));
    attempt.energy_j =
        std::max(0.0, simulated_number(table, energy, row, -slurm_no_energy_j, slurm_no_energy_j).value_or(0));
  }
}

}  // namespace rackcast
