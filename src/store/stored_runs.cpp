#include "store/stored_runs.hpp"

#include "io/parquet/parquet_reader.hpp"
#include "store/results_folder.hpp"

namespace rackcast {

std::vector<std::pair<std::int64_t, std::int64_t>> runs_without_tables(const std::filesystem::path& folder) {
  const ResultsLayout layout{folder};
  const ParquetReader summary(layout.summary_parquet());
  for (const char* name : {"scenario", "seed"}) summary.require(name);
  std::vector<std::pair<std::int64_t, std::int64_t>> runs;
  const std::optional<StudyManifest> manifest = read_manifest(layout);
  if (std::error_code error; !manifest || !exists(folder / "raw-output", error)) return runs;
  for (const auto& [run, record] : read_journals(layout, *manifest, {})) {
    if (!record.tables) runs.emplace_back(record.scenario, record.seed);
  }
  return runs;
}

}  // namespace rackcast
