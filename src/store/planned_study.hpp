#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>
#include <vector>

#include "results/summary_table.hpp"
#include "results/tails.hpp"
#include "store/results_folder.hpp"

namespace rackcast {

// A study that is about to write its results. This is all that the store knows of an experiment.
struct Study : StudyManifest {
  ResultsLayout layout;
  std::vector<PlannedRun> plan;
  std::vector<Fingerprint> scenario_inputs;  // See `RunRecord::inputs`.
  std::function<SummaryTable()> label_runs;  // Gives the columns of the summary that say which run a row is.
  std::function<void(const std::filesystem::path&)> write_tracker;
  std::function<StudyTails()> find_tails;

  [[nodiscard]] const std::filesystem::path& folder() const { return layout.folder; }
  [[nodiscard]] std::span<const PlannedRun> runs_of_shard(std::size_t shard) const {
    return Shard{shard, key.journals()}.of(plan);
  }
  // The runs of a shard that are not finished, or whose tables are wanted and gone.
  [[nodiscard]] std::vector<PlannedRun> missing_runs(std::size_t shard, const RunRecords& finished) const;
};

// The runs of a study that any journal of its folder records, under whatever study key and scenario number.
[[nodiscard]] RunRecords find_finished_runs(const Study& study);

}  // namespace rackcast
