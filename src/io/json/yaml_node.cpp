#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "io/json/yaml.hpp"

namespace rackcast {
namespace {

std::string yaml_scalar_text(const std::string& text) {
  const bool needs_quotes = text.find_first_of("[]{},#'\"") != std::string::npos || text.contains(": ");
  return needs_quotes ? fmt("'{}'", join(split(text, '\''), "''")) : text;
}

void write_yaml_flow(const YamlNode& node, std::string& line) {
  if (node.is(YamlNode::Kind::unset)) {
    line += "null";
  } else if (node.is(YamlNode::Kind::text)) {
    line += yaml_scalar_text(node.text());
  } else {
    const bool is_map = node.is(YamlNode::Kind::map);
    line += is_map ? '{' : '[';
    for (std::size_t index = 0; index < node.items().size(); ++index) {
      if (index > 0) line += ", ";
      if (is_map) line += yaml_scalar_text(node.keys()[index]) + ": ";
      write_yaml_flow(node.items()[index], line);
    }
    line += is_map ? '}' : ']';
  }
}

// What pasting from a page brings along, and the byte order mark of a file that was appended to another.
void mend_last_character(std::string& text) {
  constexpr auto blanks =
      std::to_array<std::string_view>({"\u00A0", "\u2002", "\u2003", "\u2007", "\u2009", "\u200A", "\u202F", "\u3000"});
  constexpr auto unseen = std::to_array<std::string_view>({"\uFEFF", "\u200B", "\u2060"});
  const auto ends_text = [&](std::string_view character) { return text.ends_with(character); };
  if (const auto* const blank = std::ranges::find_if(blanks, ends_text); blank != blanks.end()) {
    text.replace(text.size() - blank->size(), blank->size(), " ");
  } else if (const auto* const mark = std::ranges::find_if(unseen, ends_text); mark != unseen.end()) {
    text.resize(text.size() - mark->size());
  }
}

}  // namespace

std::string YamlNode::written() const {
  if (is(Kind::unset) || is(Kind::text)) return text_;
  std::string line;
  write_yaml_flow(*this, line);
  return line;
}

std::size_t YamlNode::size_bytes() const {
  constexpr std::size_t bytes_per_key = 100;
  std::size_t bytes = sizeof(YamlNode) + text_.size();
  for (const std::string& key : keys_) bytes += bytes_per_key + 2 * key.size();
  for (const YamlNode& item : items_) bytes += item.size_bytes();
  return bytes;
}

const YamlNode* YamlNode::find(std::string_view key) const {
  const auto found = position_of_.find(to_upper(key));
  return found == position_of_.end() ? nullptr : &items_[found->second];
}

YamlNode* YamlNode::find(std::string_view key) {
  const auto found = position_of_.find(to_upper(key));
  return found == position_of_.end() ? nullptr : &items_[found->second];
}

YamlNode& YamlNode::entry(std::string_view key) {
  if (!is(Kind::map)) *this = YamlNode(Kind::map, origin_);
  const auto [found, is_new] = position_of_.emplace(to_upper(key), items_.size());
  if (is_new) {
    keys_.push_back(found->first);
    items_.emplace_back(Kind::unset, origin_);
  }
  return items_[found->second];
}

std::string with_plain_spacing(std::string_view text, const std::string& file_name) {
  if (text.contains('\0')) throw InputError(Place{file_name}, "is not text: it holds a zero byte");
  std::string plain;
  plain.reserve(text.size());
  char previous = 0;
  for (const char letter : text) {
    if (letter != '\n' || previous != '\r') plain += letter == '\r' ? '\n' : letter;
    if (static_cast<unsigned char>(letter) >= 0x80U) mend_last_character(plain);
    previous = letter;
  }
  return plain;
}

}  // namespace rackcast
