#include "study/submit.hpp"

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "io/files/safe_file.hpp"
#include "store/gather.hpp"
#include "store/results_lock.hpp"
#include "study/overview.hpp"
#include "study/report.hpp"

namespace rackcast {
namespace {

std::string shell_word(std::string_view text) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";
  if (!text.empty() && text.find_first_not_of(plain) == std::string_view::npos) return std::string(text);
  std::string word = "'";
  for (const char letter : text) {
    word += letter;
    if (letter == '\'') word += "\\''";
    // sbatch refuses a script with a DOS line end, and obeys any line that starts with #PBS or #BSUB.
    if (letter == '\r' || letter == '\n') word += "''";
  }
  return word + "'";
}

std::string shell_words(std::span<const std::string> words) {
  return join(words | std::views::transform(shell_word) | std::ranges::to<std::vector>(), " ");
}

// A path that starts with "-" gets "./" before it, so that it is not taken for an option.
std::string path_argument(const std::filesystem::path& path) {
  return path.string().starts_with('-') ? "./" + path.string() : path.string();
}

struct JobLog {
  std::string_view pattern;  // For sbatch.
  std::string_view name;     // The same for the shell.
};

// Paths stay as the user wrote them, and the job starts where the user stood, so it finds the same inputs.
SlurmJob slurm_job(const Experiment& experiment, const SubmitOptions& options, std::string_view name, JobLog log,
                   std::string_view arguments) {
  const std::filesystem::path folder = absolute(experiment.results_folder()) / "slurm";
  SlurmJob job{.file = folder / fmt("{}.sh", name), .script = "#!/bin/sh\n"};
  std::string output;
  if (folder.string().contains('\\')) {
    // No pattern of sbatch can hold both a backslash and the number of the job.
    output = "/dev/null";
    job.script += fmt("exec >{}/\"{}\" 2>&1\n", shell_word(folder.string()), log.name);
  } else {
    for (const char letter : folder.string()) output.append(letter == '%' ? 2 : 1, letter);
    output += fmt("/{}", log.pattern);
  }
  job.script += fmt("cd {} || exit 1\nexec {} {}\n", shell_word(std::filesystem::current_path().string()),
                    shell_word(options.program.string()), arguments);
  job.options = {fmt("--job-name=rackcast-{}", name), "--output=" + output};
  std::ranges::copy(options.sbatch_options, std::back_inserter(job.options));
  job.options.emplace_back("--parsable");
  return job;
}

std::string shard_arguments(const SubmitOptions& options) {
  const ExperimentSource& source = options.source;
  std::vector<std::string> words{"run", path_argument(source.file), "--resume"};
  if (options.is_summary_only) words.emplace_back("--summary-only");
  if (source.is_strict) words.emplace_back("--strict");
  if (source.output_folder) words.insert(words.end(), {"--output", path_argument(*source.output_folder)});
  if (source.input_root) words.insert(words.end(), {"--input-root", path_argument(*source.input_root)});
  return fmt("{} --shard \"$SLURM_ARRAY_TASK_ID/{}\"", shell_words(words), options.shards);
}

std::vector<std::string> sbatch_words(const SlurmJob& job, std::vector<std::string> last_options = {}) {
  std::vector<std::string> words{"sbatch"};
  std::ranges::copy(job.options, std::back_inserter(words));
  std::ranges::move(last_options, std::back_inserter(words));
  words.push_back(job.file.string());
  return words;
}

// A job's number means something only on its own cluster.
std::vector<std::string> after_any_end_of(const AcceptedJob& array) {
  std::vector<std::string> options{"--dependency=afterany:" + array.id};
  if (!array.cluster.empty()) options.push_back("--clusters=" + array.cluster);
  return options;
}

// Sets the folder up as each shard would, even beside shards that have begun. If no shard ever begins, `gather` must
// not find an earlier study there.
void set_up_for_shards(const Study& study, const Reporter& reporter) {
  const std::size_t number_of_no_shard = study.key.shards;
  const ResultsLock lock(study, number_of_no_shard, reporter);
  if (!lock.has_moved_results()) return;
  reporter.warnings.add(Place{study.folder().string()},
                        fmt("held results of other inputs, which are now in {}", study.layout.previous().string()));
}

AcceptedJob start_gathering(const SlurmSubmission& submission, const AcceptedJob& array, bool waits,
                            const Reporter& reporter) {
  set_up_for_shards(submission.study, reporter);
  std::vector<std::string> options = after_any_end_of(array);
  if (waits) options.emplace_back("--wait");
  return run_sbatch(sbatch_words(submission.gathering, std::move(options)),
                    fmt("the job that gathers; when job {} has ended, use {}", array.id,
                        gather_command_line(submission.study.folder())),
                    reporter);
}

}  // namespace

