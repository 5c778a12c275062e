#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <ranges>
#include <set>

#include "base/text.hpp"
#include "base/time.hpp"
#include "climate/history/attempts.hpp"
#include "climate/history/formats.hpp"
#include "climate/history/job_name.hpp"
#include "io/text/csv_records.hpp"
#include "io/text/typed_time.hpp"
#include "traces/import/sacct_rows.hpp"

namespace rackcast {
namespace {

// The columns of job_data. Old databases lack some of those from `ncpus` on.
enum class JobField {
  id,
  job_name,
  section,
  member,
  status,
  date,
  chunk,
  submit,
  start,
  finish,
  last,
  ncpus,
  energy,
  platform,
  job_id,
  run_id,
  split,
  splits,
  platform_output
};

constexpr auto job_field_names = std::to_array<std::string_view>(
    {"id", "job_name", "section", "member", "status", "date", "chunk", "submit", "start", "finish", "last", "ncpus",
     "energy", "platform", "job_id", "run_id", "split", "splits", "platform_output"});

bool has_all_columns(const std::vector<std::string>& columns, std::initializer_list<std::string_view> names) {
  return std::ranges::all_of(names, [&](std::string_view name) { return std::ranges::contains(columns, name); });
}

std::string selected_job_fields(const SqliteDatabase& database, const std::vector<std::string>& columns) {
  std::vector<std::string> selected;
  for (const std::string_view name : job_field_names) {
    const bool is_present = std::ranges::contains(columns, name);
    if (!is_present && selected.size() < static_cast<std::size_t>(JobField::ncpus)) {
      throw InputError(Place{database.file()},
                       fmt("the table job_data lacks the column {}; it has {}", name, in_quotes(join(columns, ", "))));
    }
    selected.push_back(is_present ? fmt("[{}]", name) : "NULL");
  }
  return join(selected, ", ");
}

// The eighth word on the first line of what Slurm answered is the energy of the whole batch job.
bool is_energy_of_batch_job(double energy_j, std::string_view slurm_answer) {
  std::string_view line = take_line(slurm_answer);
  std::string_view word;
  for (int count = 0; count < 8; ++count) {
    const auto is_blank = [](char letter) { return letter == ' ' || letter == '\t'; };
    const auto begin = std::ranges::find_if_not(line, is_blank);
    const auto end = std::find_if(begin, line.end(), is_blank);
    word = {begin, end};
    line = {end, line.end()};
  }
  const std::optional<double> whole_j = parse_slurm_amount(word, 1000);
  return whole_j && std::abs(*whole_j - energy_j) <= 1;
}

// Turns rows of job_data into attempts.
class JobDataReader {
 public:
  JobDataReader(History& history, const std::string& file, SqliteRows rows)
      : history_(history), file_(file), rows_(std::move(rows)), names_(history.configuration) {}

  void read_all(bool uses_last_column) {
    // The last row is found here, by id and position, since SQLite would sort ids that are stored as text by their
    // letters.
    using LastRow = std::optional<std::pair<std::int64_t, std::size_t>>;
    std::vector<LastRow> last_of_name;
    while (rows_.next()) {
      const JobAttempt attempt = read_row();
      last_of_name.resize(history_.names.size());
      if (!uses_last_column || whole(JobField::last) == 1) {
        LastRow& last = last_of_name[attempt.name];
        last = std::max(last, LastRow({whole(JobField::id).value_or(0), history_.attempts.size()}));
      }
      history_.attempts.push_back(attempt);
    }
    for (const LastRow& last : last_of_name) {
      if (last) history_.attempts[last->second].is_last = true;
    }
  }

 private:
  [[nodiscard]] SqliteCell cell(JobField field) const { return rows_[static_cast<int>(field)]; }

