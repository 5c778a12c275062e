#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace rackcast {

// Writes JSON text value by value. A number that is not finite becomes null.
class JsonWriter {
 public:
  enum class Layout { indented, compact };
  // What it writes is appended to `text`.
  explicit JsonWriter(Layout layout = Layout::indented, std::string text = {})
      : layout_(layout), text_(std::move(text)) {}

  JsonWriter& begin_object() { return open('{'); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_list() { return open('['); }
  JsonWriter& end_list() { return close(']'); }
  JsonWriter& key(std::string_view name);

  JsonWriter& null() { return raw("null"); }
  JsonWriter& value(std::string_view text);
  JsonWriter& value(double number);
  template <std::integral Integer>
  JsonWriter& value(Integer number) {
    if constexpr (std::same_as<Integer, bool>) {
      return raw(number ? "true" : "false");
    } else {
      return raw(std::to_string(number));
    }
  }
  template <class Value>
  JsonWriter& value(const std::optional<Value>& maybe) {
    return maybe ? value(*maybe) : null();
  }
  template <class Values>
  JsonWriter& list(const Values& values) {
    begin_list();
    for (const auto& item : values) value(item);
    return end_list();
  }
  // Writes a value that is JSON text already.
  JsonWriter& raw(std::string_view json);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::string take_text() { return std::exchange(text_, {}); }
  // This serves a caller who has passed the text on, and goes on writing the same document.
  void forget_text() { text_.clear(); }

 private:
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);
  void break_line();

  Layout layout_;
  std::string text_;
  std::size_t depth_ = 0;
  bool follows_key_ = false;
  bool follows_value_ = false;
};

}  // namespace rackcast
