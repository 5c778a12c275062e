#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/reporter.hpp"

namespace rackcast {

inline constexpr std::size_t largest_yaml_bytes = std::size_t{4} << 20U;
inline constexpr std::size_t deepest_yaml_nesting = 100;
// The memory that one document may take, with its aliases written out.
inline constexpr std::size_t largest_yaml_tree_bytes = std::size_t{128} << 20U;

// A YAML value that knows where it was written. Every scalar is text. Keys are in upper case, since
// Autosubmit, whose files these are, ignores their case.
class YamlNode {
 public:
  enum class Kind : std::uint8_t { unset, text, list, map };
  struct Origin {
    std::shared_ptr<const std::string> file;
    std::uint32_t line = 0;
    std::uint32_t column = 0;
    bool is_unquoted = false;  // A YAML scalar without quotes or a tag, which other readers may take for a number.
    bool is_cut = false;       // A comma in braces ended the value, as in `{PUE: 1,2}`, and the rest became a key.

    [[nodiscard]] Place place() const { return {file ? *file : "", line, column}; }
  };

  YamlNode() = default;
  YamlNode(Kind kind, Origin origin) : kind_(kind), origin_(std::move(origin)) {}
  // An empty text counts as a value that is not set.
  YamlNode(std::string text, Origin origin)
      : kind_(text.empty() ? Kind::unset : Kind::text), origin_(std::move(origin)), text_(std::move(text)) {}

  [[nodiscard]] bool is(Kind kind) const { return kind_ == kind; }
  [[nodiscard]] const Origin& origin() const { return origin_; }
  [[nodiscard]] Place place() const { return origin_.place(); }
  [[nodiscard]] const std::string& text() const { return text_; }
  // The value on one line, as in `[a, {B: c}]`.
  [[nodiscard]] std::string written() const;
  // An estimate of the memory that a copy takes.
  [[nodiscard]] std::size_t size_bytes() const;

  // The entries of a list, or the values of a map, in the order in which they were first added.
  [[nodiscard]] std::span<const YamlNode> items() const { return items_; }
  [[nodiscard]] std::span<YamlNode> items() { return items_; }
  [[nodiscard]] std::span<const std::string> keys() const { return keys_; }
  // The value of the key, in any letter case. It is null unless this node is a map with that key.
  [[nodiscard]] const YamlNode* find(std::string_view key) const;
  [[nodiscard]] YamlNode* find(std::string_view key);

  void mark_as_cut() { origin_.is_cut = true; }
  void append(YamlNode item) { items_.push_back(std::move(item)); }
  // The value of the key, which is added without a value if it is absent. This node becomes a map if it is not one.
  YamlNode& entry(std::string_view key);

 private:
  Kind kind_ = Kind::unset;
  Origin origin_;
  std::string text_;
  std::vector<YamlNode> items_;
  std::vector<std::string> keys_;
  std::map<std::string, std::size_t, std::less<>> position_of_;
};

// What becomes of a key that a map gives twice, with different values. YAML readers disagree on which one counts.
enum class RepeatedKeys : std::uint8_t { refuse, keep_last };

// Aliases and `<<` are written out and tags skipped. A repeated key that is not refused gets a warning.
[[nodiscard]] YamlNode parse_yaml(const std::string& text, const std::string& file_name, Warnings& warnings,
                                  const std::stop_token& stop = {}, RepeatedKeys repeated = RepeatedKeys::refuse);

// An INI file as a map of its sections, each a map of its keys. As in Python's ConfigParser, `:` may stand for `=` and
// an indented line continues a value. A comment may end any line.
[[nodiscard]] YamlNode parse_ini(const std::string& text, const std::string& file_name, Warnings& warnings);

// Turns CRLF and CR into LF and Unicode's other spaces into blanks, and drops the marks that have no width. A zero byte
// is refused.
[[nodiscard]] std::string with_plain_spacing(std::string_view text, const std::string& file_name);

}  // namespace rackcast
