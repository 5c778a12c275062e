#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "io/json/json.hpp"
#include "io/text/text_file.hpp"

namespace rackcast {
namespace {

constexpr std::string_view json_blanks = " \t\r\n";
// A value of two bytes takes 64 in memory, so a limit on the file's size does not bound the memory.
constexpr std::size_t most_json_values = 50'000'000;

// The offset just past the string that opens at `start`.
std::size_t end_of_json_string(std::string_view text, std::size_t start) {
  std::size_t at = start + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text.size());
}

// Turns offsets, asked for in rising order, into lines and columns.
class LineCounter {
 public:
  LineCounter(std::string_view text, const std::string& file)
      : text_(text), origin_{std::make_shared<const std::string>(file), 1, 1} {}

  const Json::Origin& origin_at(std::size_t offset) {
    for (; offset_ < std::min(offset, text_.size()); ++offset_) {
      const char letter = text_[offset_];
      if (letter == '\n' || (letter == '\r' && !text_.substr(offset_).starts_with("\r\n"))) {
        ++origin_.line;
        origin_.column = 1;
      } else if (starts_character(letter)) {
        ++origin_.column;
      }
    }
    return origin_;
  }

  Place place_at(std::size_t offset) { return origin_at(offset).place(); }

 private:
  std::string_view text_;
  Json::Origin origin_;
  std::size_t offset_ = 0;
};

// Overwrites comments and trailing commas with blanks, so that everything else keeps its place.
void blank_out_extras(std::string& text, const std::string& file) {
  std::size_t comma = std::string::npos;  // A comma after a value, with nothing after it yet.
  char previous = '[';
  std::size_t values = 1;
  for (std::size_t at = 0; at < text.size();) {
    const char letter = text[at];
    if (letter == '/' && (text[at + 1] == '/' || text[at + 1] == '*')) {
      const bool is_block = text[at + 1] == '*';
      const std::size_t close = is_block ? text.find("*/", at + 2) : text.find_first_of("\r\n", at);
      if (is_block && close == std::string::npos) {
        throw InputError(LineCounter(text, file).place_at(at), "this comment is never closed with */");
      }
      for (const std::size_t end = is_block ? close + 2 : std::min(close, text.size()); at < end; ++at) {
        if (text[at] != '\n' && text[at] != '\r') text[at] = ' ';
      }
    } else if (json_blanks.contains(letter)) {
      ++at;
    } else {
      // The parser would take this byte for the end of the file.
      if (letter == '\0')
        throw InputError(LineCounter(text, file).place_at(at), "this is not JSON: it holds a NUL byte");
      if ((letter == ']' || letter == '}') && comma != std::string::npos) text[comma] = ' ';
      comma = letter == ',' && !std::string_view("[{,:").contains(previous) ? at : std::string::npos;
      if ((letter == ',' || letter == '[' || letter == '{') && ++values > most_json_values) {
        throw InputError(Place{file}, fmt("has more than {}", count_of(most_json_values, "value")));
      }
      previous = letter;
      at = letter == '"' ? end_of_json_string(text, at) : at + 1;
    }
  }
}

// The run of characters around an offset, up to the nearest blank or punctuation of JSON.
std::string_view json_word_at(std::string_view text, std::size_t offset) {
  constexpr std::string_view ends = " \t\r\n,:[]{}";
  const std::size_t start = offset == 0 ? 0 : text.find_last_of(ends, offset - 1) + 1;
  return text.substr(start, text.find_first_of(ends, start) - start);
}

// The parser's own words, without its codes, and with the likely cause where one is common.
std::string syntax_complaint(std::string_view what, std::string_view word) {
  if (what.contains("number overflow")) return "this number is too large";
  if (what.contains("unexpected end of input")) return "the file ends too early; a bracket may be left open";
  if (what.contains("backslash")) return R"(a backslash in a string must be doubled: write \\, or / in a path)";
  const bool names_line_end = what.contains("U+000A") || what.contains("U+000D");
  if (names_line_end && what.contains("control character")) return "a string is not closed on this line";
  if (what.contains("invalid literal") || what.contains("invalid number")) {
    if (word.starts_with("\u201C") || word.starts_with("\u201D")) return "quotes must be straight ones, not curly";
    return fmt("{} is not JSON; keys and texts need double quotes, and a number has the form -1.5e3", in_quotes(word));
  }
  if (what.contains("unexpected number literal; expected string")) {
    return "a number stands where a key should; write decimals with a point, and no comma between thousands";
  }
  if (const std::size_t dash = what.find(" - "); dash != std::string_view::npos) what.remove_prefix(dash + 3);
  const bool lacks_comma = what.starts_with("unexpected") && (what.ends_with("']'") || what.ends_with("'}'"));
  return fmt("this is not valid JSON: {}{}", what.substr(0, what.find("; last read")),
             lacks_comma ? " or a comma" : "");
}

// Hears the parser's events. Each event is about the next key or value in the text, which gives its place.
class TreeBuilder {
 public:
  TreeBuilder(std::string_view text, const std::string& file) : text_(text), file_(file), lines_(text, file) {}

