#include "io/text/table_header.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "io/text/csv_records.hpp"
#include "io/text/text_file.hpp"

namespace rackcast {
namespace {

// A heading in lower case, with one `_` for each run of blanks.
std::string heading_key(std::string_view heading) {
  std::string key;
  for (const char letter : to_lower(heading)) {
    if (letter != ' ' && letter != '_') {
      key += letter;
    } else if (!key.ends_with('_')) {
      key += '_';
    }
  }
  return key;
}

// The known column that each `heading_key` names.
using KnownHeadings = std::map<std::string, std::size_t>;

KnownHeadings known_headings_of(std::span<const TableColumn> columns) {
  KnownHeadings known;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    known.emplace(heading_key(columns[column].name), column);
    for (const std::string_view name : columns[column].other_names) known.emplace(heading_key(name), column);
  }
  return known;
}

TableHeader read_as_header(std::string line, char separator, const KnownHeadings& known, std::size_t columns) {
  TableHeader header{.separator = separator, .fields = std::vector<std::optional<std::size_t>>(columns)};
  CsvRecords records(line, separator);
  if (records.next()) header.headings.assign(records.fields().begin(), records.fields().end());
  header.width = header.headings.size();
  while (!header.headings.empty() && header.headings.back().empty()) header.headings.pop_back();
  for (std::size_t field = 0; field < header.headings.size(); ++field) {
    const auto found = known.find(heading_key(header.headings[field]));
    if (found != known.end() && !header.fields[found->second]) header.fields[found->second] = field;
  }
  return header;
}

std::vector<std::string_view> absent_columns(const TableHeader& header, std::span<const TableColumn> columns,
                                             bool only_required) {
  std::vector<std::string_view> names;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (!header.fields[column] && (columns[column].is_required || !only_required)) {
      names.push_back(columns[column].name);
    }
  }
  return names;
}

bool is_empty_row(std::string_view line) { return line.find_first_not_of(",; \t") == std::string_view::npos; }

bool has_unsearched_lines(std::string_view text) {
  std::size_t lines = 0;
  while (!text.empty() && lines <= most_lines_above_header + 1) lines += is_empty_row(take_line(text)) ? 0 : 1;
  return lines > most_lines_above_header + 1;
}

// The first line that has every required column, or else the one with the most known columns.
TableHeader likeliest_header(std::string_view text, std::span<const TableColumn> columns, const KnownHeadings& known) {
  constexpr std::size_t longest_header = std::size_t{1} << 20U;
  std::string_view separators = ",;\t|";
  TableHeader best;
  std::size_t best_known = 0;
  std::string_view rest = text;
  for (std::size_t number = 1, tried = 0; !rest.empty() && tried <= most_lines_above_header; ++number) {
    std::string_view line = take_line(rest).substr(0, longest_header);
    if (is_empty_row(line)) continue;
    if (++tried == 1 && line.size() >= 5 && equal_ignoring_case(line.substr(0, 4), "sep=")) {
      separators = line.substr(4, 1);
      continue;
    }
    // NumPy writes its header as a comment.
    if (line.starts_with("# ")) line.remove_prefix(2);
    for (const char separator : separators) {
      TableHeader header = read_as_header(std::string(line), separator, known, columns.size());
      const std::size_t found = columns.size() - absent_columns(header, columns, false).size();
      if (best.line == 0 || found > best_known || (best_known == 0 && header.headings.size() > best.headings.size())) {
        best = std::move(header);
        best.line = number;
        best.end = text.size() - rest.size();
        best_known = found;
      }
    }
    if (best_known > 0 && absent_columns(best, columns, true).empty()) {
      // A comment that lists the columns gives way to the true header below it.
      std::string_view below = rest;
      const TableHeader next = read_as_header(std::string(take_line(below)), best.separator, known, columns.size());
      if (next.fields != best.fields) break;
      best_known = 0;
    }
  }
  return best;
}

std::optional<std::string_view> within_two_edits(std::string_view heading, std::span<const std::string_view> names) {
  const std::string key = heading_key(heading);
  for (const std::string_view name : names) {
    if (key.size() <= name.size() + 2 && edit_distance(key, heading_key(name)) <= 2) return name;
  }
  return std::nullopt;
}

