#include "store/earlier_results.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "base/number_text.hpp"
#include "base/text.hpp"
#include "io/files/own_files.hpp"
#include "io/files/safe_file.hpp"
#include "store/row_tables.hpp"

namespace rackcast {
namespace {

std::optional<std::int64_t> number_after(std::string_view prefix, const std::filesystem::path& folder) {
  const std::string name = folder.filename().string();
  if (!name.starts_with(prefix)) return std::nullopt;
  const auto number = whole_text_as<std::int64_t>(std::string_view(name).substr(prefix.size()));
  return number && name == fmt("{}{}", prefix, *number) ? number : std::nullopt;
}

bool is_taken(const std::filesystem::path& path) {
  std::error_code is_absent;
  return exists(symlink_status(path, is_absent));
}

bool is_table_name(const std::filesystem::path& name) {
  return name.extension() == ".parquet" &&
         std::ranges::any_of(all_tables, [&](Table table) { return name.stem().string() == table_name(table); });
}

std::vector<std::filesystem::path> study_files_in(const ResultsLayout& layout) {
  std::vector files{layout.summary_csv(), layout.summary_parquet(), layout.report(), layout.tracker()};
  for (const RowTable& table : row_tables) files.insert(files.end(), {table.csv_in(layout), table.parquet_in(layout)});
  return files;
}

void move_result(const std::filesystem::path& from, const std::filesystem::path& to) {
  make_folders(to.parent_path());
  std::error_code cause;
  std::filesystem::rename(from, to, cause);
  // Large tables are often on another disk, behind a link.
  if (cause == std::errc::cross_device_link) {
    copy_file_safely(from, to);
    // The time of writing tells whether a table was changed. If that time cannot be set, the table is only kept for
    // longer.
    if (const auto written = last_write_time(from, cause); !cause) last_write_time(to, written, cause);
    remove_file(from);
  } else if (cause) {
    fail_to_write(to, cause.message());
  }
}

// Returns the new path, which is numbered if the plain name is taken.
std::filesystem::path move_to_kept(const ResultsLayout& layout, const std::filesystem::path& path) {
  std::filesystem::path target = layout.kept() / path.filename();
  for (int number = 2; is_taken(target); ++number) {
    target = layout.kept() / fmt("{}-{}{}", path.stem().string(), number, path.extension().string());
  }
  move_result(path, target);
  return target;
}

void remove_if_empty(const std::filesystem::path& folder) {
  std::error_code is_not_empty;
  if (is_directory(symlink_status(folder, is_not_empty))) std::filesystem::remove(folder, is_not_empty);
}

void remove_emptied_folders(const RunFolder& run) {
  remove_if_empty(run.path);
  remove_if_empty(run.path.parent_path());
  remove_if_empty(run.path.parent_path().parent_path());
}

// Tables are too large to have fingerprints, but the summary is written after all of them.
bool is_newer_than(const std::filesystem::path& table, const std::filesystem::path& summary) {
  std::error_code unreadable;
  return last_write_time(table, unreadable) > last_write_time(summary, unreadable);
}

// Only results that rackcast is known to have written are removed. Whatever else the folder holds goes to `kept`.
void clear_previous(const ResultsLayout& layout) {
  const ResultsLayout previous{layout.previous()};
  const OwnFiles own(previous.folder, layout.own_files());
  if (own.holds(previous.summary_parquet())) {
    for (const RunFolder& run : run_folders_in(previous.folder)) {
      for (const std::filesystem::path& table : run.tables()) {
        if (!is_newer_than(table, previous.summary_parquet())) remove_file(table);
      }
      remove_emptied_folders(run);
    }
    for (const std::filesystem::path& file : study_files_in(previous)) {
      if (own.holds(file)) remove_file(file);
    }
  }
  remove_if_empty(previous.folder);
  if (is_taken(previous.folder)) move_to_kept(layout, previous.folder);
}

// A hard link costs no room. On a file system without hard links, the table is only in the present results.
void link_shared_table(const std::filesystem::path& table, const std::filesystem::path& second_name) {
  make_folders(second_name.parent_path());
  std::error_code has_no_links;
  create_hard_link(table, second_name, has_no_links);
}

}  // namespace

std::vector<std::filesystem::path> RunFolder::tables() const {
  std::vector<std::filesystem::path> found;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(path, unreadable)) {
    if (is_table_name(entry.path().filename()) && entry.is_regular_file(unreadable)) found.push_back(entry.path());
  }
  return found;
}

