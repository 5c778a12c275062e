#include "traces/import/sacct_rows.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/number_text.hpp"
#include "base/text.hpp"
#include "io/text/csv_records.hpp"
#include "io/text/text_file.hpp"
#include "io/text/typed_time.hpp"

namespace rackcast {
namespace {

bool names_jobs(std::span<const std::string_view> fields) {
  return std::ranges::any_of(fields, [](std::string_view field) { return is_any_word(field, {"JobID", "JobIDRaw"}); });
}

// A job's row has an id and times, which begin with digits. No heading does, and a title has few bars if any.
bool is_row_of_a_job(std::span<const std::string_view> fields) {
  const auto begins_with_digit = [](std::string_view field) { return field.find_first_of("0123456789") == 0; };
  return fields.size() >= 4 && std::ranges::count_if(fields, begins_with_digit) >= 2;
}

// Digits, with or without a decimal point.
std::optional<double> sacct_decimal(std::string_view text) {
  if (const auto whole = whole_text_as<std::uint32_t>(text)) return *whole;
  double number = 0;
  const char* end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, number, std::chars_format::fixed);
  if (error != std::errc{} || stop != end || !std::isfinite(number) || std::signbit(number)) return std::nullopt;
  return number;
}

std::optional<double> sacct_duration_s(std::string_view text) {
  std::optional<double> days = 0;
  const std::size_t dash = text.find('-');
  if (dash != std::string_view::npos) {
    days = sacct_decimal(text.substr(0, dash));
    text.remove_prefix(dash + 1);
  }
  const auto colons = std::ranges::count(text, ':');
  if (!days || !(colons == 2 || (colons == 1 && dash == std::string_view::npos))) return std::nullopt;
  double seconds = 0;
  for (std::ptrdiff_t index = 0; index <= colons; ++index) {
    const std::string_view digits = text.substr(0, text.find(':'));
    text.remove_prefix(std::min(digits.size() + 1, text.size()));
    const std::optional<double> part = sacct_decimal(digits);
    if (!part || (index > 0 && *part >= 60)) return std::nullopt;
    seconds = seconds * 60 + *part;
  }
  return *days * in_seconds(one_day) + seconds;
}

}  // namespace

std::optional<double> parse_slurm_amount(std::string_view text, double base) {
  const std::size_t prefix = text.empty() ? std::string_view::npos : std::string_view("KMGTP").find(text.back());
  if (prefix == std::string_view::npos) return sacct_decimal(text);
  const std::optional<double> number = sacct_decimal(text.substr(0, text.size() - 1));
  if (!number) return std::nullopt;
  const double amount = *number * std::pow(base, static_cast<double>(prefix + 1));
  return std::isfinite(amount) ? std::optional(amount) : std::nullopt;
}

SacctRows::SacctRows(std::string_view text, std::string file, std::string command)
    : rest_(text), file_(std::move(file)), command_(std::move(command)), is_all_utf8_(is_utf8(text)) {
  refuse_long_lines(text, file_);
  if (!split_next_line()) throw InputError(Place{file_}, fmt("is empty; make it with: {}", command_));
  headings_ = fields_;
  header_line_ = line_;
  // A prompt, the command or a warning may have been saved along with the output.
  for (std::size_t above = 0; !names_jobs(fields_); ++above) {
    if (is_row_of_a_job(fields_)) {
      if (fields_.size() == headings_.size() && !is_row_of_a_job(headings_)) return;  // The header lacks JobID.
      throw InputError(place(), fmt("the header line is missing above this row, as after sacct --noheader, so the "
                                    "columns are unknown; make the file with: {}",
                                    command_));
    }
    if (above == most_lines_above_header || !split_next_line()) return;
    // A header without JobID is still the line that a refusal should speak of.
    if (fields_.size() > headings_.size() || names_jobs(fields_)) {
      headings_ = fields_;
      header_line_ = line_;
    }
  }
}

bool SacctRows::split_next_line() {
  while (!rest_.empty()) {
    std::string_view line = trim(take_line(rest_));
    ++line_;
    if (line.find_first_not_of('|') == std::string_view::npos) continue;
    fields_.clear();
    for (std::size_t bar = line.find('|'); bar != std::string_view::npos; bar = line.find('|')) {
      fields_.push_back(trim(line.substr(0, bar)));
      line.remove_prefix(bar + 1);
    }
    fields_.push_back(trim(line));
    return true;
  }
  return false;
}

SacctRows::Column SacctRows::column(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    for (std::size_t index = 0; index < headings_.size(); ++index) {
      if (equal_ignoring_case(headings_[index], name)) return index;
    }
  }
  return std::nullopt;
}

SacctRows::Column SacctRows::required_column(std::initializer_list<std::string_view> names) const {
  if (const Column found = column(names)) return found;
  const bool has_other_form = headings_.size() == 1 || headings_.front().starts_with('"');
  const std::string form =
      has_other_form
          ? fmt("; it starts with {}, but fields must stand between bars, without quotes", in_quotes(headings_.front()))
          : "";
  throw InputError(Place{file_, header_line_},
                   fmt("the header lacks the column {}{}; make the file with: {}",
                       join(std::span(names.begin(), names.end()), " or "), form, command_));
}

