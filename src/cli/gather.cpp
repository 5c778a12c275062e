#include "store/gather.hpp"

#include "cli/command.hpp"
#include "cli/summary_text.hpp"
#include "commands/study_commands.hpp"
#include "study/report.hpp"

namespace rackcast::cli {
namespace {

int run_gather(const GatherCommand& command, Console& console) {
  const StudyResults results = gather_study(command.results, console.reporter(false),
                                            command.writes_report ? write_study_report : ReportWriter());
  console.print(results_text(results, command.shows_summary));
  return 0;
}

}  // namespace

Command gather_command() {
  return command_of("gather", "Write the summary of a study that was run in shards", run_gather);
}

}  // namespace rackcast::cli