  bool null() { return add(Json().at(next_origin())); }
  bool boolean(bool value) { return add(Json::of_boolean(value).at(next_origin())); }
  bool number_integer(std::int64_t value) { return add(Json::of_integer(value).at(next_origin())); }
  bool number_unsigned(std::uint64_t value) {
    return value <= INT64_MAX ? number_integer(static_cast<std::int64_t>(value))
                              : number_float(static_cast<double>(value), {});
  }
  bool number_float(double value, const std::string& /*written*/) {
    return add(Json::of_real(value).at(next_origin()));
  }
  bool string(std::string& value) { return add(Json::of_text(std::move(value)).at(next_origin())); }
  static bool binary(nlohmann::json::binary_t& /*value*/) { return false; }

  bool start_array(std::size_t /*size*/) { return open(false); }
  bool start_object(std::size_t /*size*/) { return open(true); }
  bool end_array() { return close(Json::of_list(std::move(open_.back().items))); }
  bool end_object() { return close(Json::of_object(without_repeats(std::move(open_.back().members)))); }
  bool key(std::string& name) {
    next_origin();
    open_.back().members.push_back({std::move(name), Json()});
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*last_read*/, const std::exception& error) {
    const std::size_t offset = std::clamp<std::size_t>(position, 1, text_.size()) - 1;
    throw InputError(LineCounter(text_, file_).place_at(offset),
                     syntax_complaint(error.what(), json_word_at(text_, offset)));
  }

  void warn_of_repeats(Warnings& warnings) const {
    if (repeats_ == 0) return;
    warnings.add(first_repeat_.value.place(),
                 fmt("the key {} is repeated, and its last value counts{}", in_quotes(first_repeat_.key),
                     repeats_ > 1 ? fmt(" ({} in this file)", count_of(repeats_, "repeat")) : ""));
  }

  Json take_root() { return std::move(root_); }

 private:
  struct Open {
    bool is_object;
    Json::Origin origin;
    std::vector<Json> items;
    std::vector<JsonMember> members;
  };

  const Json::Origin& next_origin() {
    const std::size_t start = text_.find_first_not_of(" \t\r\n,:]}", offset_);
    if (text_[start] == '"') {
      offset_ = end_of_json_string(text_, start);
    } else {
      offset_ = text_[start] == '[' || text_[start] == '{' ? start + 1 : text_.find_first_of(" \t\r\n,]}", start);
    }
    return lines_.origin_at(start);
  }

  bool add(Json value) {
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (open_.back().is_object) {
      open_.back().members.back().value = std::move(value);
    } else {
      open_.back().items.push_back(std::move(value));
    }
    return true;
  }

  bool open(bool is_object) {
    open_.push_back({.is_object = is_object, .origin = next_origin()});
    if (open_.size() > deepest_json_nesting) {
      throw InputError(open_.back().origin.place(),
                       fmt("lists and objects nest deeper than {} levels", deepest_json_nesting));
    }
    return true;
  }

  bool close(Json value) {
    Json::Origin origin = std::move(open_.back().origin);
    open_.pop_back();
    return add(std::move(value).at(std::move(origin)));
  }

  std::vector<JsonMember> without_repeats(std::vector<JsonMember> members) {
    keys_.clear();
    for (const JsonMember& member : members) keys_.emplace_back(member.key);
    std::ranges::sort(keys_);
    if (std::ranges::adjacent_find(keys_) == keys_.end()) return members;
    std::vector<JsonMember> kept;
    std::unordered_map<std::string_view, std::size_t> positions;
    for (const JsonMember& member : members) {
      const auto [known, is_new] = positions.try_emplace(member.key, kept.size());
      if (is_new) {
        kept.push_back(member);
      } else {
        kept[known->second].value = member.value;
        if (repeats_++ == 0) first_repeat_ = member;
      }
    }
    return kept;
  }

  std::string_view text_;
  std::string file_;
  std::size_t offset_ = 0;
  LineCounter lines_;
  std::vector<Open> open_;
  std::vector<std::string_view> keys_;
  std::size_t repeats_ = 0;
  JsonMember first_repeat_;
  Json root_;
};

}  // namespace

Json parse_json(std::string text, const std::string& file, Warnings& warnings) {
  require_utf8(text, file);
  // The parser would skip a byte order mark unseen.
  if (text.starts_with("\xEF\xBB\xBF")) text.replace(0, 3, " ");
  blank_out_extras(text, file);
  if (trim(text).empty()) throw InputError(Place{file}, "the file is empty");
  TreeBuilder builder(text, file);
  nlohmann::json::sax_parse(text, &builder);
  builder.warn_of_repeats(warnings);
  return builder.take_root();
}

Json read_json(const std::filesystem::path& file, Warnings& warnings) {
  return parse_json(without_byte_order_mark(read_bytes(file), file.string()), file.string(), warnings);
}

}  // namespace rackcast
