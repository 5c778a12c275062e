#include "study/submit.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "io/child_process.hpp"
#include "io/safe_file.hpp"
#include "study/gather.hpp"

namespace rackcast {
namespace {

std::string shell_word(std::string_view text) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";
  if (!text.empty() && text.find_first_not_of(plain) == std::string_view::npos) return std::string(text);
  std::string word = "'";
  for (const char letter : text) {
    word += letter;
    if (letter == '\'') word += "\\''";
    // sbatch refuses a script in which a line feed follows.
    if (letter == '\r') word += "''";
  }
  return word + "'";
}

std::string shell_words(std::span<const std::string> words) {
  std::vector<std::string> quoted(words.size());
  std::ranges::transform(words, quoted.begin(), shell_word);
  return join(quoted, " ");
}

// So that it cannot be taken for an option.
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

std::string after_any_end_of(std::string_view array_id) { return fmt("--dependency=afterany:{}", array_id); }

// The last line is "ID" or "ID;CLUSTER". A site may print others before it.
std::optional<std::string> job_id_in(std::string_view output) {
  const std::string_view line = trim(output).substr(trim(output).rfind('\n') + 1);
  const std::string_view id = line.substr(0, line.find(';'));
  if (id.empty() || id.find_first_not_of("0123456789") != std::string_view::npos) return std::nullopt;
  return std::string(id);
}

std::string accepted_id(const ChildOutcome& outcome, std::string_view job, Warnings& warnings) {
  const std::optional<std::string> id = job_id_in(outcome.output);
  if (!id) {
    const std::string answer = outcome.errors + outcome.output;
    throw InputError(
        fmt("Slurm did not accept {}\n{}", job, trim(answer).empty() ? "sbatch gave no reason" : trim(answer)));
  }
  if (!trim(outcome.errors).empty()) warnings.add(std::string(trim(outcome.errors)));
  return *id;
}

std::string gathering_in_words(const SlurmSubmission& submission, std::string_view array_id) {
  return fmt("the job that gathers; when job {} has ended, use {}", array_id, gather_command_line(submission.folder));
}

}  // namespace

std::string gather_command_line(const std::filesystem::path& folder) {
  return "rackcast gather " + shell_word(path_argument(folder));
}

SlurmSubmission prepare_submission(const Experiment& experiment, const SubmitOptions& options, ThreadPool& pool,
                                   const Sinks& sinks) {
  refuse_unnamed(experiment, "submit");
  const Study study = plan_study(experiment, options.shards, !options.is_summary_only, pool, sinks);
  std::optional<ResultsClaim> claim;
  if (!options.is_dry_run) claim.emplace(study, std::nullopt, sinks);
  const RunRecords finished = find_finished_runs(study);
  SlurmSubmission submission{.folder = study.folder()};
  for (std::size_t shard = 0; shard < options.shards; ++shard) {
    const std::size_t missing = study.missing_runs(shard, finished).size();
    submission.missing_runs += missing;
    if (missing > 0) submission.shards.push_back(shard);
  }
  if (submission.shards.empty()) return submission;
  submission.array = slurm_job(experiment, options, "shard",
                               {"shard-%a-job-%A.log", "shard-$SLURM_ARRAY_TASK_ID-job-$SLURM_ARRAY_JOB_ID.log"},
                               shard_arguments(options));
  submission.array.options.push_back("--array=" + as_ranges(submission.shards));
  submission.gathering = slurm_job(experiment, options, "gather", {"gather-job-%j.log", "gather-job-$SLURM_JOB_ID.log"},
                                   "gather " + shell_word(path_argument(study.folder())));
  if (options.is_dry_run) return submission;
  make_folders(submission.array.file.parent_path());
  for (const SlurmJob* job : {&submission.array, &submission.gathering}) write_file(job->file, job->script);
  return submission;
}

std::string describe_jobs(const SlurmSubmission& submission) {
  return fmt("{}\n\n{}\n{}\n\n{}", shell_words(sbatch_words(submission.array)), submission.array.script,
             shell_words(sbatch_words(submission.gathering, {after_any_end_of("ARRAY_ID")})),
             submission.gathering.script);
}

std::string submit_array(const SlurmSubmission& submission, const Sinks& sinks) {
  return accepted_id(run_child(sbatch_words(submission.array), sinks.stop), "the job array", sinks.warnings);
}

std::string submit_gathering(const SlurmSubmission& submission, std::string_view array_id, const Sinks& sinks) {
  return accepted_id(run_child(sbatch_words(submission.gathering, {after_any_end_of(array_id)}), sinks.stop),
                     gathering_in_words(submission, array_id), sinks.warnings);
}

StudyResults await_gathering(const SlurmSubmission& submission, std::string_view array_id, const Sinks& sinks) {
  const ChildOutcome outcome =
      run_child(sbatch_words(submission.gathering, {after_any_end_of(array_id), "--wait"}), sinks.stop);
  static_cast<void>(accepted_id(outcome, gathering_in_words(submission, array_id), sinks.warnings));
  // Gathering here tells what is missing, or does the work of a job that was cancelled.
  std::error_code error;
  if (!outcome.has_succeeded || !exists(ResultsLayout{submission.folder}.summary_csv(), error)) {
    return gather_study(submission.folder, sinks);
  }
  StudyResults results = read_study_results(submission.folder);
  for (const std::string& warning : results.warnings) sinks.warnings.add(warning);
  return results;
}

}  // namespace rackcast
