#include "climate/workflow/merging.hpp"

#include "base/text.hpp"
#include "climate/workflow/setting.hpp"
#include "climate/workflow/words.hpp"

namespace rackcast {
namespace {

void spell_out_dependencies_of(YamlNode& section, Substitution& budget) {
  YamlNode* dependencies = section.find("DEPENDENCIES");
  // A value that a comma has cut stays text, so that reading it refuses it.
  if (dependencies == nullptr || dependencies->origin().is_cut) return;
  if (dependencies->is(YamlNode::Kind::text) && !first_placeholder(dependencies->text())) {
    YamlNode map(YamlNode::Kind::map, dependencies->origin());
    for (const std::string_view name : words_of(dependencies->text())) {
      budget.spend_memory(2 * sizeof(YamlNode) + 2 * name.size(), *dependencies);
      map.entry(name);
    }
    *dependencies = std::move(map);
  }
  if (!dependencies->is(YamlNode::Kind::map)) return;
  for (YamlNode& dependency : dependencies->items()) {
    if (dependency.is(YamlNode::Kind::unset)) dependency = YamlNode(YamlNode::Kind::map, dependency.origin());
  }
}

// A list of FOR, which may be written as text.
YamlNode loop_list(const YamlNode& value, Substitution& budget, Warnings& warnings) {
  if (value.is(YamlNode::Kind::list)) return value;
  YamlNode list(YamlNode::Kind::list, value.origin());
  const std::string_view text = trim(value.text());
  if (!text.starts_with('[') || !text.ends_with(']')) {
    list.append(value);
  } else if (text.find_first_of("{'\"") != std::string_view::npos) {
    list = parse_yaml(std::string(text), value.place().describe("in this list"), warnings, budget.stop());
  } else {
    for (const std::string_view entry : split(text.substr(1, text.size() - 2), ',')) {
      list.append(YamlNode(std::string(trim(entry) == "null" ? "" : trim(entry)), value.origin()));
    }
  }
  budget.spend_memory(list.size_bytes(), value);
  return list;
}

// The sections that a section with FOR stands for, by name.
YamlNode sections_of_loop(const YamlNode& section, const Setting& setting, Substitution& budget, Warnings& warnings) {
  const YamlNode& loop = *section.find("FOR");
  const Setting name_setting = setting["FOR"]["NAME"];
  if (!name_setting.is_set()) name_setting.refuse("FOR needs the names of the sections to make");
  const YamlNode names = loop_list(*loop.find("NAME"), budget, warnings);
  YamlNode common(YamlNode::Kind::map, section.origin());
  for (const std::string& key : section.keys()) {
    if (key != "FOR") common.entry(key) = *section.find(key);
  }
  YamlNode lists;
  for (const std::string& key : loop.keys()) {
    const YamlNode& value = *loop.find(key);
    if (key == "NAME") continue;
    if (first_placeholder(value.text()) == value.text()) {
      // The value is refused later, if its key is needed.
      common.entry(key) = value;
      continue;
    }
    const auto& list = lists.entry(key) = loop_list(value, budget, warnings);
    if (list.items().size() < names.items().size()) {
      setting["FOR"][key].refuse(fmt("it needs an entry for each of the {}", count_of(names.items().size(), "name")));
    }
  }
  budget.spend_memory(names.items().size() * (common.size_bytes() + 2 * setting.key().size()), loop);
  YamlNode sections;
  for (std::size_t index = 0; index < names.items().size(); ++index) {
    const std::string& name = names.items()[index].text();
    if (name.empty() || first_placeholder(name)) name_setting.refuse("each name must be text without a placeholder");
    YamlNode& made = sections.entry(fmt("{}_{}", setting.key(), name));
    if (!made.is(YamlNode::Kind::unset)) name_setting.refuse(fmt("{} is repeated", in_quotes(name)));
    made = common;
    for (const std::string& key : lists.keys()) {
      budget.spend_memory(2 * key.size(), loop);
      made.entry(key) = std::move(lists.find(key)->items()[index]);
    }
    spell_out_dependencies_of(made, budget);
  }
  return sections;
}

}  // namespace

void merge_over(YamlNode& lower, YamlNode upper) {
  if (!lower.is(YamlNode::Kind::map) || !upper.is(YamlNode::Kind::map)) {
    lower = std::move(upper);
    return;
  }
  for (std::size_t index = 0; index < upper.keys().size(); ++index) {
    merge_over(lower.entry(upper.keys()[index]), std::move(upper.items()[index]));
  }
}

void spell_out_dependencies(YamlNode& root, Substitution& budget) {
  if (YamlNode* jobs = root.find("JOBS")) {
    for (YamlNode& section : jobs->items()) spell_out_dependencies_of(section, budget);
  }
}

void spell_out_loops(YamlNode& root, Substitution& budget, Warnings& warnings) {
  YamlNode* jobs = root.find("JOBS");
  if (jobs == nullptr || !jobs->is(YamlNode::Kind::map)) return;
  YamlNode sections(YamlNode::Kind::map, jobs->origin());
  for (const std::string& name : jobs->keys()) {
    YamlNode& section = *jobs->find(name);
    const YamlNode* loop = section.find("FOR");
    if (loop == nullptr || loop->is(YamlNode::Kind::unset)) {
      YamlNode& target = sections.entry(name);
      if (!section.is(YamlNode::Kind::unset)) merge_over(target, std::move(section));
      continue;
    }
    YamlNode made = sections_of_loop(section, Setting(root)["JOBS"][name], budget, warnings);
    for (const std::string& made_name : made.keys()) {
      YamlNode& target = sections.entry(made_name);
      if (!target.is(YamlNode::Kind::unset)) merge_over(*made.find(made_name), std::move(target));
      target = std::move(*made.find(made_name));
    }
  }
  *jobs = std::move(sections);
}

}  // namespace rackcast
