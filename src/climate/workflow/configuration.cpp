#include "climate/workflow/configuration.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "climate/workflow/configuration_files.hpp"
#include "climate/workflow/merging.hpp"

namespace rackcast {
namespace {

YamlNode empty_configuration(const std::string& name) {
  return {YamlNode::Kind::map, {std::make_shared<const std::string>(name)}};
}

// A word processor turns quotes into these, which would become part of a name. Only the first is warned of.
void drop_curly_quotes(YamlNode& node, Warnings& warnings, bool& has_warned) {
  for (YamlNode& item : node.items()) drop_curly_quotes(item, warnings, has_warned);
  const auto quote_bytes = [](std::string_view text) -> std::size_t {
    constexpr auto quotes = std::to_array<std::string_view>({"\u2018", "\u2019", "\u201C", "\u201D", "\u201E"});
    const std::string_view start = text.substr(0, quotes.front().size());
    return std::ranges::contains(quotes, start) ? start.size() : 0;
  };
  if (quote_bytes(node.text()) == 0) return;
  if (!has_warned) {
    warnings.add(node.place(), fmt("the quotes of {} are curly, and are dropped", in_quotes(node.text())));
  }
  has_warned = true;
  std::string bare;
  for (std::string_view rest = node.text(); !rest.empty();) {
    const std::size_t dropped = quote_bytes(rest);
    if (dropped == 0) bare += rest.front();
    rest.remove_prefix(std::max<std::size_t>(dropped, 1));
  }
  node = YamlNode(std::move(bare), node.origin());
}

void drop_curly_quotes(YamlNode& file, Warnings& warnings) {
  bool has_warned = false;
  drop_curly_quotes(file, warnings, has_warned);
}

void add_layer(YamlNode& merged, YamlNode upper, Substitution& substitution) {
  spell_out_dependencies(upper, substitution);
  merge_over(merged, std::move(upper));
  substitution.apply(merged, Substitution::Stage::after_a_merge);
  spell_out_dependencies(merged, substitution);
}

YamlNode merged_layer(std::vector<YamlNode> files, const std::string& name, Substitution& substitution) {
  YamlNode merged = empty_configuration(name);
  for (YamlNode& file : files) add_layer(merged, std::move(file), substitution);
  return merged;
}

YamlNode override_file(const Override& given, Warnings& warnings) {
  const std::string name = "--set " + given.key;
  YamlNode file = empty_configuration(name);
  const std::vector<std::string_view> keys = split(given.key, '.');
  if (keys.size() > deepest_yaml_nesting || std::ranges::contains(keys, std::string_view())) {
    throw InputError(fmt("--set {} does not name a key, as EXPERIMENT.NUMCHUNKS does", in_quotes(given.key)));
  }
  YamlNode* node = &file;
  for (const std::string_view key : keys) node = &node->entry(trim(key));
  const bool is_yaml = (given.value.starts_with('[') && given.value.ends_with(']')) || given.value.starts_with('{') ||
                       given.value == "~" || given.value == "null";
  *node = is_yaml ? parse_yaml(given.value, name, warnings) : YamlNode(given.value, file.origin());
  drop_curly_quotes(file, warnings);
  return file;
}

Configuration finished(YamlNode merged, Substitution& substitution, Warnings& warnings) {
  substitution.apply(merged, Substitution::Stage::after_the_last_merge);
  spell_out_dependencies(merged, substitution);
  spell_out_loops(merged, substitution, warnings);
  // Some placeholders name a section that FOR has made.
  substitution.apply(merged, Substitution::Stage::after_the_last_merge);
  spell_out_dependencies(merged, substitution);
  return Configuration(std::move(merged));
}

// JSON is YAML, but for the pairs of \u escapes with which it spells the rarest characters.
std::string without_surrogates(std::string json) {
  for (std::size_t at = json.find('\\'); at != std::string::npos; at = json.find('\\', at + 2)) {
    const std::string escape = to_lower(std::string_view(json).substr(at, 6));
    if (escape.size() == 6 && escape.starts_with("\\ud") && escape[3] >= '8') json.replace(at, 6, "\\ufffd");
  }
  return json;
}

}  // namespace

std::string Configuration::platform_name(std::string_view section_name) const {
  return to_upper(section(section_name)["PLATFORM"].or_else((*this)["DEFAULT"]["HPCARCH"]).text().value_or(""));
}

Setting Configuration::platform_of(std::string_view section_name) const {
  return (*this)["PLATFORMS"][platform_name(section_name)];
}

Setting Configuration::resource(std::string_view section_name, std::string_view key) const {
  Setting own = section(section_name)[key];
  if (own.is_set()) return own;
  return platform_of(section_name)[key].or_else(own);
}

Setting Configuration::counted_resource(std::string_view section_name, std::string_view key) const {
  Setting own = section(section_name)[key];
  if (std::ranges::any_of(own.counts(), std::identity())) return own;
  return platform_of(section_name)[key];
}

Configuration read_configuration(const std::filesystem::path& path, Warnings& warnings,
                                 std::span<const Override> overrides, const std::stop_token& stop) {
  Substitution substitution(stop);
  ConfigurationFiles files = read_configuration_files(path, substitution, warnings);
  for (std::vector<YamlNode>* layer : {&files.minimal, &files.pre, &files.main, &files.post}) {
    for (YamlNode& file : *layer) drop_curly_quotes(file, warnings);
  }
  YamlNode upper = merged_layer(std::move(files.pre), path.string(), substitution);
  add_layer(upper, merged_layer(std::move(files.main), path.string(), substitution), substitution);
  for (YamlNode& file : files.post) add_layer(upper, std::move(file), substitution);

  YamlNode overriding = empty_configuration("--set");
  for (const Override& given : overrides) {
    if (substitution.has_used(to_upper(given.key))) {
      warnings.add(
          fmt("--set {0} does not reach the places where the files have replaced %{0}% already; set the keys "
              "that hold it, or write %^{0}% there",
              given.key));
    }
    merge_over(overriding, override_file(given, warnings));
  }
  add_layer(upper, std::move(overriding), substitution);

  // The lowest layer joins last, so its placeholders see the values of all others.
  YamlNode merged = empty_configuration(path.string());
  for (YamlNode& file : files.minimal) {
    spell_out_dependencies(file, substitution);
    merge_over(merged, std::move(file));
  }
  add_layer(merged, std::move(upper), substitution);
  return finished(std::move(merged), substitution, warnings);
}

Configuration stored_configuration(const std::string& json, const std::string& origin, const std::stop_token& stop) {
  Warnings unheard;
  YamlNode root = parse_yaml(without_surrogates(json), origin, unheard, stop);
  if (!root.is(YamlNode::Kind::map)) throw InputError(Place{origin}, "is not a JSON object");
  drop_curly_quotes(root, unheard);
  const YamlNode* autosubmit3 = root.find("EXP");
  if (autosubmit3 != nullptr && autosubmit3->find("EXPERIMENT") != nullptr && root.find("EXPERIMENT") == nullptr) {
    const YamlNode experiment = *autosubmit3->find("EXPERIMENT");
    root.entry("EXPERIMENT") = experiment;
    for (const std::string_view key : {"EXPID", "HPCARCH"}) {
      if (const YamlNode* value = experiment.find(key)) root.entry("DEFAULT").entry(key) = *value;
    }
  }
  Substitution substitution(stop);
  return finished(std::move(root), substitution, unheard);
}

}  // namespace rackcast
