#include "climate/workflow/workflow.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_map>

#include "base/text.hpp"
#include "climate/workflow/known_keys.hpp"
#include "climate/workflow/parents.hpp"

namespace rackcast {
namespace {

// Removes the jobs without any edge from the sections that are marked.
void remove_edgeless(Workflow& workflow, const std::vector<bool>& may_remove) {
  std::vector<bool> is_parent(workflow.jobs.size());
  for (const JobLink parent : workflow.parents.links) is_parent[parent.job] = true;
  std::vector<JobIndex> new_index(workflow.jobs.size() + 1);
  std::vector<std::uint32_t> offsets{0};
  JobIndex kept = 0;
  for (JobIndex job = 0; job < workflow.jobs.size(); ++job) {
    new_index[job] = kept;
    if (!is_parent[job] && workflow.parents[job].empty() && may_remove[workflow.jobs[job].section]) continue;
    workflow.jobs[kept++] = workflow.jobs[job];
    offsets.push_back(workflow.parents.offsets[job + 1]);
  }
  new_index.back() = kept;
  workflow.jobs.resize(kept);
  workflow.parents.offsets = std::move(offsets);
  for (JobLink& parent : workflow.parents.links) parent.job = new_index[parent.job];
  for (WorkflowSection& section : workflow.sections) {
    section.first_job = new_index[section.first_job];
    section.end_job = new_index[section.end_job];
  }
}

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

// Refuses two jobs with one name, as chunk 1 of `SIM` and a member's `1_SIM` have: a history knows a job by its name.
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

// Each job that still waits has a parent that waits too, so following such parents ends in a circle.
[[noreturn]] void refuse_cycle(const Workflow& workflow, const std::vector<std::uint32_t>& waits,
                               const Configuration& configuration) {
  const auto waiting_parent = [&](JobIndex job) -> JobIndex {
    return std::ranges::find_if(workflow.parents[job], [&](JobLink parent) { return waits[parent.job] > 0; })->job;
  };
  auto start = static_cast<JobIndex>(std::ranges::find_if(waits, std::identity()) - waits.begin());
  for (std::vector<bool> is_seen(waits.size()); !is_seen[start]; start = waiting_parent(start)) is_seen[start] = true;
  constexpr std::size_t most_named = 20;
  std::vector<std::string> names;
  JobIndex job = start;
  do {
    names.push_back(workflow.job_name(job));
    job = waiting_parent(job);
  } while (job != start && names.size() < most_named);
  if (job != start) names.emplace_back("...");
  names.push_back(names.front());
  const Setting declared = configuration.section(workflow.sections[workflow.jobs[start].section].name)["DEPENDENCIES"];
  throw InputError(declared.place(), fmt("{} makes a cycle, in which each job waits for the next: {}", declared.path(),
                                         join(names, ", ")));
}

std::vector<std::uint32_t> job_depths(const Workflow& workflow, const Configuration& configuration) {
  std::vector<std::uint32_t> depths(workflow.jobs.size());
  std::vector<std::uint32_t> waits(workflow.jobs.size());
  std::vector<JobIndex> order;
  for (JobIndex job = 0; job < waits.size(); ++job) {
    waits[job] = static_cast<std::uint32_t>(workflow.parents[job].size());
    if (waits[job] == 0) order.push_back(job);
  }
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (const JobLink child : workflow.children[order[next]]) {
      depths[child.job] = std::max(depths[child.job], depths[order[next]] + 1);
      if (--waits[child.job] == 0) order.push_back(child.job);
    }
  }
  if (order.size() < waits.size()) refuse_cycle(workflow, waits, configuration);
  return depths;
}

}  // namespace

JobLinks JobLinks::reversed(std::span<const JobIndex> order) const {
  JobLinks children{std::vector<std::uint32_t>(offsets.size()), std::vector<JobLink>(links.size())};
  for (const JobLink parent : links) ++children.offsets[parent.job + 1];
  std::partial_sum(children.offsets.begin(), children.offsets.end(), children.offsets.begin());
  std::vector<std::uint32_t> next = children.offsets;
  for (const JobIndex job : order) {
    for (const JobLink parent : (*this)[job]) {
      JobLink& child = children.links[next[parent.job]++];
      child = parent;
      child.job = job;
    }
  }
  return children;
}

std::vector<JobIndex> Workflow::all_jobs() const {
  std::vector<JobIndex> indexes(jobs.size());
  std::iota(indexes.begin(), indexes.end(), JobIndex{0});
  return indexes;
}

std::optional<std::uint32_t> Workflow::section_called(std::string_view name) const {
  const auto found = std::ranges::find(sections, to_upper(name), &WorkflowSection::name);
  if (found == sections.end()) return std::nullopt;
  return static_cast<std::uint32_t>(found - sections.begin());
}

std::string Workflow::job_name(JobIndex job) const {
  const WorkflowJob& named = jobs[job];
  std::string name = expid;
  const auto add = [&](std::string_view word) { name.append("_").append(word); };
  if (named.date != 0) add(dates[static_cast<std::size_t>(named.date - 1)]);
  if (named.member != 0) add(members[static_cast<std::size_t>(named.member - 1)]);
  if (named.chunk != 0) add(std::to_string(named.chunk));
  if (named.split != 0) add(std::to_string(named.split));
  add(sections[named.section].name);
  return name;
}

Workflow expand_workflow(const Configuration& configuration, Warnings& warnings, const std::stop_token& stop) {
  warn_of_misspelt_keys(configuration, warnings);
  JobLayout layout = lay_out_jobs(configuration, warnings, stop);
  const std::vector<std::vector<Dependency>> dependencies = read_dependencies(configuration, layout, warnings);
  JobLinks parents = find_parents(layout, dependencies, stop);
  Workflow workflow = std::move(layout.workflow);
  workflow.parents = std::move(parents);
  std::vector<bool> may_remove;
  for (const WorkflowSection& section : workflow.sections) {
    const bool is_wanted = configuration.section(section.name)["DELETE_WHEN_EDGELESS"].flag().value_or(true);
    may_remove.push_back(is_wanted && !dependencies[may_remove.size()].empty());
  }
  if (!workflow.parents.links.empty()) remove_edgeless(workflow, may_remove);
  refuse_name_clash(workflow, configuration);
  workflow.children = workflow.parents.reversed(workflow.all_jobs());
  throw_if_stopped(stop);
  workflow.depths = job_depths(workflow, configuration);
  return workflow;
}

}  // namespace rackcast
