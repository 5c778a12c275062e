#include "study/stored_runs.hpp"

#include <algorithm>

#include "io/parquet_reader.hpp"
#include "study/results_folder.hpp"

namespace rackcast {

std::vector<std::pair<std::int64_t, std::int64_t>> runs_without_tables(const std::filesystem::path& folder) {
  const ResultsLayout layout{folder};
  const ParquetReader summary(layout.summary_parquet());
  for (const char* name : {"scenario", "seed"}) summary.require(name);
  std::vector<std::pair<std::int64_t, std::int64_t>> runs;
  const std::optional<StudyOutline> outline = read_outline(layout);
  if (std::error_code error; !outline || !exists(folder / "raw-output", error)) return runs;
  RunRecords records;
  for (std::size_t shard = 0; shard < std::min(outline->terms.journals(), outline->grid.size()); ++shard) {
    add_journal_records(records, layout, *outline, shard);
  }
  for (const auto& [run, record] : records) {
    if (!record.tables) runs.emplace_back(record.scenario, record.seed);
  }
  return runs;
}

}  // namespace rackcast
