#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <optional>
#include <sstream>

#include "base/text.hpp"
#include "io/json/yaml.hpp"
#include "io/text/csv_records.hpp"

namespace rackcast {
namespace {

std::size_t yaml_height(const YamlNode& node) {
  std::size_t height = 0;
  for (const YamlNode& item : node.items()) height = std::max(height, yaml_height(item) + 1);
  return height;
}

// Builds the tree from the parser's events, so that the limits hold before memory is spent.
class YamlBuilder final : public YAML::EventHandler {
 public:
  YamlBuilder(std::string_view text, const std::string& file_name, const std::stop_token& stop, RepeatedKeys repeated)
      : text_(text), file_(std::make_shared<const std::string>(file_name)), stop_(stop), repeated_(repeated) {}

  void OnDocumentStart(const YAML::Mark& mark) override { last_mark_ = mark; }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (ends_a_value_cut_by_a_comma(mark)) open_.back().node.items().back().mark_as_cut();
    add_scalar(mark, anchor, "");
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    add_scalar(mark, anchor, value == "~" || value == "null" ? "" : value, tag == "?");
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    last_mark_ = mark;
    const auto found = anchored_.find(anchor);
    if (found == anchored_.end()) refuse("this alias stands inside its own anchor");
    spend(found->second.size_bytes());
    check_depth(yaml_height(found->second));
    add(found->second, YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(YamlNode::Kind::list, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(YamlNode::Kind::map, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

  [[nodiscard]] Place place_of(const YAML::Mark& mark) const { return origin_of(mark).place(); }
  [[noreturn]] void refuse(std::string_view message) const { throw InputError(place_of(last_mark_), message); }

  [[nodiscard]] YamlNode finish(Warnings& warnings) {
    if (repeats_ > 0) {
      warnings.add(first_repeat_.place(), fmt("the key {} is repeated, and the last counts ({} in this file)",
                                              in_quotes(first_repeat_.text()), count_of(repeats_, "repeat")));
    }
    return std::move(root_);
  }

 private:
  struct Open {
    YamlNode node;
    YAML::anchor_t anchor;
    std::optional<YamlNode> key;      // The key whose value comes next.
    std::vector<YamlNode> inherited;  // The values of `<<`.
  };

  [[nodiscard]] YamlNode::Origin origin_of(const YAML::Mark& mark) const {
    return {file_, static_cast<std::uint32_t>(mark.line + 1), static_cast<std::uint32_t>(mark.column + 1)};
  }

  // In `{PUE: 1,2}`, the 2 is a key without a colon. `mark` is where its value would be.
  [[nodiscard]] bool ends_a_value_cut_by_a_comma(const YAML::Mark& mark) const {
    if (open_.empty() || !open_.back().key) return false;
    const std::span<const YamlNode> values = open_.back().node.items();
    if (values.empty() || !values.back().is(YamlNode::Kind::text)) return false;
    const std::size_t key_at = std::min(static_cast<std::size_t>(last_mark_.pos), text_.size());
    const std::size_t before = text_.substr(0, key_at).find_last_not_of(" \t\n");
    return before != std::string_view::npos && text_[before] == ',' &&
           !text_.substr(key_at, static_cast<std::size_t>(mark.pos) - key_at).contains(':');
  }

  void spend(std::size_t bytes) {
    throw_if_stopped(stop_);
    spent_bytes_ += bytes;
    if (spent_bytes_ > largest_yaml_tree_bytes) {
      refuse(fmt("its values, with any aliases written out, take more than {} MiB", largest_yaml_tree_bytes >> 20U));
    }
  }

  void check_depth(std::size_t further) const {
    if (open_.size() + further > deepest_yaml_nesting) {
      refuse(fmt("values are nested more than {} levels deep", deepest_yaml_nesting));
    }
  }

  void add_scalar(const YAML::Mark& mark, YAML::anchor_t anchor, std::string text, bool is_unquoted = false) {
    last_mark_ = mark;
    spend(sizeof(YamlNode) + text.size());
    // The parser puts an empty value where the next key is.
    const bool follows_key = text.empty() && !open_.empty() && open_.back().key;
    YamlNode::Origin origin = follows_key ? open_.back().key->origin() : origin_of(mark);
    origin.is_unquoted = is_unquoted;
    add(YamlNode(std::move(text), std::move(origin)), anchor);
  }

  void open(YamlNode::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    last_mark_ = mark;
    spend(sizeof(YamlNode));
    check_depth(1);
    open_.push_back({YamlNode(kind, origin_of(mark)), anchor});
  }

  static void inherit(YamlNode& map, YamlNode& source) {
    if (!source.is(YamlNode::Kind::map)) throw InputError(source.place(), "<< must name a map or a list of maps");
    for (std::size_t index = 0; index < source.keys().size(); ++index) {
      const std::string& key = source.keys()[index];
      if (map.find(key) == nullptr) map.entry(key) = std::move(source.items()[index]);
    }
  }

  void close() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    for (YamlNode& source : closed.inherited) {
      for (YamlNode& map : source.is(YamlNode::Kind::list) ? source.items() : std::span(&source, 1)) {
        inherit(closed.node, map);
      }
    }
    add(std::move(closed.node), closed.anchor);
  }

  void add(YamlNode node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      spend(node.size_bytes());
      anchored_[anchor] = node;
    }
    if (open_.empty()) {
      if (node.is(YamlNode::Kind::unset)) return;
      if (!root_.is(YamlNode::Kind::unset)) throw InputError(node.place(), "a second YAML document begins here");
      root_ = std::move(node);
    } else if (open_.back().node.is(YamlNode::Kind::list)) {
      open_.back().node.append(std::move(node));
    } else {
      add_to_map(open_.back(), std::move(node));
    }
  }

  void note_repeat(const YamlNode& key, const YamlNode& earlier, const YamlNode& later) {
    if (repeated_ == RepeatedKeys::refuse && earlier.written() != later.written()) {
      throw InputError(key.place(),
                       fmt("the key {} is repeated, as {} and then as {}; keep one, or join them",
                           in_quotes(key.text()), in_quotes(earlier.written()), in_quotes(later.written())));
    }
    if (repeats_++ == 0) first_repeat_ = key;
  }

  void add_to_map(Open& map, YamlNode node) {
    if (!map.key) {
      // An unquoted `[1:3]:` selects chunks or splits.
      map.key = YamlNode(node.written(), node.origin());
      return;
    }
    if (map.key->text() == "<<") {
      map.inherited.push_back(std::move(node));
    } else {
      if (const YamlNode* earlier = map.node.find(map.key->text())) note_repeat(*map.key, *earlier, node);
      map.node.entry(map.key->text()) = std::move(node);
    }
    map.key.reset();
  }

  std::string_view text_;
  std::shared_ptr<const std::string> file_;
  const std::stop_token& stop_;
  RepeatedKeys repeated_;
  YAML::Mark last_mark_;
  YamlNode root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, YamlNode> anchored_;
  std::size_t spent_bytes_ = 0;
  std::size_t repeats_ = 0;
  YamlNode first_repeat_;
};

// The parser may read a whole file ahead before the builder hears of it.
class StoppableYamlText final : public std::stringbuf {
 public:
  StoppableYamlText(const std::string& text, const std::stop_token& stop)
      : std::stringbuf(text, std::ios::in), stop_(stop) {}

