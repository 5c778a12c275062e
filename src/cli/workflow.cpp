#include "climate/workflow/workflow.hpp"

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/text_table.hpp"

namespace rackcast::cli {
namespace {

std::string workflow_overview(const Workflow& workflow) {
  const std::vector<std::vector<std::string>> parents = parent_sections(workflow);
  std::vector<TextRow> rows{{"Section", "Runs per", "Jobs", "Waits for"}};
  for (std::size_t index = 0; index < workflow.sections.size(); ++index) {
    const WorkflowSection& section = workflow.sections[index];
    rows.push_back({section.name,
                    section.running == Running::once ? "experiment" : std::string(name_of(section.running)),
                    with_thousands(section.end_job - section.first_job), join(parents[index], " ")});
  }
  return fmt("{}: {} and {}, for {} and {}\n\n{}", workflow.expid, count_of(workflow.jobs.size(), "job"),
             count_of(workflow.parents.links.size(), "edge"), count_of(workflow.dates.size(), "start date"),
             count_of(workflow.members.size(), "member"), text_table(rows, "llrl"));
}

}  // namespace

int run_workflow(const WorkflowCommand& command, Console& console) {
  const Workflow workflow =
      expand_workflow(read_configuration(command.configuration, console.warnings()), console.warnings());
  if (command.prints_edges) {
    write_edge_list(workflow, [&](std::string_view piece) { console.print(piece); });
  } else {
    console.print(workflow_overview(workflow));
  }
  return 0;
}

}  // namespace rackcast::cli
