#include <optional>
#include <utility>

#include "base/text.hpp"
#include "io/json/yaml.hpp"
#include "io/text/csv_records.hpp"

namespace rackcast {
namespace {

// The position of the quote that closes the one with which `value` starts.
std::size_t closing_ini_quote(std::string_view value) {
  return value.starts_with('"') || value.starts_with('\'') ? value.find(value.front(), 1) : std::string_view::npos;
}

// A comment starts a line or follows a blank, outside quotes.
std::string_view without_ini_comment(std::string_view text) {
  text = trim(text);
  const std::size_t quote = closing_ini_quote(text);
  for (std::size_t at = quote == std::string_view::npos ? 0 : quote; at < text.size(); ++at) {
    const bool may_start = at == 0 || text[at - 1] == ' ' || text[at - 1] == '\t';
    if (may_start && (text[at] == '#' || text[at] == ';')) return trim(text.substr(0, at));
  }
  return text;
}

// A colon counts only after a single word, so that `WALLCLOCK 02:00` is no key.
std::optional<std::size_t> end_of_ini_key(std::string_view line) {
  std::size_t end = line.find_first_of("=:");
  if (trim(line.substr(0, end)).find_first_of(" \t[") != std::string_view::npos) end = line.find('=');
  return end == 0 || end == std::string_view::npos ? std::nullopt : std::optional(end);
}

class IniBuilder {
 public:
  IniBuilder(const std::string& file_name, Warnings& warnings)
      : origin_{std::make_shared<const std::string>(file_name)},
        root_(YamlNode::Kind::map, origin_),
        warnings_(warnings) {}

  void add_line(std::string_view whole_line) {
    ++origin_.line;
    const std::string_view line = without_ini_comment(whole_line);
    if (line.empty()) return;
    const std::size_t indent = whole_line.find_first_not_of(" \t");
    const std::optional<std::size_t> key_end = end_of_ini_key(line);
    if (line.starts_with('[') && line.ends_with(']')) {
      begin_section(trim(line.substr(1, line.size() - 2)));
    } else if (key_end && section_ != nullptr) {
      begin_entry(trim(line.substr(0, *key_end)), indent);
      entry_->value = without_ini_comment(trim(whole_line).substr(*key_end + 1));
    } else if (entry_ && indent > entry_->indent) {
      entry_->value.append("\n").append(line);
    } else {
      throw InputError(origin_.place(),
                       fmt("{} is neither a [section], a KEY = value inside one, nor a comment", in_quotes(line)));
    }
  }

  YamlNode finish() {
    end_entry();
    return std::move(root_);
  }

 private:
  // The key whose value the next line may continue.
  struct Entry {
    std::string_view key;
    std::size_t indent = 0;
    YamlNode::Origin origin;
    std::string value;
  };

  void begin_section(std::string_view name) {
    end_entry();
    section_ = &root_.entry(name);
    if (!section_->is(YamlNode::Kind::map)) *section_ = YamlNode(YamlNode::Kind::map, origin_);
  }

  void begin_entry(std::string_view key, std::size_t indent) {
    end_entry();
    if (section_->find(key) != nullptr && !std::exchange(has_repeat_, true)) {
      warnings_.add(origin_.place(), fmt("the key {} is repeated, and the last counts", in_quotes(key)));
    }
    entry_ = {key, indent, origin_};
  }

  void end_entry() {
    if (!entry_) return;
    std::string_view value = trim(entry_->value);
    if (value.size() > 1 && closing_ini_quote(value) == value.size() - 1) value = value.substr(1, value.size() - 2);
    section_->entry(entry_->key) = YamlNode(std::string(value), entry_->origin);
    entry_.reset();
  }

  YamlNode::Origin origin_;
  YamlNode root_;
  Warnings& warnings_;
  YamlNode* section_ = nullptr;
  std::optional<Entry> entry_;
  bool has_repeat_ = false;
};

}  // namespace

YamlNode parse_ini(const std::string& text, const std::string& file_name, Warnings& warnings) {
  const std::string plain = with_plain_spacing(text, file_name);
  IniBuilder builder(file_name, warnings);
  for (std::string_view rest = plain; !rest.empty();) builder.add_line(take_line(rest));
  return builder.finish();
}

}  // namespace rackcast
