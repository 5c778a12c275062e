#include <utility>

#include "base/text.hpp"
#include "io/yaml.hpp"

namespace rackcast {
namespace {

std::string_view without_quotes(std::string_view value) {
  const bool is_quoted =
      (value.starts_with('"') || value.starts_with('\'')) && value.find(value.front(), 1) == value.size() - 1;
  return is_quoted ? value.substr(1, value.size() - 2) : value;
}

}  // namespace

YamlNode parse_ini(const std::string& text, const std::string& file_name, Warnings& warnings) {
  YamlNode::Origin origin{std::make_shared<const std::string>(file_name)};
  YamlNode root(YamlNode::Kind::map, origin);
  YamlNode* section = nullptr;
  bool has_repeat = false;
  const std::string plain = with_plain_spacing(text, file_name);
  for (const std::string_view whole_line : split(plain, '\n')) {
    ++origin.line;
    const std::string_view line = trim(whole_line);
    if (line.empty() || line.starts_with('#') || line.starts_with(';')) continue;
    const std::size_t equals = line.find('=');
    if (line.starts_with('[') && line.ends_with(']')) {
      section = &root.entry(trim(line.substr(1, line.size() - 2)));
      if (!section->is(YamlNode::Kind::map)) *section = YamlNode(YamlNode::Kind::map, origin);
    } else if (section == nullptr || equals == 0 || equals == std::string_view::npos) {
      throw InputError(Place{file_name, origin.line},
                       fmt("{} is neither a [section], a KEY = value inside one, nor a comment", in_quotes(line)));
    } else {
      const std::string_view key = trim(line.substr(0, equals));
      if (section->find(key) != nullptr && !std::exchange(has_repeat, true)) {
        warnings.add(Place{file_name, origin.line}, fmt("the key {} is repeated, and the last counts", in_quotes(key)));
      }
      section->entry(key) = YamlNode(std::string(without_quotes(trim(line.substr(equals + 1)))), origin);
    }
  }
  return root;
}

}  // namespace rackcast
