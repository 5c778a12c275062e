#include "study/report.hpp"

#include "base/text.hpp"
#include "cli/command.hpp"
#include "commands/study_commands.hpp"

namespace rackcast::cli {
namespace {

int run_report(const ReportCommand& command, Console& console) {
  const std::filesystem::path file = rewrite_study_report(command.results, command.baseline, console.reporter(false));
  console.print(fmt("The report is in {}\n", file.string()));
  return 0;
}

}  // namespace

Command report_command() { return command_of("report", "Write the HTML report of a finished study again", run_report); }

}  // namespace rackcast::cli
