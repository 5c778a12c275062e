#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <optional>
#include <sstream>

#include "base/text.hpp"
#include "io/yaml.hpp"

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
  explicit YamlBuilder(const std::string& file_name) : file_(std::make_shared<const std::string>(file_name)) {}

  void OnDocumentStart(const YAML::Mark& mark) override { last_mark_ = mark; }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add_scalar(mark, anchor, ""); }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    add_scalar(mark, anchor, value == "~" || value == "null" ? "" : value);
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

  [[nodiscard]] Place place_of(const YAML::Mark& mark) const {
    return YamlNode(YamlNode::Kind::unset, origin_of(mark)).place();
  }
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
    std::optional<YamlNode> key;      // Whose value comes next.
    std::vector<YamlNode> inherited;  // The values of `<<`.
  };

  [[nodiscard]] YamlNode::Origin origin_of(const YAML::Mark& mark) const {
    return {file_, static_cast<std::uint32_t>(mark.line + 1), static_cast<std::uint32_t>(mark.column + 1)};
  }

  void spend(std::size_t bytes) {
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

  void add_scalar(const YAML::Mark& mark, YAML::anchor_t anchor, std::string text) {
    last_mark_ = mark;
    spend(sizeof(YamlNode) + text.size());
    // The parser puts an empty value where the next key is.
    const bool follows_key = text.empty() && !open_.empty() && open_.back().key;
    add(YamlNode(std::move(text), follows_key ? open_.back().key->origin() : origin_of(mark)), anchor);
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

  void add_to_map(Open& map, YamlNode node) {
    if (!map.key) {
      // An unquoted `[1:3]:` selects chunks or splits.
      map.key = YamlNode(node.written(), node.origin());
      return;
    }
    if (map.key->text() == "<<") {
      map.inherited.push_back(std::move(node));
    } else {
      if (map.node.find(map.key->text()) != nullptr && repeats_++ == 0) first_repeat_ = *map.key;
      map.node.entry(map.key->text()) = std::move(node);
    }
    map.key.reset();
  }

  std::shared_ptr<const std::string> file_;
  YAML::Mark last_mark_;
  YamlNode root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, YamlNode> anchored_;
  std::size_t spent_bytes_ = 0;
  std::size_t repeats_ = 0;
  YamlNode first_repeat_;
};

// The parser reads a whole bracket ahead before it reports anything, so the builder would see these too late.
void check_yaml_brackets(std::string_view text, const std::string& file_name) {
  constexpr std::size_t most_open = 10'000;
  std::size_t open = 0;
  std::size_t line = 1;
  for (const char letter : text) {
    if (letter == '\n') ++line;
    if ((letter == ']' || letter == '}') && open > 0) --open;
    if ((letter == '[' || letter == '{') && ++open > most_open) {
      throw InputError(Place{file_name, line}, fmt("values are nested more than {} levels deep", deepest_yaml_nesting));
    }
  }
}

}  // namespace

YamlNode parse_yaml(const std::string& text, const std::string& file_name, Warnings& warnings) {
  if (text.size() > largest_yaml_bytes) {
    throw InputError(Place{file_name}, fmt("is larger than {} MiB", largest_yaml_bytes >> 20U));
  }
  const std::string plain = with_plain_spacing(text, file_name);
  check_yaml_brackets(plain, file_name);
  // The parser notices a quote that is never closed only if the text does not end with a line break.
  std::istringstream stream(plain + (plain.ends_with('\n') ? "#" : "\n#"));
  YamlBuilder builder(file_name);
  try {
    YAML::Parser parser(stream);
    // After a stray comma it finds empty documents for ever.
    constexpr int most_documents = 10;
    for (int documents = 0; parser.HandleNextDocument(builder); ++documents) {
      if (documents == most_documents) builder.refuse("this is not valid YAML");
    }
  } catch (const YAML::Exception& error) {
    if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) builder.refuse("a quote that opens after this is never closed");
    const Place place = builder.place_of(error.mark);
    const std::vector<std::string_view> lines = split(plain, '\n');
    const std::string_view line = place.line > 0 && place.line <= lines.size() ? lines[place.line - 1] : "";
    const std::string_view hint = line.contains('\t')  ? "; indent with spaces, not tabs"
                                  : line.contains('%') ? "; a value that starts with % needs quotes"
                                                       : "";
    throw InputError(place, fmt("this is not valid YAML: {}{}", in_quotes(error.msg), hint));
  }
  return builder.finish(warnings);
}

}  // namespace rackcast
