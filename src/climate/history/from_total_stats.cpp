#include <algorithm>
#include <array>
#include <system_error>

#include "base/text.hpp"
#include "climate/history/formats.hpp"
#include "io/csv_records.hpp"
#include "io/text_file.hpp"
#include "io/typed_time.hpp"

namespace rackcast {
namespace {

constexpr std::string_view total_stats_suffix = "_TOTAL_STATS";

std::vector<std::filesystem::path> total_stats_files(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  std::error_code error;
  if (!std::filesystem::is_directory(folder, error)) return files;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    // An archive made on a Mac has a hidden twin of every file.
    if (name.ends_with(total_stats_suffix) && !name.starts_with('.')) files.push_back(entry->path());
  }
  if (error) throw InputError(Place{folder.string()}, fmt("cannot be read: {}", error.message()));
  std::ranges::sort(files, {}, [](const std::filesystem::path& file) -> const std::string& { return file.native(); });
  return files;
}

std::vector<std::string_view> words_of_stats_line(std::string_view line) {
  std::vector<std::string_view> words;
  while (!(line = trim(line)).empty()) {
    words.push_back(line.substr(0, line.find_first_of(" \t")));
    line.remove_prefix(words.back().size());
  }
  return words;
}

// YYYYMMDDhhmmss. Any other word stands for a time that is not known yet.
std::optional<double> stats_time_s(std::string_view word, const Place& place) {
  if (word.size() != 14 || word.find_first_not_of("0123456789") != std::string_view::npos) return std::nullopt;
  const auto pair_at = [&](std::size_t index) { return (word[index] - '0') * 10 + (word[index + 1] - '0'); };
  const std::optional<Millis> day = start_of_day(pair_at(0) * 100 + pair_at(2), pair_at(4), pair_at(6));
  if (!day || pair_at(8) > 23 || pair_at(10) > 59 || pair_at(12) > 59) {
    throw InputError(place, fmt("{} is not a time of the form YYYYMMDDhhmmss", in_quotes(word)));
  }
  return in_seconds(*day) + pair_at(8) * 3600 + pair_at(10) * 60 + pair_at(12);
}

void read_stats_line(JobAttempt& attempt, std::vector<std::string_view> words, const Place& place) {
  if (to_lower(words.back()).find_first_not_of("abcdefghijklmnopqrstuvwxyz") == std::string::npos) {
    attempt.is_completed = equal_ignoring_case(words.back(), "COMPLETED");
    words.pop_back();
  }
  if (!words.empty()) attempt.submit_s = stats_time_s(words[0], place);
  if (words.size() > 1) attempt.start_s = stats_time_s(words[1], place);
  if (words.size() > 2) attempt.finish_s = stats_time_s(words.back(), place);
}

void read_packages(History& history, const std::filesystem::path& file) {
  std::error_code error;
  if (!std::filesystem::exists(file, error)) return;
  const SqliteDatabase database(file);
  NameTable packages;
  std::vector<std::uint32_t> package_of_job(history.names.size());
  for (const std::string_view table : {"job_package", "wrappers_jobs"}) {
    if (database.columns_of(table).empty()) continue;
    for (SqliteRows rows = database.select("job_name, package_name", table); rows.next();) {
      if (const auto job = history.names.find(rows[0].text())) package_of_job[*job] = packages.add(rows[1].text());
    }
  }
  for (JobAttempt& attempt : history.attempts) attempt.wrapper = package_of_job[attempt.name];
}

}  // namespace

bool read_total_stats_attempts(History& history, const std::filesystem::path& folder, std::string_view expid,
                               Warnings& warnings) {
  const std::vector<std::filesystem::path> files = total_stats_files(folder / "tmp");
  if (files.empty()) return false;
  JobNameReader names(history.configuration);
  std::vector<std::string> empty_files;
  for (const std::filesystem::path& file : files) {
    std::string name = file.filename().string();
    name.resize(name.size() - total_stats_suffix.size());
    const std::string text = read_text(file);
    refuse_long_lines(text, file.string());
    const std::size_t attempts_before = history.attempts.size();
    Place place{file.string()};
    for (std::string_view rest = text; !rest.empty();) {
      ++place.line;
      std::vector<std::string_view> words = words_of_stats_line(take_line(rest));
      if (!words.empty()) read_stats_line(add_named_attempt(history, names, name), std::move(words), place);
    }
    if (history.attempts.size() > attempts_before) {
      history.attempts.back().is_last = true;
    } else {
      empty_files.push_back(place.file);
    }
  }
  if (!empty_files.empty()) {
    warnings.add(Place{empty_files.front()},
                 fmt("is empty, so its job is left out ({} in all)", count_of(empty_files.size(), "such file")));
  }
  read_packages(history, folder / "pkl" / fmt("job_packages_{}.db", expid));
  return true;
}

}  // namespace rackcast
