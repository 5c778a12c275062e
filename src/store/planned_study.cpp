#include "store/planned_study.hpp"

#include <map>
#include <tuple>
#include <utility>

namespace rackcast {

std::vector<PlannedRun> Study::missing_runs(std::size_t shard, const RunRecords& finished) const {
  std::vector<PlannedRun> missing;
  for (const PlannedRun& planned : runs_of_shard(shard)) {
    const auto known = finished.find(planned.run);
    if (known == finished.end() ||
        (key.writes_tables && !known->second.has_tables_in(grid.folder_of(planned.run, folder())))) {
      missing.push_back(planned);
    }
  }
  return missing;
}

RunRecords find_finished_runs(const Study& study) {
  std::map<std::tuple<Fingerprint, std::int64_t, std::int64_t>, RunRecord> recorded;
  for (const std::filesystem::path& journal : study.layout.journals()) {
    read_journal(journal, [&](RunRecord record) {
      const std::tuple key(record.inputs, record.seed, record.scenario);
      recorded[key] = std::move(record);
    });
  }
  RunRecords finished;
  for (std::size_t run = 0; run < study.grid.size(); ++run) {
    const auto scenario = static_cast<std::int64_t>(study.grid.scenario_of(run));
    const Fingerprint& inputs = study.scenario_inputs[study.grid.scenario_of(run)];
    const std::int64_t seed = study.grid.seed_of(run);
    auto found = recorded.find({inputs, seed, scenario});
    if (found == recorded.end()) found = recorded.lower_bound({inputs, seed, 0});
    if (found == recorded.end() || found->second.inputs != inputs || found->second.seed != seed) continue;
    RunRecord& record = finished[run] = found->second;
    // Under another number its figures still hold, but its tables are in another run's folder.
    if (std::exchange(record.scenario, scenario) != scenario) record.tables.reset();
  }
  return finished;
}

}  // namespace rackcast