  [[noreturn]] void refuse(JobField field, std::string_view cause) const {
    throw InputError(Place{file_},
                     fmt("in the row of job_data with id {}, {} is {}; {}", cell(JobField::id).text(),
                         job_field_names[static_cast<std::size_t>(field)], in_quotes(cell(field).text()), cause));
  }

  // The result is empty for NULL and for empty text.
  [[nodiscard]] std::optional<double> number(JobField field) const {
    const SqliteCell found = cell(field);
    const std::optional<double> value = found.number();
    if (!value && !found.text().empty()) refuse(field, "it must be a number");
    return value;
  }

  [[nodiscard]] std::optional<std::int64_t> whole(JobField field) const {
    const std::optional<double> value = number(field);
    if (!value) return std::nullopt;
    if (std::abs(*value) > 0x1p53) refuse(field, "it is too large");
    const auto count = static_cast<std::int64_t>(*value);
    if (static_cast<double>(count) != *value) refuse(field, "it must be a whole number");
    return count;
  }

  // Autosubmit writes 0 or -1 where it has no value.
  [[nodiscard]] std::int64_t count(JobField field) const { return std::max<std::int64_t>(whole(field).value_or(0), 0); }

  [[nodiscard]] std::optional<double> time_s(JobField field) const {
    const double seconds = number(field).value_or(0);
    if (seconds > in_seconds(last_time)) refuse(field, "it is too large for seconds since 1970");
    return seconds > 0 ? std::optional(seconds) : std::nullopt;
  }

  std::int64_t start_date() {
    const std::string_view text = cell(JobField::date).text();
    const NameTable::Id id = date_texts_.add(text);
    if (id == dates_.size()) {
      const std::optional<Millis> time = parse_typed_time(text);
      if (!time) refuse(JobField::date, "it must be empty, or a date such as 2000-01-01 00:00:00");
      dates_.push_back(date_digits(std::chrono::sys_seconds(std::chrono::floor<std::chrono::seconds>(*time))));
    }
    return dates_[id];
  }

  std::uint32_t batch_job() {
    const std::int64_t job_id = whole(JobField::job_id).value_or(0);
    if (job_id == 0) return 0;
    const auto id_bytes = std::bit_cast<std::array<char, sizeof job_id>>(job_id);
    batch_key_.assign(id_bytes.data(), id_bytes.size()).append(to_upper(cell(JobField::platform).text()));
    return batch_jobs_.add(batch_key_);
  }

  JobAttempt read_row() {
    const std::string_view name = cell(JobField::job_name).text();
    JobAttempt attempt{.name = history_.names.add(name),
                       .section = history_.sections.add(to_upper(cell(JobField::section).text())),
                       .member = history_.members.add(cell(JobField::member).text()),
                       .wrapper = batch_job(),
                       .date = start_date(),
                       .chunk = count(JobField::chunk),
                       // The column may say `auto`.
                       .splits = cell(JobField::splits).number() ? count(JobField::splits) : 0,
                       .submit_s = time_s(JobField::submit),
                       .start_s = time_s(JobField::start),
                       .finish_s = time_s(JobField::finish),
                       .cpus = count(JobField::ncpus),
                       .run = whole(JobField::run_id)};
    set_status(attempt, cell(JobField::status).text());
    if (const auto split = whole(JobField::split)) {
      attempt.split = std::max<std::int64_t>(*split, 0);
    } else if (attempt.chunk > 0) {
      const JobName parts = names_.read(name);
      if (parts.chunk == attempt.chunk) attempt.split = parts.split;
    }
    if (const double energy_j = number(JobField::energy).value_or(0); energy_j > 0 && energy_j < slurm_no_energy_j) {
      attempt.energy_j = energy_j;
      attempt.holds_whole_energy = is_energy_of_batch_job(energy_j, cell(JobField::platform_output).text());
    }
    return attempt;
  }

