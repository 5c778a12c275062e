#include <system_error>

#include "base/text.hpp"
#include "climate/history/attempts.hpp"
#include "climate/history/formats.hpp"
#include "climate/workflow/configuration_files.hpp"
#include "climate/workflow/words.hpp"
#include "io/text/csv_records.hpp"
#include "io/text/text_file.hpp"

namespace rackcast {
namespace {

constexpr std::string_view total_stats_suffix = "_TOTAL_STATS";

// Reads the files of one experiment, and gathers what is odd in them for one warning of each kind.
class TotalStatsReader {
 public:
  TotalStatsReader(History& history, const std::stop_token& stop)
      : history_(history), stop_(stop), names_(history.configuration) {}

  void read_file(const std::filesystem::path& file) {
    std::string name = file.filename().string();
    name.resize(name.size() - total_stats_suffix.size());
    const std::string text = read_text(file);
    place_ = {file.string()};
    refuse_long_lines(text, place_.file);
    const std::size_t attempts_before = history_.attempts.size();
    for (std::string_view rest = text; !rest.empty();) {
      throw_if_stopped(stop_);
      ++place_.line;
      std::vector<std::string_view> words = words_of(take_line(rest));
      if (!words.empty()) read_line(add_named_attempt(history_, names_, name), std::move(words));
    }
    if (history_.attempts.size() > attempts_before) {
      history_.attempts.back().is_last = true;
    } else if (++empty_files_ == 1) {
      first_empty_file_ = place_.file;
    }
  }

  void warn(Warnings& warnings) const {
    if (empty_files_ > 0) {
      warnings.add(Place{first_empty_file_},
                   fmt("is empty, so its job is left out ({} in all)", count_of(empty_files_, "such file")));
    }
    if (odd_words_ > 0) {
      warnings.add(fmt("{} is not of the form YYYYMMDDhhmmss, and is taken for an unknown time ({} in all)",
                       first_odd_word_, count_of(odd_words_, "such word")));
    }
  }

 private:
  // Autosubmit writes these words until it knows the value.
  static bool is_stand_in(std::string_view word) {
    return word == "submit" || word == "start" || word == "end" || word == "status";
  }

  std::optional<double> time_s(std::string_view word) {
    if (word.size() != 14 || !digits_as_integer(word)) {
      if (!is_stand_in(word) && ++odd_words_ == 1) first_odd_word_ = place_.describe(in_quotes(word));
      return std::nullopt;
    }
    const std::optional<std::chrono::sys_seconds> minute = parse_start_date(word.substr(0, 12));
    const std::int64_t second = *digits_as_integer(word.substr(12));
    if (!minute || second > 59 || word.starts_with("0000")) {
      throw InputError(place_, fmt("{} is not a time of the form YYYYMMDDhhmmss", in_quotes(word)));
    }
    return static_cast<double>(minute->time_since_epoch().count() + second);
  }

  void read_line(JobAttempt& attempt, std::vector<std::string_view> words) {
    if (to_lower(words.back()).find_first_not_of("abcdefghijklmnopqrstuvwxyz") == std::string::npos) {
      if (!is_stand_in(words.back())) set_known_status(attempt, words.back(), [&] { return place_; });
      words.pop_back();
    }
    if (!words.empty()) attempt.submit_s = time_s(words[0]);
    if (words.size() > 1) attempt.start_s = time_s(words[1]);
    if (words.size() > 2) attempt.finish_s = time_s(words.back());
  }

  History& history_;
  const std::stop_token& stop_;
  JobNameReader names_;
  Place place_;
  std::size_t empty_files_ = 0;
  std::string first_empty_file_;
  std::size_t odd_words_ = 0;
  std::string first_odd_word_;  // The word, after its place.
};

void read_packages(History& history, const SqliteDatabase& database) {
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
                               Warnings& warnings, const std::stop_token& stop) {
  if (std::error_code is_absent; !is_directory(folder / "tmp", is_absent)) return false;
  const auto files = entries_named(folder / "tmp", [](auto name) { return name.ends_with(total_stats_suffix); });
  if (files.empty()) return false;
  TotalStatsReader reader(history, stop);
  for (const std::filesystem::path& file : files) reader.read_file(file);
  reader.warn(warnings);
  // A copy of an experiment may have another name than its jobs.
  const std::string first_job = files.front().filename().string();
  for (const std::string_view id : {expid, std::string_view(first_job).substr(0, first_job.find('_'))}) {
    const std::filesystem::path packages = folder / "pkl" / fmt("job_packages_{}.db", id);
    if (!is_present(packages)) continue;
    read_packages(history, SqliteDatabase(packages, stop));
    break;
  }
  return true;
}

}  // namespace rackcast
