#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/summary_text.hpp"

namespace rackcast::cli {
namespace {

std::string chosen_scenarios_text(const RunOptions& options, const Experiment& experiment, const RunOutcome& outcome) {
  const ResultsLayout layout{experiment.results_folder()};
  std::string text;
  if (!options.is_summary_only) {
    text += fmt("The tables of {} are in {}\n", count_of(outcome.simulated, "run"),
                (layout.folder / "raw-output").string());
  }
  if (outcome.has_written_report) return text + fmt("The charts are in {}\n", layout.report().string());
  return options.writes_report ? text + "The charts will be in the report once the whole study has run\n" : text;
}

std::string outcome_text(const RunCommand& command, const Experiment& experiment, const RunOutcome& outcome,
                         Warnings& warnings) {
  const RunOptions& options = command.request;
  std::string text = workload_lines(experiment);
  if (outcome.has_moved_results) {
    text += fmt("The earlier results are in {}\n", ResultsLayout{experiment.results_folder()}.previous().string());
  }
  if (const std::size_t alike = outcome.scenarios_without_chance; alike > 0) {
    const std::size_t all = experiment.scenario_count();
    text += fmt("The {} seeds give the same run{}, since nothing is drawn\n", with_thousands(experiment.runs()),
                alike == all ? "" : fmt(" in {} of {}", alike, count_of(all, "scenario")));
  }
  if (options.shard) text += fmt("Shard {} of {}: ", options.shard->index, options.shard->count);
  if (options.shard || options.resumes) {
    text +=
        fmt("{} simulated, {} finished earlier\n", count_of(outcome.simulated, "run"), with_thousands(outcome.skipped));
  }
  if (!options.scenarios.empty()) return text + chosen_scenarios_text(options, experiment, outcome);
  text += outcome.results ? results_text(*outcome.results, command.shows_summary, warnings)
                          : fmt("After the last shard: {}\n", gather_command_line(experiment.results_folder()));
  return text;
}

}  // namespace

int run_run(const RunCommand& command, Console& console) {
  command.execute(console.reporter(command.shows_progress),
                  [&](const Experiment& experiment, const RunOutcome& outcome) {
                    console.print(outcome_text(command, experiment, outcome, console.warnings()));
                  });
  return 0;
}

}  // namespace rackcast::cli
