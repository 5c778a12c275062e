#include "study/gather.hpp"

#include <set>

#include "base/text.hpp"
#include "io/safe_file.hpp"

namespace rackcast {
namespace {

StudyOutline outline_to_gather(const ResultsLayout& layout) {
  std::optional<StudyOutline> outline = read_outline(layout);
  if (outline) return std::move(*outline);
  std::error_code error;
  throw InputError(
      Place{layout.folder.string()},
      exists(layout.outline(), error)
          ? "journal/study.json is damaged or of another version of rackcast; run or submit the study again"
          : "no study has been begun here; the results of one are in OUTPUTFOLDER/NAME");
}

std::vector<std::size_t> missing_runs_of(const FinishedStudy& study) {
  const StudyOutline& outline = study.outline;
  std::vector<std::size_t> missing;
  for (std::size_t run = 0; run < outline.grid.size(); ++run) {
    const auto known = study.records.find(run);
    if (known == study.records.end() ||
        (outline.terms.writes_tables &&
         !known->second.has_tables_in(outline.grid.folder_of(run, study.layout.folder)))) {
      missing.push_back(run);
    }
  }
  return missing;
}

// Leaves the labels alone in the table.
std::vector<std::int64_t> take_shards(SummaryTable& labels, const ResultsLayout& layout, std::size_t runs) {
  Column shards = std::move(labels.columns.back());
  labels.columns.pop_back();
  if (shards.name != "shard" || shards.integers.size() != runs) {
    throw InputError(Place{layout.run_labels().string()},
                     "is not of this study; remove journal/study.json and submit again");
  }
  return std::move(shards.integers);
}

}  // namespace

StudyResults gather_study(const std::filesystem::path& folder, const Sinks& sinks, bool writes_report) {
  FinishedStudy study{.layout = {folder}, .writes_report = writes_report};
  // Also before the claim, which would make a mistyped folder.
  if (std::error_code error; !exists(study.layout.lock(), error)) static_cast<void>(outline_to_gather(study.layout));
  const ResultsClaim claim(study.layout, sinks);
  study.outline = outline_to_gather(study.layout);
  const std::size_t runs = study.outline.grid.size();
  const std::size_t shard_count = study.outline.terms.shards;
  for (std::size_t shard = 0; shard < std::min(study.outline.terms.journals(), runs); ++shard) {
    throw_if_stopped(sinks.stop);
    add_journal_records(study.records, study.layout, study.outline, shard);
  }
  const std::vector<std::size_t> missing = missing_runs_of(study);
  if (shard_count == 0) {
    if (std::error_code error; missing.empty() && exists(study.layout.summary_csv(), error))
      return read_study_results(folder);
    throw InputError(Place{folder.string()},
                     "this study was not run in shards and is not finished; rackcast run --resume finishes it");
  }
  study.labels = read_summary_parquet(study.layout.run_labels());
  const std::vector<std::int64_t> shard_of_run = take_shards(study.labels, study.layout, runs);
  if (!missing.empty()) {
    std::set<std::size_t> shards;
    for (const std::size_t run : missing) shards.insert(static_cast<std::size_t>(shard_of_run[run]));
    throw InputError(
        Place{folder.string()},
        fmt("{} of {} {} missing, in {} {} of {}; submit again, or use rackcast run --shard {}/{} --resume",
            with_thousands(std::ssize(missing)), count_of(runs, "run"), missing.size() == 1 ? "is" : "are",
            shards.size() == 1 ? "shard" : "shards", as_ranges(std::vector(shards.begin(), shards.end())), shard_count,
            *shards.begin(), shard_count));
  }
  study.write_tracker = [draft = study.layout.tracker_draft()](const std::filesystem::path& file) {
    copy_file_safely(draft, file);
  };
  return write_study_files(std::move(study), sinks);
}

}  // namespace rackcast
