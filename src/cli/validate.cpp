#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/experiment_options.hpp"
#include "cli/workload_text.hpp"
#include "study/overview.hpp"

namespace rackcast::cli {
namespace {

int run_validate(const Arguments& arguments, Console& console) {
  ThreadPool pool(available_cores());
  const Experiment experiment(experiment_source_of(arguments), pool, console.reporter(false));
  warn_of_huge_output(experiment, console.warnings());
  const std::size_t scenarios = experiment.scenario_count();
  console.print(fmt("{}{} is valid: {}, {}\n", workload_lines(experiment), experiment.file().string(),
                    count_of(scenarios, "scenario"), count_of(scenarios * experiment.runs(), "run")));
  return 0;
}

}  // namespace

Command validate_command() {
  return {.name = "validate",
          .summary = "List every problem of an experiment, its topologies and its traces",
          .options = with_experiment_options(),
          .run = run_validate};
}

}  // namespace rackcast::cli
