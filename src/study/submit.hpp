#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/reporter.hpp"
#include "base/thread_pool.hpp"
#include "config/experiment.hpp"
#include "store/study_files.hpp"
#include "study/sbatch.hpp"
#include "study/study.hpp"

namespace rackcast {

struct SubmitOptions {
  std::filesystem::path program;  // rackcast, as the nodes find it.
  ExperimentSource source;
  std::size_t shards = 1;
  std::optional<std::int64_t> most_running_shards;
  bool is_summary_only = false;
  bool is_dry_run = false;                  // Nothing is written.
  std::vector<std::string> sbatch_options;  // For both jobs.
};

struct SlurmJob {
  std::filesystem::path file;
  std::string script;
  std::vector<std::string> options;
};

// What is still to be done of a study, as jobs for Slurm.
struct SlurmSubmission {
  Study study;
  std::size_t missing_runs = 0;
  std::vector<std::size_t> shards;  // The shards with missing runs. If there is none, no job is needed.
  SlurmJob array;
  SlurmJob gathering;  // It does not yet say which job it waits for.
};

// Writes the scripts into the results folder. Earlier results stay as they are until Slurm has accepted the array.
[[nodiscard]] SlurmSubmission prepare_submission(const Experiment& experiment, const SubmitOptions& options,
                                                 ThreadPool& pool, const Reporter& reporter);

// What a user would type to gather the study in `folder`.
[[nodiscard]] std::string gather_command_line(const std::filesystem::path& folder);

// Both scripts, each after the command that would submit it.
[[nodiscard]] std::string describe_jobs(const SlurmSubmission& submission);

[[nodiscard]] AcceptedJob submit_array(const SlurmSubmission& submission, const Reporter& reporter);
[[nodiscard]] AcceptedJob submit_gathering(const SlurmSubmission& submission, const AcceptedJob& array,
                                           const Reporter& reporter);

// Submits the job that gathers, and waits for its end. Refuses as `gather_study` does.
[[nodiscard]] StudyResults await_gathering(const SlurmSubmission& submission, const AcceptedJob& array,
                                           const Reporter& reporter);

}  // namespace rackcast
