#include "study/report.hpp"

#include <algorithm>

#include "results/report/digest.hpp"
#include "results/report/page.hpp"
#include "results/report/study_page.hpp"

namespace rackcast {

bool gets_digest(const RunGrid& grid, std::size_t run) {
  if (grid.size() <= most_digests) return true;
  const std::size_t scenario = grid.scenario_of(run);
  return run % grid.seeds == 0 && (scenario * most_digests) % grid.scenarios < most_digests;
}

void write_study_report(const StudyResults& results, const RunGrid& grid, const RunRecords& records,
                        std::string_view baseline) {
  StudyPage page{.title = page_title_of(results.folder),
                 .summary = results.summary,
                 .warnings = results.warnings,
                 .baseline = baseline};
  // Runs that were taken over from an earlier study can have a digest that this one would not give them.
  for (const bool is_chosen : {true, false}) {
    for (const auto& [run, record] : records) {
      if (page.digests.size() < most_digests && is_current_digest(record.digest) &&
          gets_digest(grid, run) == is_chosen) {
        page.digests[run] = record.digest;
      }
    }
  }
  write_study_page(page, ResultsLayout{results.folder}.report());
}

std::filesystem::path rewrite_study_report(const std::filesystem::path& folder, std::string_view baseline,
                                           const Sinks& sinks) {
  const ResultsLayout layout{folder};
  if (std::error_code error; !exists(layout.summary_parquet(), error)) {
    throw InputError(Place{folder.string()},
                     "there is no summary.parquet here; the results of a finished study are in OUTPUTFOLDER/NAME");
  }
  const ResultsClaim claim(layout, sinks);
  const StudyResults results = read_study_results(folder);
  const std::optional<StudyOutline> outline = read_outline(layout);
  const bool has_journals = outline && outline->grid.size() == results.summary.rows();
  RunRecords records;
  for (std::size_t shard = 0; has_journals && shard < std::min(outline->terms.journals(), outline->grid.size());
       ++shard) {
    throw_if_stopped(sinks.stop);
    add_journal_records(records, layout, *outline, shard);
  }
  write_study_report(results, has_journals ? outline->grid : RunGrid{}, records, baseline);
  return layout.report();
}

}  // namespace rackcast
