#include "cli/metrics_call.hpp"

#include <algorithm>

#include "cli/metrics_options.hpp"
#include "climate/report/pages.hpp"

namespace rackcast::cli {

std::vector<Option> metrics_call_options() {
  std::vector<Option> options{
      {"PATH", "", "An Autosubmit experiment folder or database, sacct output, a CSV table, or a simulated run", true},
      {"--json", "", "Print one JSON object, with every job"},
      {"--report", "FILE", "Also write an HTML page with charts"},
      {"--conf", "PATH", "The configuration: an experiment folder, its conf folder or a YAML file"},
      {"--chunk-size", "N", "The length of a chunk, in --chunk-unit"},
      {"--chunk-unit", "UNIT", "The unit of --chunk-size", false, false, chunk_unit_names},
      {"--drop-outliers", "", "Leave out SIM jobs whose run time is far from the others'"}};
  std::ranges::copy(shared_metrics_options(), std::back_inserter(options));
  return options;
}

std::vector<std::string> call_metrics(const Arguments& arguments, const Reporter& reporter,
                                      const std::function<void(const Metrics&)>& show) {
  const MetricsOptions options = metrics_options_of(arguments);
  const std::string path = *arguments.text("PATH");
  const std::optional<std::string> report = arguments.text("--report");
  if (report) refuse_report_over_other_file(*report);
  History history = read_history(path, history_options_of(arguments), reporter.warnings, reporter.stop);
  const Metrics metrics = compute_metrics(std::move(history), options, reporter.warnings, reporter.stop);
  show(metrics);
  if (report) write_history_page(metrics, path, reporter.warnings, *report, reporter.stop);
  if (metrics.error.empty()) return {};
  return {metrics.error};
}

}  // namespace rackcast::cli
