#include "climate/workflow/name_clashes.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "base/text.hpp"

namespace rackcast {
namespace {

std::string_view last_word_of(std::string_view name) { return name.substr(name.rfind('_') + 1); }

// The last words of the sections whose names hold the end of a date, member, chunk or split. No others can clash.
std::set<std::string_view> ends_of_ambiguous_sections(const Workflow& workflow) {
  std::set<std::string_view> member_ends;
  for (const std::string& member : workflow.members) member_ends.insert(last_word_of(member));
  const auto ends_coordinate = [&](std::string_view word) {
    return member_ends.contains(word) || word.find_first_not_of("0123456789") == std::string_view::npos;
  };
  std::set<std::string_view> ends;
  for (const WorkflowSection& section : workflow.sections) {
    const std::vector<std::string_view> words = split(section.name, '_');
    if (words.size() > 1 && std::any_of(words.begin(), words.end() - 1, ends_coordinate)) ends.insert(words.back());
  }
  return ends;
}

}  // namespace

void refuse_name_clash(const Workflow& workflow, const Configuration& configuration) {
  const std::set<std::string_view> ends = ends_of_ambiguous_sections(workflow);
  std::unordered_map<std::string, const WorkflowSection*> section_of_name;
  for (const WorkflowSection& section : workflow.sections) {
    if (!ends.contains(last_word_of(section.name))) continue;
    for (JobIndex job = section.first_job; job < section.end_job; ++job) {
      const auto [first, is_new] = section_of_name.try_emplace(workflow.job_name(job), &section);
      if (is_new) continue;
      const Setting declared = configuration.section(section.name);
      throw InputError(declared.place(),
                       fmt("{} and the section {} would both have a job called {}; rename a section or a member",
                           declared.path(), first->second->name, in_quotes(first->first)));
    }
  }
}

}  // namespace rackcast
