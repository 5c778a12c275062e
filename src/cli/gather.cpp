#include "store/gather.hpp"

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/shared_options.hpp"
#include "cli/summary_text.hpp"
#include "study/report.hpp"

namespace rackcast::cli {
namespace {

int run_gather(const Arguments& arguments, Console& console) {
  const StudyResults results = gather_study(*arguments.text("RESULTS"), console.reporter(false),
                                            arguments.has("--no-report") ? ReportWriter() : write_study_report);
  console.print(results_text(results, !arguments.has("--no-summary")));
  return 0;
}

}  // namespace

Command gather_command() {
  return {.name = "gather",
          .summary = "Write the summary of a study that was run in shards",
          .options = {results_argument, no_summary_option, {"--no-report", "", "Write no report.html"}},
          .run = run_gather};
}

}  // namespace rackcast::cli