std::vector<RunFolder> run_folders_in(const std::filesystem::path& results) {
  std::vector<RunFolder> folders;
  std::error_code unreadable;
  for (const auto& outer : std::filesystem::directory_iterator(results / "raw-output", unreadable)) {
    const std::optional<std::int64_t> scenario = number_after("", outer);
    if (!scenario) continue;
    for (const auto& inner : std::filesystem::directory_iterator(outer, unreadable)) {
      if (const auto seed = number_after("seed=", inner)) folders.push_back({*scenario, *seed, inner.path()});
    }
  }
  return folders;
}

// The files are collected in a temporary folder, so that `previous` never mixes two studies. After a kill, the next
// start goes on with that folder.
bool move_to_previous(const ResultsLayout& layout, const RunGrid& grid, const RunRecords& finished, bool had_manifest) {
  const std::filesystem::path temporary = temporary_file_of(layout.previous());
  const bool has_summary = is_taken(layout.summary_parquet()) || is_taken(layout.summary_csv()) || is_taken(temporary);
  // The tables of a study that was broken off do not push out a finished one.
  const bool discards = had_manifest && !has_summary && is_taken(ResultsLayout{layout.previous()}.summary_parquet());
  for (const std::filesystem::path& file : study_files_in(layout)) {
    if (std::error_code is_absent; is_regular_file(file, is_absent)) move_result(file, temporary / file.filename());
  }
  for (const RunFolder& folder : run_folders_in(layout.folder)) {
    const std::optional<std::size_t> run = grid.run_of(folder.scenario, folder.seed);
    const bool is_shared = run && finished.contains(*run) && finished.at(*run).tables;
    const std::vector<std::filesystem::path> tables = folder.tables();
    for (const std::filesystem::path& table : tables) {
      const std::filesystem::path target = temporary / table.lexically_relative(layout.folder);
      if (is_shared) {
        if (has_summary) link_shared_table(table, target);
      } else if (discards) {
        remove_file(table);
      } else {
        move_result(table, target);
      }
    }
    if (!tables.empty()) remove_emptied_folders(folder);
  }
  if (!is_taken(temporary)) return false;
  clear_previous(layout);
  move_result(temporary, layout.previous());
  return true;
}

void write_study_file(const ResultsLayout& layout, const std::filesystem::path& file, Warnings& warnings,
                      const std::function<void()>& write_it) {
  const OwnFiles own(layout.folder, layout.own_files());
  if (own.is_of_user(file)) {
    const std::filesystem::path kept = move_to_kept(layout, file);
    // Results that have no record were most likely never touched, and are kept without a word.
    if (own.has_recorded(file)) {
      warnings.add(Place{file.string()}, fmt("was changed after rackcast wrote it, and is kept as {}", kept.string()));
    }
  }
  own.write({file}, write_it);
}

void remove_temporary_files(const ResultsLayout& layout) {
  const auto remove_temporary = [](const std::filesystem::path& file) {
    if (std::error_code is_absent; is_regular_file(temporary_file_of(file), is_absent))
      remove_file(temporary_file_of(file));
  };
  for (const std::filesystem::path& file : study_files_in(layout)) remove_temporary(file);
  for (const std::filesystem::path& file : layout.files_for_gather()) remove_temporary(file);
  remove_temporary(layout.manifest());
  for (const RunFolder& run : run_folders_in(layout.folder)) {
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator(run.path, unreadable)) {
      if (is_table_name(entry.path().stem())) remove_temporary(run.path / entry.path().stem());
    }
  }
}

}  // namespace rackcast
