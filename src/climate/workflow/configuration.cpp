#include "climate/workflow/configuration.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "climate/workflow/configuration_files.hpp"
#include "climate/workflow/job_placeholders.hpp"
#include "climate/workflow/merging.hpp"
#include "climate/workflow/overrides.hpp"

namespace rackcast {
namespace {

YamlNode empty_configuration(const std::string& name) {
  return {YamlNode::Kind::map, {std::make_shared<const std::string>(name)}};
}

// A word processor turns quotes into these, which would become part of a name. Only the first gets a warning.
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

Configuration finished(YamlNode merged, Substitution& substitution, Warnings& warnings) {
  substitution.apply(merged, Substitution::Stage::after_the_last_merge);
  spell_out_dependencies(merged, substitution);
  spell_out_loops(merged, substitution, warnings);
  // Some placeholders name a section that FOR has made.
  substitution.apply(merged, Substitution::Stage::after_the_last_merge);
  spell_out_dependencies(merged, substitution);
  return {std::move(merged), substitution};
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

Configuration::Configuration(YamlNode root, Substitution& substitution) {
  if (holds_job_placeholder(root)) {
    with_job_placeholders_ = std::make_shared<const YamlNode>(root);
    replace_job_placeholders(root, YamlNode(), substitution);
    spell_out_dependencies(root, substitution);
  }
  root_ = std::make_shared<const YamlNode>(std::move(root));
}

Configuration Configuration::as_submitted(std::string_view sim_section, std::span<const std::int64_t> node_size,
                                          Warnings& warnings) const {
  if (!with_job_placeholders_) return *this;
  YamlNode root = *with_job_placeholders_;
  Substitution substitution;
  const YamlNode given(node_size.size() == 1 ? std::to_string(node_size.front()) : "", root.origin());
  replace_job_placeholders(root, given, substitution);
  spell_out_dependencies(root, substitution);
  unset_unfilled_requests(root, sim_section, warnings);
  Configuration submitted = *this;
  submitted.root_ = std::make_shared<const YamlNode>(std::move(root));
  return submitted;
}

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

std::vector<std::int64_t> Configuration::requested_counts(std::string_view section_name, std::string_view key,
                                                          const std::vector<std::int64_t>& given) const {
  return given.empty() ? counted_resource(section_name, key).counts() : given;
}

Configuration read_configuration(const std::filesystem::path& path, Warnings& warnings,
                                 std::span<const Override> overrides, const std::stop_token& stop) {
  YamlNode overriding = file_of_overrides(overrides, warnings);
  drop_curly_quotes(overriding, warnings);
  Substitution substitution(stop, overriding);
  ConfigurationFiles files = read_configuration_files(path, substitution, warnings);
  for (std::vector<YamlNode>* layer : {&files.minimal, &files.pre, &files.main, &files.post}) {
    for (YamlNode& file : *layer) drop_curly_quotes(file, warnings);
  }
  YamlNode upper = merged_layer(std::move(files.pre), path.string(), substitution);
  add_layer(upper, merged_layer(std::move(files.main), path.string(), substitution), substitution);
  for (YamlNode& file : files.post) add_layer(upper, std::move(file), substitution);
  add_layer(upper, overriding, substitution);

  // The lowest layer joins last, so its placeholders see the values of all others.
  YamlNode merged = empty_configuration(path.string());
  for (YamlNode& file : files.minimal) {
    spell_out_dependencies(file, substitution);
    merge_over(merged, std::move(file));
  }
  add_layer(merged, std::move(upper), substitution);
  Configuration configuration = finished(std::move(merged), substitution, warnings);
  check_overrides(overriding, configuration, substitution);
  return configuration;
}

Configuration stored_configuration(const std::string& json, const std::string& origin, const std::stop_token& stop) {
  Warnings unheard;
  // Nobody can mend a stored copy, whose keys may differ in their case alone.
  YamlNode root = parse_yaml(without_surrogates(json), origin, unheard, stop, RepeatedKeys::keep_last);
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
