#include "study/run.hpp"

#include "base/number_text.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/experiment_options.hpp"
#include "cli/shared_options.hpp"
#include "cli/summary_text.hpp"
#include "cli/workload_text.hpp"
#include "study/submit.hpp"

namespace rackcast::cli {
namespace {

Shard parse_shard(const std::string& written) {
  const std::vector<std::string_view> parts = split(written, '/');
  const auto index = whole_text_as<std::size_t>(parts.front());
  const auto count = whole_text_as<std::size_t>(parts.back());
  if (parts.size() != 2 || !index || !count || *index >= *count || *count > most_shards) {
    throw UsageError(fmt("--shard is {}; it must be I/N, with I from 0 to N - 1 and N at most {}, such as 0/4",
                         in_quotes(written), most_shards));
  }
  return {.index = *index, .count = *count};
}

int run_study(const Arguments& arguments, Console& console) {
  const RunOptions options{.is_summary_only = arguments.has("--summary-only"),
                           .resumes = arguments.has("--resume"),
                           .shard = arguments.text("--shard").transform(parse_shard),
                           .writes_report = !arguments.has("--no-report")};
  ThreadPool pool(threads_of(arguments));
  const Reporter reporter = console.reporter(!arguments.has("--no-progress"));
  const Experiment experiment(experiment_source_of(arguments), pool, reporter);
  const RunOutcome outcome = run_experiment(experiment, options, pool, reporter);
  std::string text = workload_lines(experiment);
  if (outcome.has_moved_results) {
    text += fmt("The earlier results are in {}\n", ResultsLayout{experiment.results_folder()}.previous().string());
  }
  if (options.shard) text += fmt("Shard {} of {}: ", options.shard->index, options.shard->count);
  if (options.shard || options.resumes) {
    text += fmt("{} simulated, {} finished earlier\n", count_of(outcome.simulated, "run"),
                with_thousands(static_cast<long long>(outcome.skipped)));
  }
  text += outcome.results ? results_text(*outcome.results, !arguments.has("--no-summary"))
                          : fmt("After the last shard: {}\n", gather_command_line(experiment.results_folder()));
  console.print(text);
  return 0;
}

}  // namespace

Command run_command() {
  return {"run", "Simulate an experiment and write its results",
          with_experiment_options({
              output_option,
              parallelism_option,
              summary_only_option,
              {"--resume", "", "Skip the runs that have finished with the same settings and inputs"},
              {"--shard", "I/N", "Make only part I of N, counted from 0; rackcast gather joins the parts"},
              no_progress_option,
              no_summary_option,
              {"--no-report", "", "Write no report.html, and keep no series for a later one"},
          }),
          run_study};
}

}  // namespace rackcast::cli
