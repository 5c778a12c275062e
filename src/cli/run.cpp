#include "study/run.hpp"

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/experiment_options.hpp"

namespace rackcast::cli {
namespace {

int run_study(const Arguments& arguments, Console& console) {
  const auto threads = arguments.integer("--parallelism", 1, 4096);
  ThreadPool pool(threads ? static_cast<std::size_t>(*threads) : available_cores());
  const Sinks sinks = console.sinks(!arguments.has("--no-progress"));
  const Experiment experiment(experiment_source_of(arguments), pool, sinks);
  const auto summaries = run_experiment(experiment, {.is_summary_only = arguments.has("--summary-only")}, pool, sinks);
  console.print(fmt("{} in {}\n", count_of(summaries.size(), "run"), experiment.results_folder().string()));
  return 0;
}

}  // namespace

Command run_command() {
  return {"run", "Simulate an experiment and write its results",
          with_experiment_options({
              {"-o,--output", "DIR", "Replaces the experiment's outputFolder"},
              {"-p,--parallelism", "N", "Threads; by default the cores that this process may use"},
              {"--summary-only", "", "Write no tables for each run"},
              {"--no-progress", "", "Show no progress"},
          }),
          run_study};
}

}  // namespace rackcast::cli