 protected:
  std::streamsize xsgetn(char* letters, std::streamsize count) override {
    throw_if_stopped(stop_);
    return std::stringbuf::xsgetn(letters, count);
  }

 private:
  const std::stop_token& stop_;
};

// Deals with the text that the parser would get wrong, or would see too late.
void check_yaml_letters(std::string_view text, const std::string& file_name) {
  constexpr std::size_t most_open = 10'000;
  std::size_t open = 0;
  std::size_t line = 1;
  for (const char letter : text) {
    if (letter == '\n') ++line;
    // The parser would take this byte for the end of the file.
    if (letter == '\x04') throw InputError(Place{file_name, line}, "this line holds a Ctrl-D, which YAML forbids");
    // The parser reads a whole bracket ahead before it reports anything.
    if ((letter == ']' || letter == '}') && open > 0) --open;
    if ((letter == '[' || letter == '{') && ++open > most_open) {
      throw InputError(Place{file_name, line}, fmt("values are nested more than {} levels deep", deepest_yaml_nesting));
    }
  }
}

// YAML allows tabs on an empty line and before a comment. The parser does not.
void blank_out_idle_tabs(std::string& text) {
  for (auto line = text.begin(); line != text.end();) {
    const auto content = std::find_if(line, text.end(), [](char letter) { return letter != ' ' && letter != '\t'; });
    if (content == text.end() || *content == '\n' || *content == '#') std::fill(line, content, ' ');
    line = std::find(content, text.end(), '\n');
    if (line != text.end()) ++line;
  }
}

// A mistyped entry is `KEY:value` or `KEY = value`.
bool is_mistyped_yaml_entry(std::string_view line) {
  const std::size_t end = line.find_first_of(":=");
  if (end == std::string_view::npos || trim(line.substr(0, end)).find_first_of(" #'\"[{") != std::string_view::npos) {
    return false;
  }
  return line[end] == '=' || (end + 1 < line.size() && line[end + 1] != ' ' && line[end + 1] != '\t');
}

// The parser's own words seldom tell the cause, and it notices a mistyped entry only on the next line.
std::string yaml_error_hint(std::string_view text, std::size_t line_number) {
  std::string_view before;
  std::string_view line;
  for (std::size_t number = 0; number < line_number; ++number) {
    if (!trim(line).empty()) before = line;
    line = take_line(text);
  }
  const std::string shown = trim(line).empty() ? "" : fmt(" in {}", in_quotes(trim(line)));
  if (line.contains('\t')) return shown + "; indent with spaces, not tabs";
  for (const std::string_view entry : {trim(before), trim(line)}) {
    if (is_mistyped_yaml_entry(entry)) return fmt("; {} needs a colon and a blank after its key", in_quotes(entry));
  }
  return shown + (line.contains('%') ? "; a value that starts with % needs quotes" : "");
}

}  // namespace

YamlNode parse_yaml(const std::string& text, const std::string& file_name, Warnings& warnings,
                    const std::stop_token& stop, RepeatedKeys repeated) {
  if (text.size() > largest_yaml_bytes) {
    throw InputError(Place{file_name}, fmt("is larger than {} MiB", largest_yaml_bytes >> 20U));
  }
  std::string plain = with_plain_spacing(text, file_name);
  // A Ctrl-D with nothing after it cuts nothing off.
  const std::size_t last = plain.find_last_not_of(" \t\n\x04");
  plain.resize(std::min(plain.find('\x04', last == std::string::npos ? 0 : last), plain.size()));
  check_yaml_letters(plain, file_name);
  blank_out_idle_tabs(plain);
  // The parser notices a quote that is never closed only if the text does not end with a line break.
  StoppableYamlText letters(plain + (plain.ends_with('\n') ? "#" : "\n#"), stop);
  std::istream stream(&letters);
  YamlBuilder builder(plain, file_name, stop, repeated);
  try {
    YAML::Parser parser(stream);
    // After a stray comma the parser finds empty documents for ever.
    constexpr int most_documents = 10;
    for (int documents = 0; parser.HandleNextDocument(builder); ++documents) {
      if (documents == most_documents) builder.refuse("this is not valid YAML");
    }
  } catch (const YAML::Exception& error) {
    if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) builder.refuse("a quote that opens after this is never closed");
    const Place place = builder.place_of(error.mark);
    throw InputError(place,
                     fmt("this is not valid YAML: {}{}", in_quotes(error.msg), yaml_error_hint(plain, place.line)));
  }
  return builder.finish(warnings);
}

}  // namespace rackcast
