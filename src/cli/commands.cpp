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
Command completion_command();

std::vector<Command> all_commands() {
  return {run_command(),      validate_command(), show_command(),   init_command(),      submit_command(),
          gather_command(),   report_command(),   size_command(),   fit_command(),       metrics_command(),
          workflow_command(), forecast_command(), import_command(), completion_command()};
}

}  // namespace rackcast::cli
