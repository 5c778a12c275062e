#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "config/experiment.hpp"
#include "io/files/fingerprint.hpp"
#include "store/journal.hpp"
#include "study/plan.hpp"

namespace rackcast {

// What processes must agree on to write the same results together.
struct StudyKey {
  Fingerprint inputs;      // Of all that the summary depends on.
  std::size_t shards = 0;  // 0 if one process makes all runs.
  bool writes_tables = true;

  [[nodiscard]] std::size_t journals() const { return std::max<std::size_t>(shards, 1); }
  bool operator==(const StudyKey&) const = default;
};

// By the number of the run.
using RunRecords = std::map<std::size_t, RunRecord>;

// An experiment that is about to write its results.
struct Study {
  const Experiment& experiment;
  RunGrid grid;
  StudyKey terms;
  std::vector<PlannedRun> plan;
  std::vector<Fingerprint> scenario_inputs;
  std::vector<std::string> warnings;  // About its inputs.

  [[nodiscard]] const std::filesystem::path& folder() const { return experiment.results_folder(); }
  [[nodiscard]] std::span<const PlannedRun> runs_of_shard(std::size_t shard) const {
    return Shard{shard, terms.journals()}.of(plan);
  }
  // Those of a shard's runs that are not finished, or whose tables are wanted and gone.
  [[nodiscard]] std::vector<PlannedRun> missing_runs(std::size_t shard, const RunRecords& finished) const;
};

// Refuses an experiment whose traces have changed since it read them.
[[nodiscard]] Study plan_study(const Experiment& experiment, std::size_t shards, bool writes_tables, ThreadPool& pool,
                               const Reporter& reporter);

// Its folder would be another one each time. `option` is what needs the name.
void refuse_unnamed(const Experiment& experiment, std::string_view option);

}  // namespace rackcast