std::string gather_command_line(const std::filesystem::path& folder) {
  return "rackcast gather " + shell_word(path_argument(folder));
}

SlurmSubmission prepare_submission(const Experiment& experiment, const SubmitOptions& options, ThreadPool& pool,
                                   const Reporter& reporter) {
  refuse_unnamed(experiment, "submit");
  if (!options.is_summary_only) warn_of_huge_output(experiment, reporter.warnings);
  SlurmSubmission submission{plan_study(experiment, options.shards, !options.is_summary_only, pool, reporter)};
  const Study& study = submission.study;
  std::optional<ResultsLock> lock;
  if (!options.is_dry_run) lock.emplace(study.layout, reporter);
  const RunRecords finished = find_finished_runs(study);
  for (std::size_t shard = 0; shard < options.shards; ++shard) {
    const std::size_t missing = study.missing_runs(shard, finished).size();
    submission.missing_runs += missing;
    if (missing > 0) submission.shards.push_back(shard);
  }
  if (submission.shards.empty()) {
    lock.reset();
    if (!options.is_dry_run) set_up_for_shards(study, reporter);
    return submission;
  }
  submission.array = slurm_job(experiment, options, "shard",
                               {"shard-%a-job-%A.log", "shard-$SLURM_ARRAY_TASK_ID-job-$SLURM_ARRAY_JOB_ID.log"},
                               shard_arguments(options));
  submission.array.options.push_back("--array=" + as_ranges(submission.shards));
  if (options.most_running_shards) submission.array.options.back() += fmt("%{}", *options.most_running_shards);
  submission.gathering = slurm_job(experiment, options, "gather", {"gather-job-%j.log", "gather-job-$SLURM_JOB_ID.log"},
                                   "gather " + shell_word(path_argument(study.folder())));
  if (options.is_dry_run) return submission;
  make_folders(submission.array.file.parent_path());
  for (const SlurmJob* job : {&submission.array, &submission.gathering}) write_file(job->file, job->script);
  return submission;
}

std::string describe_jobs(const SlurmSubmission& submission) {
  return fmt("{}\n\n{}\n{}\n\n{}", shell_words(sbatch_words(submission.array)), submission.array.script,
             shell_words(sbatch_words(submission.gathering, after_any_end_of({"ARRAY_ID"}))),
             submission.gathering.script);
}

AcceptedJob submit_array(const SlurmSubmission& submission, const Reporter& reporter) {
  return run_sbatch(sbatch_words(submission.array), "the job array", reporter);
}

AcceptedJob submit_gathering(const SlurmSubmission& submission, const AcceptedJob& array, const Reporter& reporter) {
  return start_gathering(submission, array, false, reporter);
}

StudyResults await_gathering(const SlurmSubmission& submission, const AcceptedJob& array, const Reporter& reporter) {
  const ResultsLayout& layout = submission.study.layout;
  const bool has_gathered = start_gathering(submission, array, true, reporter).has_succeeded;
  // Gathering here tells what is missing, or does the work of a job that was cancelled.
  if (std::error_code is_absent; !has_gathered || !exists(layout.summary_csv(), is_absent)) {
    return gather_study(layout.folder, reporter, write_study_report);
  }
  StudyResults results = read_study_results(layout.folder);
  for (const std::string& warning : results.warnings) reporter.warnings.add(warning);
  return results;
}

}  // namespace rackcast
