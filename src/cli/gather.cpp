#include "store/gather.hpp"

#include "cli/commands.hpp"
#include "cli/summary_text.hpp"
#include "study/report.hpp"

namespace rackcast::cli {

int run_gather(const GatherCommand& command, Console& console) {
  const StudyResults results = gather_study(command.results, console.reporter(false),
                                            command.writes_report ? write_study_report : ReportWriter());
  console.print(results_text(results, command.shows_summary, console.warnings()));
  return 0;
}

}  // namespace rackcast::cli
