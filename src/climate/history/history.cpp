#include "climate/history/history.hpp"

#include <system_error>

#include "base/text.hpp"
#include "climate/history/formats.hpp"
#include "climate/workflow/known_keys.hpp"
#include "climate/workflow/words.hpp"
#include "io/files/file_blocks.hpp"
#include "io/text/gzip_text.hpp"

namespace rackcast {
namespace {

namespace fs = std::filesystem;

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

// Paths such as "a000/" and "." must give the folder's name too.
fs::path named_folder(const fs::path& folder) {
  const fs::path normal = fs::absolute(folder).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

// The result is empty for a path that can be reached, and for a path that is certainly absent.
std::string why_unreachable(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (fs::exists(status)) return "";
  if (status.type() != fs::file_type::not_found) return fmt("it cannot be reached: {}", error.message());
  return fs::is_symlink(path, error) ? "it is a link to nothing" : "";
}

// Without a database the TOTAL_STATS files give the same times, so an unreachable database is passed over.
bool holds_database(const fs::path& path, Warnings& warnings) {
  if (const std::string cause = why_unreachable(path); !cause.empty()) {
    warnings.add(Place{path.string()}, fmt("is passed over, since {}", cause));
    return false;
  }
  // Autosubmit leaves files of 0 bytes behind, which hold no history.
  std::error_code error;
  return fs::exists(path, error) && fs::file_size(path, error) != 0;
}

std::optional<fs::path> database_of_experiment(const fs::path& folder, Warnings& warnings) {
  // The folder may be a link into Autosubmit's root, or a link from it.
  for (const fs::path& named : {named_folder(folder), fs::canonical(folder)}) {
    const std::string name = fmt("job_data_{}.db", named.filename().string());
    const fs::path root = named.parent_path();
    for (const fs::path& path : {folder / name, root / "metadata/data" / name, root / "as_metadata/data" / name}) {
      if (holds_database(path, warnings)) return path;
    }
  }
  return std::nullopt;
}

void take_configuration(History& history, const fs::path& path, const Reporter& reporter) {
  history.configuration = read_configuration(path, reporter.warnings, {}, reporter.stop);
  warn_of_misspelt_keys(*history.configuration, reporter.warnings);
}

void take_configuration_of_folder(History& history, const fs::path& folder, const Reporter& reporter) {
  if (!history.configuration && is_present(folder / "conf") && holds_configuration(folder / "conf")) {
    take_configuration(history, folder, reporter);
  }
}

void read_database_history(History& history, const fs::path& file, const std::optional<fs::path>& folder,
                           const HistoryOptions& options, const Reporter& reporter) {
  refuse_options_of_other_formats(history, options, HistoryFormat::database);
  const SqliteDatabase database(file, reporter.stop);
  if (database.has_view("experiment_run")) {
    reporter.warnings.add(Place{database.file()}, "experiment_run is a view, and is passed over: only tables are read");
  }
  if (!history.configuration && options.run)
    history.configuration = configuration_in(database, options.run, reporter.stop);
  if (folder) take_configuration_of_folder(history, *folder, reporter);
  if (!history.configuration) history.configuration = configuration_in(database, std::nullopt, reporter.stop);
  read_database_attempts(history, database, options.run);
}

void read_experiment_folder(History& history, const fs::path& folder, const HistoryOptions& options,
                            const Reporter& reporter) {
  if (const auto database = database_of_experiment(folder, reporter.warnings)) {
    read_database_history(history, *database, folder, options, reporter);
    return;
  }
  take_configuration_of_folder(history, folder, reporter);
  const std::string expid = named_folder(folder).filename().string();
  if (!read_total_stats_attempts(history, folder, expid, reporter.warnings, reporter.stop)) {
    throw InputError(Place{history.source},
                     fmt("holds no job history: there is no job_data_{}.db in it or in ../metadata/data, no "
                         "tmp/*_TOTAL_STATS file, and no job.parquet, which a simulated run has in its own "
                         "folder under raw-output",
                         expid));
  }
  refuse_options_of_other_formats(history, options, HistoryFormat::other);
}

void read_text_history(History& history, std::string text, const HistoryOptions& options, const Reporter& reporter) {
  if (starts_as_sqlite(text)) {
    throw InputError(Place{history.source}, "holds a database, which cannot be read packed or through a pipe");
  }
  if (is_sacct_output(text, history.source)) {
    refuse_options_of_other_formats(history, options, HistoryFormat::sacct);
    read_sacct_attempts(history, text, options, reporter.warnings, reporter.stop);
  } else {
    refuse_options_of_other_formats(history, options, HistoryFormat::other);
    read_csv_attempts(history, std::move(text), reporter.warnings, reporter.stop);
  }
}

}  // namespace

bool is_present(const fs::path& path) {
  if (const std::string cause = why_unreachable(path); !cause.empty()) {
    throw InputError(Place{path.string()}, fmt("is needed for the figures, but {}", cause));
  }
  return fs::exists(path);
}

History read_history(const fs::path& path, const HistoryOptions& options, Warnings& warnings,
                     const std::stop_token& stop) {
  const Reporter reporter{.warnings = warnings, .stop = stop};
  History history{.source = path.string()};
  if (options.configuration) take_configuration(history, *options.configuration, reporter);
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  // A pipe can be read only once, and holds text.
  const std::string start = fs::is_regular_file(status) ? read_first_bytes(path, 100) : "";
  const bool is_run_folder = fs::is_directory(status) && fs::exists(path / "job.parquet", error);
  if (is_run_folder || path.filename() == "job.parquet" || start.starts_with("PAR1")) {
    refuse_options_of_other_formats(history, options, HistoryFormat::other);
    read_simulated_attempts(history, is_run_folder ? path / "job.parquet" : path, stop);
  } else if (fs::is_directory(status)) {
    read_experiment_folder(history, path, options, reporter);
  } else if (starts_as_sqlite(start) || (path.extension() == ".db" && start.contains('\0'))) {
    read_database_history(history, path, std::nullopt, options, reporter);
  } else {
    read_text_history(history, read_text_or_gzip(path), options, reporter);
  }
  return history;
}

std::int64_t date_digits(std::chrono::sys_seconds date) { return *digits_as_integer(fmt("{:%Y%m%d%H%M}", date)); }

}  // namespace rackcast