// The heading differs from a name only in what stands between its words or, if the name is long, in one letter. That
// is too close for a column of the user's own, and to ignore it would leave a default in place of the user's values.
std::optional<std::string_view> surely_meant(std::string_view heading, std::span<const std::string_view> names) {
  const auto letters_of = [](std::string_view text) {
    std::string letters = to_lower(text);
    std::erase_if(letters, [](char letter) { return letter == '_' || letter == ' ' || letter == '-'; });
    return letters;
  };
  constexpr std::size_t long_name = 7;
  for (const std::string_view name : names) {
    if (heading.size() > 2 * name.size()) continue;
    if (edit_distance(letters_of(heading), letters_of(name)) <= (name.size() >= long_name ? 1U : 0U)) return name;
  }
  return std::nullopt;
}

void refuse_missing_columns(const TableHeader& header, std::span<const TableColumn> columns, std::string_view text,
                            const Place& place) {
  const std::vector<std::string_view> missing = absent_columns(header, columns, true);
  if (missing.empty()) return;
  constexpr std::size_t most_shown = 12;
  std::vector<std::string> shown;
  std::string hint;
  for (const std::string& heading : header.headings) {
    if (shown.size() < most_shown) shown.push_back(in_quotes(heading));
    const auto nearest = nearest_spelling(heading, missing);
    if (nearest && hint.empty()) hint = fmt("; did you mean {} for {}?", *nearest, in_quotes(heading));
  }
  if (!std::ranges::all_of(header.headings, is_utf8)) hint = fmt("; the line is not UTF-8, so {}", save_as_utf8);
  const bool knows_none = absent_columns(header, columns, false).size() == columns.size();
  if (hint.empty() && knows_none && has_unsearched_lines(text)) {
    hint = fmt("; at most {} lines of text may stand above a header", most_lines_above_header);
  }
  throw InputError(
      place, fmt("the header lacks the column{} {}; it has {}{}{}", missing.size() == 1 ? "" : "s", join(missing, ", "),
                 join(shown, ", "), header.headings.size() > most_shown ? " and more" : "", hint));
}

}  // namespace

bool is_index_heading(std::string_view heading) { return heading.empty() || heading.starts_with("Unnamed: "); }

TableHeader find_table_header(std::string_view text, const std::string& file, std::span<const TableColumn> columns,
                              UnknownColumns unknown, Warnings& warnings) {
  if (text.starts_with("PK\x03\x04") || text.substr(0, 4096).contains('\0')) {
    throw InputError(Place{file}, "is not a text table; save a spreadsheet as CSV, and unpack a compressed file");
  }
  const KnownHeadings known = known_headings_of(columns);
  TableHeader header = likeliest_header(text, columns, known);
  if (header.line == 0) throw InputError(Place{file}, "is empty; a table starts with a line that names its columns");
  const Place place{file, header.line};
  refuse_missing_columns(header, columns, text, place);
  const std::vector<std::string_view> absent = absent_columns(header, columns, false);
  for (std::size_t field = 0; field < header.headings.size(); ++field) {
    const std::string& heading = header.headings[field];
    if (const auto found = known.find(heading_key(heading)); found != known.end()) {
      const std::size_t column = found->second;
      if (header.fields[column] == field) continue;
      throw InputError(place, fmt("the columns {} and {} are both {}; remove one", *header.fields[column] + 1,
                                  field + 1, columns[column].name));
    }
    if (unknown == UnknownColumns::ignore || is_index_heading(heading)) continue;
    const auto meant =
        unknown == UnknownColumns::refuse_misspelt ? within_two_edits(heading, absent) : surely_meant(heading, absent);
    if (meant) throw InputError(place, fmt("the column {} is unknown; did you mean {}?", in_quotes(heading), *meant));
    warnings.add(place,
                 fmt("the column {} is unknown and is ignored{}", in_quotes(heading), did_you_mean(heading, absent)));
  }
  return header;
}

}  // namespace rackcast
