#include "climate/history/history.hpp"

#include <system_error>

#include "base/text.hpp"
#include "climate/history/formats.hpp"
#include "io/csv_records.hpp"
#include "io/first_bytes.hpp"
#include "io/text_file.hpp"

namespace rackcast {
namespace {

namespace fs = std::filesystem;

bool is_present_path(const fs::path& path) {
  std::error_code error;
  return fs::exists(path, error);
}

enum class HistoryFormat { database, sacct, other };

// An option that would be ignored would give figures of other jobs than the user asked for.
void refuse_options_of_other_formats(const History& history, const HistoryOptions& options, HistoryFormat format) {
  const Place place{history.source};
  if (options.run && format != HistoryFormat::database) {
    throw InputError(place, fmt("--run {} needs Autosubmit's database; no other record has runs", *options.run));
  }
  if (options.expid && format != HistoryFormat::sacct) {
    throw InputError(place, fmt("--expid {} is for sacct output only", in_quotes(*options.expid)));
  }
}

// "a000/" and "." have a name too.
fs::path named_folder(const fs::path& folder) {
  const fs::path normal = fs::absolute(folder).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

std::optional<fs::path> database_of_experiment(const fs::path& folder) {
  // The folder may be a link into Autosubmit's root, or a link from it.
  for (const fs::path& named : {named_folder(folder), fs::canonical(folder)}) {
    const std::string name = fmt("job_data_{}.db", named.filename().string());
    const fs::path root = named.parent_path();
    for (const fs::path& path : {folder / name, root / "metadata/data" / name, root / "as_metadata/data" / name}) {
      if (is_present_path(path)) return path;
    }
  }
  return std::nullopt;
}

void take_configuration_of_folder(History& history, const fs::path& folder, Warnings& warnings) {
  if (!history.configuration && holds_configuration(folder / "conf")) {
    history.configuration = read_configuration(folder, warnings);
  }
}

void read_database_history(History& history, const fs::path& file, const std::optional<fs::path>& folder,
                           const HistoryOptions& options, Warnings& warnings) {
  refuse_options_of_other_formats(history, options, HistoryFormat::database);
  const SqliteDatabase database(file);
  if (!history.configuration && options.run) history.configuration = configuration_in(database, options.run);
  if (folder) take_configuration_of_folder(history, *folder, warnings);
  if (!history.configuration) history.configuration = configuration_in(database, std::nullopt);
  read_database_attempts(history, database, options.run);
}

void read_experiment_folder(History& history, const fs::path& folder, const HistoryOptions& options,
                            Warnings& warnings) {
  if (const auto database = database_of_experiment(folder)) {
    read_database_history(history, *database, folder, options, warnings);
    return;
  }
  take_configuration_of_folder(history, folder, warnings);
  const std::string expid = named_folder(folder).filename().string();
  if (!read_total_stats_attempts(history, folder, expid, warnings)) {
    throw InputError(Place{history.source},
                     fmt("holds no job history: there is no job_data_{}.db in it or in ../metadata/data, no "
                         "tmp/*_TOTAL_STATS file, and no job.parquet, which a simulated run has in its own "
                         "folder under raw-output",
                         expid));
  }
  refuse_options_of_other_formats(history, options, HistoryFormat::other);
}

void read_text_history(History& history, std::string text, const HistoryOptions& options, Warnings& warnings) {
  std::string_view rest = trim(text);
  if (take_line(rest).contains('|')) {
    refuse_options_of_other_formats(history, options, HistoryFormat::sacct);
    read_sacct_attempts(history, text, options, warnings);
  } else {
    refuse_options_of_other_formats(history, options, HistoryFormat::other);
    read_csv_attempts(history, std::move(text), warnings);
  }
}

}  // namespace

History read_history(const fs::path& path, const HistoryOptions& options, Warnings& warnings) {
  History history{.source = path.string()};
  if (options.configuration) history.configuration = read_configuration(*options.configuration, warnings);
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  // A pipe can be read only once, and holds text.
  const std::string start = fs::is_regular_file(status) ? read_first_bytes(path, 100) : "";
  const bool is_run_folder = fs::is_directory(status) && is_present_path(path / "job.parquet");
  if (is_run_folder || path.filename() == "job.parquet" || start.starts_with("PAR1")) {
    refuse_options_of_other_formats(history, options, HistoryFormat::other);
    read_simulated_attempts(history, is_run_folder ? path / "job.parquet" : path);
  } else if (fs::is_directory(status)) {
    read_experiment_folder(history, path, options, warnings);
  } else if (starts_as_sqlite(start) || (path.extension() == ".db" && start.contains('\0'))) {
    read_database_history(history, path, std::nullopt, options, warnings);
  } else {
    read_text_history(history, read_text(path), options, warnings);
  }
  return history;
}

std::int64_t date_digits(std::chrono::sys_seconds date) {
  const auto day = std::chrono::floor<std::chrono::days>(date);
  const std::chrono::year_month_day civil(day);
  const std::int64_t minutes = std::chrono::floor<std::chrono::minutes>(date - day).count();
  const std::int64_t day_digits =
      (int{civil.year()} * std::int64_t{100} + unsigned{civil.month()}) * 100 + unsigned{civil.day()};
  return day_digits * 10'000 + minutes / 60 * 100 + minutes % 60;
}

JobAttempt& add_named_attempt(History& history, JobNameReader& reader, std::string_view name) {
  const JobName parts = reader.read(name);
  return history.attempts.emplace_back(JobAttempt{.name = history.names.add(name),
                                                  .section = history.sections.add(to_upper(parts.section)),
                                                  .member = history.members.add(parts.member),
                                                  .date = parts.date,
                                                  .chunk = parts.chunk,
                                                  .split = parts.split});
}

void mark_last_submitted(History& history) {
  std::vector<JobAttempt*> last(history.names.size());
  for (JobAttempt& attempt : history.attempts) {
    JobAttempt*& latest = last[attempt.name];
    if (latest == nullptr || attempt.submit_s >= latest->submit_s) latest = &attempt;
  }
  for (JobAttempt& attempt : history.attempts) attempt.is_last = last[attempt.name] == &attempt;
}

}  // namespace rackcast