  History& history_;
  const std::string& file_;
  SqliteRows rows_;
  JobNameReader names_;
  NameTable date_texts_;
  std::vector<std::int64_t> dates_{0};
  NameTable batch_jobs_;
  std::string batch_key_;
};

std::optional<std::int64_t> whole_in_cell(const SqliteCell& cell) {
  const std::optional<double> number = cell.number();
  if (!number || std::abs(*number) > 0x1p53 || *number != std::trunc(*number)) return std::nullopt;
  return static_cast<std::int64_t>(*number);
}

void read_chunk_lengths(History& history, const SqliteDatabase& database) {
  if (!has_all_columns(database.columns_of("experiment_run"), {"run_id", "chunk_unit", "chunk_size"})) return;
  for (SqliteRows rows = database.select("run_id, chunk_unit, chunk_size", "experiment_run"); rows.next();) {
    const std::optional<std::int64_t> run = whole_in_cell(rows[0]);
    const std::optional<ChunkUnit> unit = chunk_unit_named(trim(rows[1].text()));
    const std::optional<std::int64_t> size = whole_in_cell(rows[2]);
    if (run && unit && size >= 1) history.chunk_length_of_run[*run] = {*size, *unit};
  }
}

std::set<std::int64_t> runs_in(const SqliteDatabase& database, std::string_view table) {
  std::set<std::int64_t> runs;
  if (!has_all_columns(database.columns_of(table), {"run_id"})) return runs;
  for (SqliteRows rows = database.select("run_id", table); rows.next();) {
    if (const std::optional<std::int64_t> run = whole_in_cell(rows[0])) runs.insert(*run);
  }
  return runs;
}

// In a column without a type, a number never equals its text.
std::string rows_of_run(std::int64_t run) { return fmt("WHERE run_id IN ({0}, '{0}', '{0}.0')", run); }

void refuse_unknown_run(const SqliteDatabase& database, std::int64_t run) {
  std::set<std::int64_t> runs = runs_in(database, "experiment_run");
  if (!runs.contains(run)) runs.merge(runs_in(database, "job_data"));
  if (runs.contains(run)) return;
  throw InputError(Place{database.file()},
                   fmt("has no run {}; {}", run,
                       runs.empty() ? "it records no runs"
                                    : fmt("its first is {} and its last is {}", *runs.begin(), *runs.rbegin())));
}

}  // namespace

void read_database_attempts(History& history, const SqliteDatabase& database, std::optional<std::int64_t> run) {
  if (database.has_view("job_data"))
    throw InputError(Place{database.file()}, "job_data is a view, and only tables are read");
  const std::vector<std::string> columns = database.columns_of("job_data");
  if (columns.empty()) {
    throw InputError(Place{database.file()},
                     "has no table job_data; Autosubmit keeps its history in job_data_EXPID.db");
  }
  const std::string fields = selected_job_fields(database, columns);
  std::string filter;
  if (run) {
    refuse_unknown_run(database, *run);
    filter = has_all_columns(columns, {"run_id"}) ? rows_of_run(*run) : "WHERE 0";
  }
  JobDataReader(history, database.file(), database.select(fields, "job_data", filter)).read_all(!run);
  read_chunk_lengths(history, database);
  history.is_database = true;
}

std::optional<Configuration> configuration_in(const SqliteDatabase& database, std::optional<std::int64_t> run,
                                              const std::stop_token& stop) {
  if (!has_all_columns(database.columns_of("experiment_run"), {"run_id", "metadata"})) return std::nullopt;
  const std::set<std::int64_t> runs = run ? std::set{*run} : runs_in(database, "experiment_run");
  for (const std::int64_t newest : runs | std::views::reverse) {
    for (SqliteRows rows = database.select("metadata", "experiment_run", rows_of_run(newest)); rows.next();) {
      const std::string json(trim(rows[0].text()));
      if (json.empty() || json == "{}" || json == "null") continue;
      return stored_configuration(json, fmt("{} (the metadata of run {})", database.file(), newest), stop);
    }
  }
  return std::nullopt;
}

}  // namespace rackcast
