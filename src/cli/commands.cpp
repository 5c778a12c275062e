#include "cli/commands.hpp"

#include <initializer_list>
#include <memory>

#include "cli/command.hpp"

namespace rackcast::cli {
namespace {

// `Request` is one of the structs in src/commands.
template <class Request>
[[nodiscard]] Command command_of(std::string_view name, std::string_view summary,
                                 int (*run)(const Request&, Console&)) {
  const auto request = std::make_shared<Request>();
  return {name, summary, request->options(), [=](Console& console) { return run(*request, console); }};
}

struct CompletionCommand {
  enum class Shell : std::uint8_t { bash, zsh };
  static constexpr auto shell_names = std::to_array<std::string_view>({"bash", "zsh"});
  std::optional<Shell> shell;

  [[nodiscard]] OptionTable options() {
    return {{"SHELL", "", "The shell", as_choice(shell, shell_names), Occurs::once}};
  }
};

int run_completion(const CompletionCommand& command, Console& console) {
  const auto script_of = command.shell == CompletionCommand::Shell::bash ? bash_completion : zsh_completion;
  console.print(script_of(all_commands()));
  return 0;
}

}  // namespace

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  const auto add_group = [&](std::string_view heading, std::initializer_list<Command> group) {
    for (const Command& command : group) commands.emplace_back(command).group = heading;
  };
  add_group(
      "PREPARE AN EXPERIMENT",
      {command_of("init", "Write a small experiment to start from", run_init),
       command_of("import", "Turn a job log, a workflow or grid data into a trace", run_import),
       command_of("validate", "Check an experiment, its topologies and its traces, without simulating", run_validate),
       command_of("show", "Show an experiment's scenarios, hardware, workloads and size of output", run_show)});
  add_group("SIMULATE", {command_of("run", "Simulate an experiment and write its results", run_run),
                         command_of("submit", "Hand what is missing of a study to Slurm, as a job array", run_submit),
                         command_of("gather", "Write the summary of a study that was run in shards", run_gather)});
  add_group("ANSWER A QUESTION",
            {command_of("compare", "Compare a study's runs with a baseline, and find the best", run_compare),
             command_of("size", "Find the least value of a setting that meets some bounds", run_size),
             command_of("report", "Write the HTML report of a finished study again", run_report)});
  add_group("MATCH A REAL SITE",
            {command_of("fit", "Compare simulated power with a meter's readings, and fit the power model", run_fit),
             command_of("twin", "Make a model of a Slurm site from its own files, and state its error", run_twin)});
  add_group("MEASURE AND PLAN A CLIMATE EXPERIMENT",
            {command_of("metrics", "Give SYPD, ASYPD, RSYPD, CHSY and JPSY from a job history", run_metrics),
             command_of("workflow", "Expand an Autosubmit configuration into its jobs and edges", run_workflow),
             command_of("forecast", "Forecast the duration, cost and metrics of a climate experiment", run_forecast)});
  add_group("SET UP THE SHELL",
            {command_of("completion", "Print the script that completes these commands in a shell", run_completion)});
  return commands;
}

}  // namespace rackcast::cli
