#include "study/submit.hpp"

#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/experiment_options.hpp"
#include "cli/shared_options.hpp"
#include "cli/summary_text.hpp"
#include "store/gather.hpp"
#include "study/report.hpp"

namespace rackcast::cli {
namespace {

SubmitOptions submit_options_of(const Arguments& arguments) {
  const std::span<const std::string> passed_on = arguments.all("SBATCH_OPTION");
  for (const std::string& word : passed_on) {
    if (const auto fault = fault_of_sbatch_option(word)) throw UsageError(*fault);
  }
  if (!passed_on.empty() && !passed_on[0].starts_with('-')) {
    throw UsageError(fmt("{} is not an option of sbatch; submit takes one experiment", in_quotes(passed_on[0])));
  }
  return {.program = std::filesystem::read_symlink("/proc/self/exe"),
          .source = experiment_source_of(arguments),
          .shards = static_cast<std::size_t>(*arguments.integer("--shards", 1, most_shards)),
          .most_running_shards = arguments.integer("--throttle", 1, most_shards),
          .is_summary_only = arguments.has("--summary-only"),
          .is_dry_run = arguments.has("--dry-run"),
          .sbatch_options = {passed_on.begin(), passed_on.end()}};
}

int run_submit(const Arguments& arguments, Console& console) {
  const SubmitOptions options = submit_options_of(arguments);
  ThreadPool pool(available_cores());
  const Reporter reporter = console.reporter(false);
  const Experiment experiment(options.source, pool, reporter);
  const SlurmSubmission submission = prepare_submission(experiment, options, pool, reporter);
  if (submission.shards.empty()) {
    console.print("Every run has finished, so there is nothing to submit\n");
    if (!options.is_dry_run)
      console.print(results_text(gather_study(experiment.results_folder(), reporter, write_study_report), true));
    return 0;
  }
  if (options.is_dry_run) {
    console.print(describe_jobs(submission));
    return 0;
  }
  const AcceptedJob array = submit_array(submission, reporter);
  const std::string submitted =
      fmt("Submitted job {}: {} in {} {} of {}\n", array.id, count_of(submission.missing_runs, "run"),
          submission.shards.size() == 1 ? "shard" : "shards", as_ranges(submission.shards), options.shards);
  console.print(submitted);
  if (arguments.has("--wait")) {
    console.print(results_text(await_gathering(submission, array, reporter), true));
  } else {
    console.print(fmt("Submitted job {}: it gathers the results in {}\n",
                      submit_gathering(submission, array, reporter).id, experiment.results_folder().string()));
  }
  return 0;
}

}  // namespace

Command submit_command() {
  return {.name = "submit",
          .summary = "Hand what is missing of a study to Slurm, as a job array",
          .options = with_experiment_options({
              {"--shards", "N", "The number of parts, each one element of the array", true},
              output_option,
              summary_only_option,
              {"--throttle", "N", "The most elements that may run at once"},
              {"--wait", "", "Wait for the jobs, and print the summary"},
              {"--dry-run", "", "Print the scripts; submit and write nothing"},
              {"SBATCH_OPTION", "", "After --: options for sbatch, such as --partition=batch", false, true},
          }),
          .run = run_submit};
}

}  // namespace rackcast::cli
