// A workflow as `rackcast workflow` shows it.

#include <algorithm>
#include <set>

#include "climate/workflow/workflow.hpp"
#include "io/text/csv_writer.hpp"

namespace rackcast {

void write_edge_list(const Workflow& workflow, const std::function<void(std::string_view)>& write) {
  std::vector<JobIndex> order = workflow.all_jobs();
  std::vector<std::string> names;
  names.reserve(order.size());
  for (const JobIndex job : order) names.push_back(workflow.job_name(job));
  std::ranges::stable_sort(order, {}, [&](JobIndex job) -> const std::string& { return names[job]; });
  for (std::string& name : names) name = CsvWriter().cell(name).text();

  std::string piece = "parent,child\n";
  const auto add_line = [&](std::string_view parent, std::string_view child) {
    constexpr std::size_t piece_bytes = 1U << 16U;
    piece.append(parent).append(",").append(child).append("\n");
    if (piece.size() < piece_bytes) return;
    write(piece);
    piece.clear();
  };
  for (const JobIndex job : order) {
    if (workflow.parents[job].empty()) add_line("", names[job]);
  }
  const JobLinks children = workflow.parents.reversed(order);
  for (const JobIndex job : order) {
    for (const JobLink child : children[job]) add_line(names[job], names[child.job]);
  }
  write(piece);
}

std::vector<std::vector<std::string>> parent_sections(const Workflow& workflow) {
  std::vector<std::vector<std::string>> all;
  for (const WorkflowSection& section : workflow.sections) {
    std::set<std::uint32_t> found;
    for (JobIndex job = section.first_job; job < section.end_job; ++job) {
      for (const JobLink parent : workflow.parents[job]) found.insert(workflow.jobs[parent.job].section);
    }
    std::vector<std::string>& names = all.emplace_back();
    for (const std::uint32_t parent : found) names.push_back(workflow.sections[parent].name);
  }
  return all;
}

}  // namespace rackcast
