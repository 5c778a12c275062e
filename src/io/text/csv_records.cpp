#include "io/text/csv_records.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rackcast {
namespace {

// Spreadsheets pad with no-break spaces too.
std::string_view without_padding(std::string_view field) {
  constexpr std::string_view no_break = "\u00A0";
  while (!field.empty()) {
    if (field.front() == ' ' || field.front() == '\t') {
      field.remove_prefix(1);
    } else if (field.back() == ' ' || field.back() == '\t') {
      field.remove_suffix(1);
    } else if (field.starts_with(no_break)) {
      field.remove_prefix(no_break.size());
    } else if (field.ends_with(no_break)) {
      field.remove_suffix(no_break.size());
    } else {
      break;
    }
  }
  return field;
}

}  // namespace

bool CsvRecords::at_end_of_field() const {
  if (position_ == text_.size()) return true;
  const char letter = text_[position_];
  return letter == separator_ || letter == '\n' || letter == '\r';
}

void CsvRecords::skip_blanks() {
  while (!at_end_of_field() && (text_[position_] == ' ' || text_[position_] == '\t')) ++position_;
}

std::string_view CsvRecords::bare_field() {
  const std::size_t begin = position_;
  while (!at_end_of_field()) ++position_;
  return {text_.data() + begin, position_ - begin};
}

std::string_view CsvRecords::quoted_field() {
  const std::size_t begin = ++position_;
  std::size_t end = begin;
  for (;; ++end) {
    if (position_ == text_.size()) {
      fault_ = "its opening quote is never closed";
      break;
    }
    const char letter = text_[position_++];
    const char following = position_ < text_.size() ? text_[position_] : '\0';
    if (letter == '"' && following != '"') break;
    if (letter == '"') ++position_;
    if (letter == '\n' || (letter == '\r' && following != '\n')) ++next_line_;
    text_[end] = letter;
  }
  skip_blanks();
  if (!at_end_of_field()) fault_ = "text follows its closing quote; write a quote inside quotes twice";
  return {text_.data() + begin, end - begin};
}

bool CsvRecords::next() {
  if (position_ == text_.size()) return false;
  fields_.clear();
  fault_ = {};
  line_ = next_line_;
  for (;;) {
    skip_blanks();
    const bool is_quoted = position_ < text_.size() && text_[position_] == '"';
    fields_.push_back(without_padding(is_quoted ? quoted_field() : bare_field()));
    if (position_ == text_.size() || !fault_.empty()) return true;
    const char mark = text_[position_++];
    if (mark == separator_) continue;
    if (mark == '\r' && position_ < text_.size() && text_[position_] == '\n') ++position_;
    ++next_line_;
    return true;
  }
}

std::string_view take_line(std::string_view& text) {
  // The library searches fast for one character. The steps keep it from crossing a whole text that has only CRs.
  constexpr std::size_t step = 512;
  std::size_t length = 0;
  for (std::size_t found = step; found == step; length += found) {
    std::string_view part = text.substr(length, step);
    part = part.substr(0, part.find('\n'));
    found = std::min(part.find('\r'), part.size());
  }
  const std::string_view line = text.substr(0, length);
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  return line;
}

bool is_any_word(std::string_view field, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return equal_ignoring_case(field, word); });
}

void refuse_long_lines(std::string_view text, const std::string& file) {
  for (std::size_t start = 0; text.size() - start > longest_line_bytes;) {
    const std::size_t last_end = text.substr(start, longest_line_bytes + 1).find_last_of("\r\n");
    if (last_end == std::string_view::npos) {
      Place place{file, 1};
      for (std::string_view before = text.substr(0, start); !before.empty(); ++place.line) take_line(before);
      throw InputError(place, fmt("the line is longer than {} MiB", longest_line_bytes >> 20U));
    }
    start += last_end + 1;
  }
}

}  // namespace rackcast
