#include "climate/workflow/workflow.hpp"

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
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

int show_workflow(const Arguments& arguments, Console& console) {
  const Workflow workflow =
      expand_workflow(read_configuration(*arguments.text("CONF"), console.warnings()), console.warnings());
  if (arguments.has("--edges")) {
    write_edge_list(workflow, [&](std::string_view piece) { console.print(piece); });
  } else {
    console.print(workflow_overview(workflow));
  }
  return 0;
}

}  // namespace

Command workflow_command() {
  return {"workflow",
          "Expand an Autosubmit configuration into its jobs and edges",
          {{"CONF", "", "An experiment folder, its conf folder or one YAML file", true},
           {"--edges", "", "Print every edge as CSV (parent,child) instead of an overview"}},
          show_workflow};
}

}  // namespace rackcast::cli
