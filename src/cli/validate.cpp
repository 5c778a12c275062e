#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/workload_text.hpp"
#include "study/overview.hpp"

namespace rackcast::cli {

int run_validate(const InspectCommand& command, Console& console) {
  ThreadPool pool(available_cores());
  const Experiment experiment(command.source, pool, console.reporter(false));
  warn_of_huge_output(experiment, console.warnings());
  const std::size_t scenarios = experiment.scenario_count();
  console.print(fmt("{}{} is valid: {}, {}\n", workload_lines(experiment), experiment.file().string(),
                    count_of(scenarios, "scenario"), count_of(scenarios * experiment.runs(), "run")));
  return 0;
}

}  // namespace rackcast::cli
