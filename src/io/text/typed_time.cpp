#include "io/text/typed_time.hpp"

#include <array>
#include <chrono>

#include "base/text.hpp"

namespace rackcast {
namespace {

constexpr Millis typed_minute{60'000};

// Takes the parts of a date from the front of a text.
class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  [[nodiscard]] std::size_t digits_ahead() const {
    std::size_t count = 0;
    while (count < rest_.size() && rest_[count] >= '0' && rest_[count] <= '9') ++count;
    return count;
  }

  // The next `count` digits, which must be there.
  int digits(std::size_t count) {
    int number = 0;
    for (const char digit : rest_.substr(0, count)) number = number * 10 + (digit - '0');
    rest_.remove_prefix(count);
    return number;
  }

  // The value of a run of `least` to `most` digits, or -1 if there is no such run.
  int number(std::size_t least, std::size_t most) {
    const std::size_t count = digits_ahead();
    return count >= least && count <= most ? digits(count) : -1;
  }

  // Gives the character that was taken, or 0 if none was.
  char one_of(std::string_view choices) {
    if (rest_.empty() || !choices.contains(rest_.front())) return 0;
    const char taken = rest_.front();
    rest_.remove_prefix(1);
    return taken;
  }

  void skip(std::string_view choices) {
    while (one_of(choices) != 0) {
    }
  }

  bool word(std::string_view expected) {
    if (at_end() || !equal_ignoring_case(rest_.substr(0, expected.size()), expected)) return false;
    rest_.remove_prefix(expected.size());
    return true;
  }

  // The month from 1 to 12, or -1 if there is none.
  int month_name() {
    constexpr std::array<std::string_view, 12> names{"january",   "february", "march",    "april",
                                                     "may",       "june",     "july",     "august",
                                                     "september", "october",  "november", "december"};
    for (std::size_t index = 0; index < names.size(); ++index) {
      const bool is_september = index == 8;
      if (word(names[index]) || (is_september && word("sept")) || word(names[index].substr(0, 3))) {
        return static_cast<int>(index) + 1;
      }
    }
    return -1;
  }

 private:
  std::string_view rest_;
};

std::optional<Millis> scan_day(TimeScanner& scanner, DateOrder order) {
  constexpr std::string_view marks = "-/.";
  constexpr std::string_view gaps = "-/., ";
  if (scanner.digits_ahead() == 4) {
    const int year = scanner.digits(4);
    const char mark = scanner.one_of(marks);
    const int month = scanner.digits_ahead() > 0 ? scanner.number(1, 2) : scanner.month_name();
    if (mark == 0 || scanner.one_of(marks) != mark) return std::nullopt;
    return start_of_day(year, month, scanner.number(1, 2));
  }
  if (scanner.digits_ahead() == 0) {
    const int month = scanner.month_name();
    scanner.skip(gaps);
    const int day = scanner.number(1, 2);
    scanner.skip(gaps);
    return start_of_day(scanner.number(4, 4), month, day);
  }
  const int first = scanner.number(1, 2);
  const char mark = scanner.one_of(marks);
  if (mark == 0 || scanner.digits_ahead() == 0) {
    scanner.skip(" ");
    const int month = scanner.month_name();
    scanner.skip(gaps);
    return start_of_day(scanner.number(4, 4), month, first);
  }
  const int second = scanner.number(1, 2);
  if (order == DateOrder::unstated || scanner.one_of(marks) != mark) return std::nullopt;
  const int year = scanner.number(4, 4);
  return order == DateOrder::day_first ? start_of_day(year, second, first) : start_of_day(year, first, second);
}

// The digits after a decimal mark. Parts of a millisecond are dropped, as they are from every time of a trace.
Millis scan_fraction(TimeScanner& scanner) {
  int ms = 0;
  for (int weight = 100; scanner.digits_ahead() > 0; weight /= 10) ms += weight * scanner.digits(1);
  return Millis{ms};
}

std::optional<Millis> scan_time_of_day(TimeScanner& scanner) {
  int hour = scanner.number(1, 2);
  if (scanner.one_of(":") == 0) return std::nullopt;
  const int minute = scanner.number(2, 2);
  int second = 0;
  Millis fraction{0};
  if (scanner.one_of(":") != 0) {
    second = scanner.number(2, 2);
    if (scanner.one_of(".,") != 0) {
      if (scanner.digits_ahead() == 0) return std::nullopt;
      fraction = scan_fraction(scanner);
    }
  }
  scanner.skip(" ");
  if (const bool is_afternoon = scanner.word("pm"); is_afternoon || scanner.word("am")) {
    if (hour < 1 || hour > 12) return std::nullopt;
    hour = hour % 12 + (is_afternoon ? 12 : 0);
  }
  if (hour < 0 || minute < 0 || minute > 59 || second < 0 || second > 59) return std::nullopt;
  const Millis time = hour * one_hour + minute * typed_minute + second * one_second + fraction;
  // 24:00 is the end of the day.
  return time <= one_day ? std::optional(time) : std::nullopt;
}

// How far the zone is ahead of UTC.
std::optional<Millis> scan_zone(TimeScanner& scanner) {
  scanner.skip(" ");
  if (scanner.word("z")) return Millis{0};
  if (!scanner.word("utc")) scanner.word("gmt");
  const char sign = scanner.one_of("+-");
  if (sign == 0) return Millis{0};
  const bool is_joined = scanner.digits_ahead() == 4;
  const int hours = is_joined ? scanner.digits(2) : scanner.number(1, 2);
  const int minutes = is_joined || scanner.one_of(":") != 0 ? scanner.number(2, 2) : 0;
  if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59) return std::nullopt;
  return (sign == '-' ? -1 : 1) * (hours * one_hour + minutes * typed_minute);
}

}  // namespace

std::optional<Millis> start_of_day(int year, int month, int day) {
  if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 || day > 31) return std::nullopt;
  const std::chrono::year_month_day date = std::chrono::year{year} / month / day;
  if (!date.ok()) return std::nullopt;
  return Millis{std::chrono::sys_days{date}.time_since_epoch()};
}

std::optional<Millis> parse_typed_time(std::string_view text, DateOrder order) {
  TimeScanner scanner(text);
  const std::optional<Millis> day = scan_day(scanner, order);
  if (!day || scanner.at_end()) return day;
  // A zone may follow the day directly, as in "2025-03-12Z".
  const bool has_time_of_day = scanner.one_of("Tt ,") != 0;
  scanner.skip(" ");
  const std::optional<Millis> time = has_time_of_day ? scan_time_of_day(scanner) : Millis{0};
  const std::optional<Millis> zone = scan_zone(scanner);
  if (!time || !zone || !scanner.at_end()) return std::nullopt;
  // A zone or 24:00 can lead out of the calendar.
  const Millis instant = *day + *time - *zone;
  return instant >= first_time && instant <= last_time ? std::optional(instant) : std::nullopt;
}

std::optional<Millis> parse_unambiguous_time(std::string_view text) {
  const std::optional<Millis> day_first = parse_typed_time(trim(text), DateOrder::day_first);
  const std::optional<Millis> month_first = parse_typed_time(trim(text), DateOrder::month_first);
  if (day_first && month_first && day_first != month_first) return std::nullopt;
  return day_first ? day_first : month_first;
}

}  // namespace rackcast
