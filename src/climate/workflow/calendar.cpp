#include "climate/workflow/calendar.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "climate/workflow/words.hpp"

namespace rackcast {
namespace {

namespace chrono = std::chrono;

constexpr std::size_t longest_experiment_list = 1'000'000;
constexpr std::size_t longest_list_entry = 100;

void add_list_entry(const Setting& setting, std::string entry, std::vector<std::string>& entries) {
  if (entries.size() == longest_experiment_list) {
    setting.refuse(fmt("it may hold at most {} entries", with_thousands(longest_experiment_list)));
  }
  if (entry.size() > longest_list_entry) {
    setting.refuse(fmt("an entry may have at most {} characters", longest_list_entry));
  }
  entries.push_back(std::move(entry));
}

void add_bracketed(const Setting& setting, std::string_view prefix, std::string_view inside,
                   std::vector<std::string>& entries) {
  const std::vector<std::string_view> suffixes = words_of(inside, " \t\n,");
  if (suffixes.empty()) setting.refuse("its brackets are empty");
  for (const std::string_view suffix : suffixes) {
    const std::vector<std::string_view> ends = split(suffix, '-');
    if (ends.size() == 1) {
      add_list_entry(setting, fmt("{}{}", prefix, suffix), entries);
      continue;
    }
    const auto first = digits_as_integer(ends.front());
    const auto last = digits_as_integer(ends.back());
    if (ends.size() > 2 || !first || !last || *first > *last) {
      setting.refuse(fmt("{} is not a rising range such as 08-10", in_quotes(suffix)));
    }
    for (std::int64_t number = *first; number <= *last; ++number) {
      add_list_entry(setting, fmt("{}{:0{}}", prefix, number, ends.front().size()), entries);
    }
  }
}

// `fc[08-10] ctl` is fc08, fc09, fc10 and ctl.
std::vector<std::string> experiment_list(const Setting& setting) {
  std::vector<std::string> entries;
  for (const Setting& item : setting.items()) {
    const std::string text = item.text().value_or("");
    for (std::string_view rest = text; !rest.empty(); rest = trim(rest)) {
      const std::size_t end = std::min(rest.find_first_of(" \t\n[],;"), rest.size());
      const std::string_view word = rest.substr(0, end);
      rest.remove_prefix(end);
      if (!rest.starts_with('[')) {
        add_list_entry(setting, std::string(word), entries);
      } else if (const std::size_t closing = rest.find_first_of("[]", 1);
                 closing < rest.size() && rest[closing] == ']') {
        add_bracketed(setting, word, rest.substr(1, closing - 1), entries);
        rest.remove_prefix(closing + 1);
      }
      if (!rest.empty() && !blank_separators.contains(rest.front())) {
        setting.refuse("it must be words separated by blanks, each of which may end in brackets, as in fc[0-3]");
      }
    }
  }
  return entries;
}

// The day `months` after the date, or the last day of that month if the month is too short.
std::optional<chrono::sys_days> months_after(chrono::year_month_day date, std::int64_t months) {
  constexpr std::int64_t most_months = std::int64_t{22'000} * 12;
  if (months > most_months) return std::nullopt;
  date += chrono::months(months);
  return date.ok() ? chrono::sys_days(date) : chrono::sys_days(date.year() / date.month() / chrono::last);
}

// Without leap years, a month has the days that it has in any common year.
std::int64_t days_without_leap_years(chrono::year_month_day start, std::int64_t months) {
  const chrono::year_month first = chrono::year(2001) / start.month();
  const chrono::year_month last = first + chrono::months(months % 12);
  const auto day_in = [&](chrono::year_month month) {
    return chrono::sys_days(month /
                            std::min({start.day(), (first / chrono::last).day(), (month / chrono::last).day()}));
  };
  return months / 12 * 365 + (day_in(last) - day_in(first)).count();
}

// Autosubmit demands NUMCHUNKS and CHUNKSIZE of every experiment, so one without chunks writes 0.
std::optional<std::int64_t> read_chunk_count(const Configuration& configuration, std::string_view key) {
  const Setting setting = configuration["EXPERIMENT"][key];
  if (setting.written() != "0") return setting.integer(1, 1'000'000'000);
  for (const Setting& section : configuration["JOBS"].entries()) {
    if (equal_ignoring_case(section["RUNNING"].text().value_or(""), "chunk")) {
      setting.refuse(fmt("it must be at least 1, since {} runs per chunk", section.path()));
    }
  }
  return 0;
}

}  // namespace

std::optional<ChunkUnit> chunk_unit_named(std::string_view name) {
  const auto* const found = std::ranges::find(chunk_unit_names, to_lower(name));
  if (found == chunk_unit_names.end()) return std::nullopt;
  return static_cast<ChunkUnit>(found - chunk_unit_names.begin());
}

std::string_view name_of(ChunkUnit unit) { return chunk_unit_names[static_cast<std::size_t>(unit)]; }

std::optional<ChunkUnit> read_chunk_unit(const Setting& setting) {
  return setting.choice(chunk_unit_names).transform([](std::size_t unit) { return static_cast<ChunkUnit>(unit); });
}

std::optional<chrono::sys_seconds> parse_start_date(std::string_view digits) {
  if (digits.size() < 4 || digits.size() > 12 || digits.size() % 2 != 0 || !digits_as_integer(digits)) {
    return std::nullopt;
  }
  const auto pair_at = [&](std::size_t position, unsigned if_absent) {
    return position < digits.size() ? static_cast<unsigned>(*digits_as_integer(digits.substr(position, 2))) : if_absent;
  };
  const chrono::year_month_day date(chrono::year(static_cast<int>(pair_at(0, 0) * 100 + pair_at(2, 0))),
                                    chrono::month(pair_at(4, 1)), chrono::day(pair_at(6, 1)));
  if (!date.ok() || pair_at(8, 0) > 23 || pair_at(10, 0) > 59) return std::nullopt;
  return chrono::sys_days(date) + chrono::hours(pair_at(8, 0)) + chrono::minutes(pair_at(10, 0));
}

std::string format_start_date(chrono::sys_seconds date, std::size_t digits) {
  return fmt("{:%Y%m%d%H%M}", date).substr(0, digits);
}

std::optional<ChunkLength> read_chunk_length(const Configuration& configuration) {
  const std::optional<ChunkUnit> unit = read_chunk_unit(configuration["EXPERIMENT"]["CHUNKSIZEUNIT"]);
  if (!unit) return std::nullopt;
  const std::int64_t size = read_chunk_count(configuration, "CHUNKSIZE").value_or(1);
  if (size == 0) return std::nullopt;
  return ChunkLength{size, *unit};
}

std::vector<chrono::sys_seconds> read_start_dates(const Configuration& configuration) {
  const Setting setting = configuration["EXPERIMENT"]["DATELIST"];
  std::vector<chrono::sys_seconds> dates;
  std::set<chrono::sys_seconds> seen;
  for (const std::string& entry : experiment_list(setting)) {
    const auto date = parse_start_date(entry);
    if (!date) setting.refuse(fmt("{} is not a date of the form YYYY[MM[DD[hh[mm]]]]", in_quotes(entry)));
    if (!seen.insert(*date).second) setting.refuse(fmt("{} is repeated", in_quotes(entry)));
    dates.push_back(*date);
  }
  return dates;
}

std::vector<std::string> read_members(const Configuration& configuration) {
  const Setting setting = configuration["EXPERIMENT"]["MEMBERS"];
  std::vector<std::string> members = experiment_list(setting);
  // Autosubmit's YAML reader takes `MEMBERS: 01` for a number, so its jobs have the member 1.
  if (setting.is_unquoted() && digits_as_integer(setting.written())) {
    return {std::string(without_leading_zeros(setting.written()))};
  }
  std::set<std::string_view> seen;
  for (const std::string& member : members) {
    if (!seen.insert(member).second) setting.refuse(fmt("{} is repeated", in_quotes(member)));
  }
  return members;
}

std::int64_t read_first_chunk(const Configuration& configuration) {
  return configuration["EXPERIMENT"]["CHUNKINI"].integer(1).value_or(1);
}

std::optional<std::int64_t> read_last_chunk(const Configuration& configuration) {
  return read_chunk_count(configuration, "NUMCHUNKS");
}

std::optional<std::int64_t> units_in_chunk(chrono::sys_seconds start_date, ChunkLength length, std::int64_t chunk,
                                           ChunkUnit unit, Calendar calendar) {
  if (unit == length.unit) return length.size;
  if (length.unit == ChunkUnit::day) return length.size * 24;
  const std::int64_t months = length.size * (length.unit == ChunkUnit::year ? 12 : 1);
  if (unit == ChunkUnit::month) return months;
  if (months > INT32_MAX) return std::nullopt;
  const auto start = months_after(chrono::floor<chrono::days>(start_date), (chunk - 1) * months);
  if (!start || !months_after(chrono::floor<chrono::days>(start_date), chunk * months)) return std::nullopt;
  const std::int64_t days = calendar == Calendar::noleap ? days_without_leap_years(*start, months)
                                                         : (*months_after(*start, months) - *start).count();
  return days * (unit == ChunkUnit::hour ? 24 : 1);
}

}  // namespace rackcast