// A bar in `Constraints` means "or". It can be told from the end of a field only if no other column follows.
void SacctRows::join_bars_in_constraints() {
  // Under --parsable each line ends in a bar, which gives one more field that is always empty.
  const std::size_t empty_ends = headings_.back().empty() ? 1 : 0;
  const std::size_t last = headings_.size() - 1 - empty_ends;
  if (column({"Constraints"}) != last || (empty_ends == 1 && !fields_.back().empty())) return;
  const std::string_view end = fields_[fields_.size() - 1 - empty_ends];
  if (fields_[last].empty() || end.empty()) return;
  fields_[last] = {std::to_address(fields_[last].begin()), std::to_address(end.end())};
  fields_.resize(last + 1);
  fields_.resize(headings_.size());
}

bool SacctRows::next() {
  while (split_next_line()) {
    if (fields_.size() > headings_.size()) join_bars_in_constraints();
    if (fields_.size() != headings_.size()) {
      throw InputError(place(), fmt("the row has {} and the header has {}; free text may hold a bar or a line end, so "
                                    "make the file with: {}",
                                    count_of(fields_.size(), "field"), headings_.size(), command_));
    }
    if (fields_ != headings_) return true;
  }
  return false;
}

std::string_view SacctRows::text(Column column) const {
  if (!column) return {};
  if (!is_all_utf8_ && !is_utf8(fields_[*column])) refuse(column, fmt("it is not UTF-8, so {}", save_as_utf8));
  return fields_[*column];
}

std::optional<Millis> SacctRows::time(Column column) const {
  const std::string_view field = text(column);
  if (const auto date = parse_typed_time(field)) return date;
  if (is_any_word(field, {"", "Unknown", "None"})) return std::nullopt;
  const std::optional<double> seconds = sacct_decimal(field);
  if (!seconds || std::round(*seconds * 1000) > in_ms(last_time)) {
    refuse(column, "it must be a time such as 2025-03-12T17:35:17, or seconds since 1970; unset SLURM_TIME_FORMAT");
  }
  return Millis{std::llround(*seconds * 1000)};
}

std::optional<Millis> SacctRows::duration(Column column) const {
  const std::string_view field = text(column);
  if (is_any_word(field, {"", "UNLIMITED", "Partition_Limit", "INVALID"})) return std::nullopt;
  const std::optional<double> seconds = sacct_duration_s(field);
  if (!seconds) refuse(column, "it must be a duration such as 1-12:30:00, 12:30:00 or 30:00.250");
  // The CPU time of a large job adds up to thousands of years.
  if (*seconds * 1000 >= in_ms(never)) refuse(column, "it is too large");
  return Millis{std::llround(*seconds * 1000)};
}

std::optional<std::int64_t> SacctRows::count(Column column) const {
  const std::string_view field = text(column);
  if (field.empty()) return std::nullopt;
  const std::optional<double> amount = parse_slurm_amount(field, 1024);
  const bool has_prefix = field.back() > '9';
  if (!amount || *amount > INT32_MAX || (!has_prefix && *amount != std::floor(*amount))) {
    refuse(column, fmt("it must be a whole number from 0 to {}", INT32_MAX));
  }
  return std::llround(*amount);
}

std::optional<double> SacctRows::energy_j(Column column) const {
  const std::string_view field = text(column);
  if (field.empty()) return std::nullopt;
  const std::optional<double> joules = parse_slurm_amount(field, 1000);
  if (!joules) refuse(column, "it must be joules, such as 40590 or 40.59K");
  return *joules < slurm_no_energy_j ? joules : std::nullopt;
}

std::optional<double> SacctRows::resource(Column column, std::string_view name) const {
  if (is_any_word(text(column), {"None", "N/A"})) return std::nullopt;
  std::optional<double> found;
  for (std::string_view rest = text(column); !rest.empty();) {
    const std::string_view entry = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(entry.size() + 1, rest.size()));
    const std::size_t equals = entry.find('=');
    // sacct ends a field that it has cut short with a plus.
    if (equals == std::string_view::npos && rest.empty() && entry.ends_with('+')) break;
    if (equals == std::string_view::npos) refuse(column, "it must be a list such as cpu=64,mem=62.50G,node=8");
    if (found || !equal_ignoring_case(trim(entry.substr(0, equals)), name)) continue;
    const std::string_view written = entry.substr(equals + 1);
    const std::optional<double> amount = parse_slurm_amount(written, 1024);
    if (!amount) refuse(column, fmt("its {} must be a number, with or without K, M, G or T", name));
    // Slurm counts memory in MiB unless it gives a prefix.
    found = name == "mem" && written.back() <= '9' ? *amount * 0x1p20 : *amount;
  }
  return found;
}

void SacctRows::refuse(Column column, std::string_view cause) const {
  const std::string_view field = column ? fields_[*column] : std::string_view{};
  throw InputError(place(), fmt("{} is {}; {}", column ? headings_[*column] : "a column that is absent",
                                field.empty() ? "empty" : in_quotes(field), cause));
}

}  // namespace rackcast
