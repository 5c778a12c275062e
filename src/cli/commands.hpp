#pragma once

#include "cli/console.hpp"
#include "commands/climate_commands.hpp"
#include "commands/compare_command.hpp"
#include "commands/import_command.hpp"
#include "commands/study_commands.hpp"
#include "commands/twin_command.hpp"

namespace rackcast::cli {

// Each function carries out a command, prints its result and returns the exit status.
int run_run(const RunCommand& command, Console& console);
int run_validate(const InspectCommand& command, Console& console);
int run_show(const InspectCommand& command, Console& console);
int run_init(const InitCommand& command, Console& console);
int run_submit(const SubmitCommand& command, Console& console);
int run_gather(const GatherCommand& command, Console& console);
int run_compare(const CompareCommand& command, Console& console);
int run_report(const ReportCommand& command, Console& console);
int run_size(const SizeCommand& command, Console& console);
int run_fit(const FitCommand& command, Console& console);
int run_twin(const TwinCommand& command, Console& console);
int run_metrics(const MetricsCommand& command, Console& console);
int run_workflow(const WorkflowCommand& command, Console& console);
int run_forecast(const ForecastCommand& command, Console& console);
int run_import(const ImportCommand& command, Console& console);

// A line for each workload, with its tasks and the unit of its memory.
[[nodiscard]] std::string workload_lines(const Experiment& experiment);

}  // namespace rackcast::cli
