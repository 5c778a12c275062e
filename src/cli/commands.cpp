#include "cli/command.hpp"

namespace rackcast::cli {

// Each is defined in the file of its name.
Command run_command();
Command validate_command();
Command show_command();
Command init_command();
Command submit_command();
Command gather_command();
Command report_command();
Command size_command();
Command fit_command();
Command metrics_command();
Command workflow_command();
Command forecast_command();
Command import_command();

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  commands.push_back(run_command());
  commands.push_back(validate_command());
  commands.push_back(show_command());
  commands.push_back(init_command());
  commands.push_back(submit_command());
  commands.push_back(gather_command());
  commands.push_back(report_command());
  commands.push_back(size_command());
  commands.push_back(fit_command());
  commands.push_back(metrics_command());
  commands.push_back(workflow_command());
  commands.push_back(forecast_command());
  commands.push_back(import_command());
  return commands;
}

}  // namespace rackcast::cli
