#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/summary_text.hpp"

namespace rackcast::cli {
namespace {

std::string outcome_text(const RunCommand& command, const Experiment& experiment, const RunOutcome& outcome) {
  const RunOptions& options = command.request;
  std::string text = workload_lines(experiment);
  if (outcome.has_moved_results) {
    text += fmt("The earlier results are in {}\n", ResultsLayout{experiment.results_folder()}.previous().string());
  }
  if (options.shard) text += fmt("Shard {} of {}: ", options.shard->index, options.shard->count);
  if (options.shard || options.resumes) {
    text += fmt("{} simulated, {} finished earlier\n", count_of(outcome.simulated, "run"),
                with_thousands(static_cast<long long>(outcome.skipped)));
  }
  text += outcome.results ? results_text(*outcome.results, command.shows_summary)
                          : fmt("After the last shard: {}\n", gather_command_line(experiment.results_folder()));
  return text;
}

}  // namespace

int run_run(const RunCommand& command, Console& console) {
  command.execute(console.reporter(command.shows_progress),
                  [&](const Experiment& experiment, const RunOutcome& outcome) {
                    console.print(outcome_text(command, experiment, outcome));
                  });
  return 0;
}

}  // namespace rackcast::cli
