#include "store/gather.hpp"

#include <set>

#include "base/text.hpp"
#include "io/files/safe_file.hpp"
#include "results/report/page.hpp"
#include "store/results_lock.hpp"
#include "store/stored_tails.hpp"

namespace rackcast {
namespace {

StudyManifest manifest_to_gather(const ResultsLayout& layout) {
  std::optional<StudyManifest> manifest = read_manifest(layout);
  if (manifest) return std::move(*manifest);
  if (std::error_code is_absent; !exists(layout.manifest(), is_absent)) {
    refuse_results_folder(layout.folder, "no study has been begun here");
  }
  throw InputError(Place{layout.folder.string()},
                   "journal/study.json is damaged or of another version of rackcast; run or submit the study again");
}

struct MissingRuns {
  std::vector<std::size_t> numbers;
  std::string damage;  // A line about the first damaged table, if there is one.
};

MissingRuns missing_runs_of(const FinishedStudy& study) {
  const StudyManifest& manifest = study.manifest;
  MissingRuns missing;
  for (std::size_t run = 0; run < manifest.grid.size(); ++run) {
    const auto known = study.records.find(run);
    if (known == study.records.end() || (manifest.key.writes_tables && !known->second.tables)) {
      missing.numbers.push_back(run);
    } else if (manifest.key.writes_tables) {
      const auto table = known->second.damaged_table_in(manifest.grid.folder_of(run, study.layout.folder));
      if (table) missing.numbers.push_back(run);
      if (table && missing.damage.empty()) missing.damage = fmt("\n{}: is not as its run left it", table->string());
    }
  }
  return missing;
}

[[noreturn]] void refuse_damaged_file(const std::filesystem::path& file) {
  throw InputError(Place{file.string()}, fmt("is missing or damaged; {}", how_to_mend_results));
}

// A study without shards was gathered by its own process, unless that process was cut off.
StudyResults results_of_one_process(FinishedStudy& study, const MissingRuns& missing, Warnings& warnings) {
  const ResultsLayout& layout = study.layout;
  if (std::error_code is_absent; !missing.numbers.empty() || !exists(layout.summary_csv(), is_absent)) {
    throw InputError(
        Place{layout.folder.string()},
        "this study was not run in shards and is not finished; rackcast run EXPERIMENT --resume finishes it" +
            missing.damage);
  }
  StudyResults results = read_study_results(layout.folder);
  if (const auto file = damaged_study_file(results)) refuse_damaged_file(*file);
  if (study.write_report && !is_whole_page(layout.report())) {
    study.write_report(results, study.manifest.grid, study.records, warnings);
  }
  return results;
}

// Removes the column `shard` from the stored labels, and returns its values.
std::vector<std::int64_t> take_shards(SummaryTable& labels, const ResultsLayout& layout, std::size_t runs) {
  Column shards = std::move(labels.columns.back());
  labels.columns.pop_back();
  if (shards.name != "shard" || shards.integers.size() != runs) {
    throw InputError(Place{layout.run_labels().string()},
                     "is not of this study; remove journal/study.json and submit again");
  }
  return std::move(shards.integers);
}

[[noreturn]] void refuse_missing_runs(const FinishedStudy& study, const MissingRuns& missing,
                                      std::span<const std::int64_t> shard_of_run) {
  std::set<std::size_t> shards;
  for (const std::size_t run : missing.numbers) shards.insert(static_cast<std::size_t>(shard_of_run[run]));
  const std::size_t count = study.manifest.key.shards;
  throw InputError(
      Place{study.layout.folder.string()},
      fmt("{} of {} {} missing, in {} {} of {}; submit again, or use rackcast run EXPERIMENT --shard {}/{} --resume{}",
          with_thousands(std::ssize(missing.numbers)), count_of(shard_of_run.size(), "run"),
          missing.numbers.size() == 1 ? "is" : "are", shards.size() == 1 ? "shard" : "shards",
          as_ranges(std::vector(shards.begin(), shards.end())), count, *shards.begin(), count, missing.damage));
}

}  // namespace

StudyResults gather_study(const std::filesystem::path& folder, const Reporter& reporter,
                          const ReportWriter& write_report) {
  FinishedStudy study{.layout = {folder}, .write_report = write_report};
  const ResultsLayout& layout = study.layout;
  // Taking the lock would create a mistyped folder, so a folder without a lock file is checked first.
  if (std::error_code error; !exists(layout.lock(), error)) static_cast<void>(manifest_to_gather(layout));
  const ResultsLock lock(layout, reporter);
  study.manifest = manifest_to_gather(layout);
  study.records = read_journals(layout, study.manifest, reporter.stop);
  const MissingRuns missing = missing_runs_of(study);
  if (study.manifest.key.shards == 0) return results_of_one_process(study, missing, reporter.warnings);
  if (!is_whole_parquet(layout.run_labels())) refuse_damaged_file(layout.run_labels());
  if (!is_whole_tracker(layout.tracker_for_gather())) refuse_damaged_file(layout.tracker_for_gather());
  study.labels = read_summary_parquet(layout.run_labels());
  const std::vector<std::int64_t> shard_of_run = take_shards(study.labels, layout, study.manifest.grid.size());
  if (!missing.numbers.empty()) refuse_missing_runs(study, missing, shard_of_run);
  // The runs of release 0.2.0 have no net figures, and so need no tails.
  if (study.records.begin()->second.summary["accounted_s"]) {
    study.tails = read_tails(layout, study.manifest.grid.scenarios);
    if (!study.tails)
      refuse_damaged_file(is_whole_parquet(layout.tail_traces()) ? layout.tails() : layout.tail_traces());
  }
  study.write_tracker = [copy = layout.tracker_for_gather()](const std::filesystem::path& file) {
    copy_file_safely(copy, file);
  };
  return write_study_files(std::move(study), reporter);
}

}  // namespace rackcast
