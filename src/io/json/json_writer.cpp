#include "io/json/json_writer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "base/utf8.hpp"

namespace rackcast {

void JsonWriter::break_line() {
  if (layout_ == Layout::indented) text_.append("\n").append(2 * depth_, ' ');
}

JsonWriter& JsonWriter::raw(std::string_view json) {
  if (follows_value_) text_ += ',';
  if (!follows_key_ && depth_ > 0) break_line();
  text_ += json;
  follows_key_ = false;
  follows_value_ = true;
  return *this;
}

JsonWriter& JsonWriter::open(char bracket) {
  raw({&bracket, 1});
  ++depth_;
  follows_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  --depth_;
  if (follows_value_) break_line();
  text_ += bracket;
  follows_value_ = true;
  return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  text_ += layout_ == Layout::indented ? ": " : ":";
  follows_key_ = true;
  follows_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::value(double number) {
  if (!std::isfinite(number)) return null();
  std::array<char, 32> digits;
  return raw({digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr});
}

JsonWriter& JsonWriter::value(std::string_view text) {
  const auto is_plain = [](char letter) { return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\'; };
  if (std::ranges::all_of(text, is_plain)) {
    raw("\"");
    text_.append(text) += '"';
    return *this;
  }
  std::string escaped = "\"";
  // A file's name may hold any bytes, but JSON must be UTF-8.
  for (const char letter : as_utf8(text)) {
    if (letter == '"' || letter == '\\') escaped += '\\';
    if (static_cast<unsigned char>(letter) < 0x20U) {
      escaped += fmt("\\u{:04x}", static_cast<int>(letter));
    } else {
      escaped += letter;
    }
  }
  return raw(escaped + '"');
}

}  // namespace rackcast
