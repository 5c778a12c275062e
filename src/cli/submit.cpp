#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/summary_text.hpp"
#include "store/gather.hpp"
#include "study/report.hpp"

namespace rackcast::cli {

int run_submit(const SubmitCommand& command, Console& console) {
  SubmitOptions options = command.request;
  options.program = std::filesystem::read_symlink("/proc/self/exe");
  ThreadPool pool(available_cores());
  const Reporter reporter = console.reporter(false);
  const Experiment experiment(options.source, pool, reporter);
  const SlurmSubmission submission = prepare_submission(experiment, options, pool, reporter);
  if (submission.shards.empty()) {
    console.print("Every run has finished, so there is nothing to submit\n");
    if (!options.is_dry_run)
      console.print(results_text(gather_study(experiment.results_folder(), reporter, write_study_report), true,
                                 reporter.warnings));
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
  if (command.waits) {
    console.print(results_text(await_gathering(submission, array, reporter), true, reporter.warnings));
  } else {
    console.print(fmt("Submitted job {}: it gathers the results in {}\n",
                      submit_gathering(submission, array, reporter).id, experiment.results_folder().string()));
  }
  return 0;
}

}  // namespace rackcast::cli
