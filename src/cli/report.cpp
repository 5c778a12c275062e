#include "study/report.hpp"

#include "base/text.hpp"
#include "cli/commands.hpp"

namespace rackcast::cli {

int run_report(const ReportCommand& command, Console& console) {
  const std::filesystem::path file =
      rewrite_study_report(command.results, {.baseline = command.baseline}, console.reporter(false));
  console.print(fmt("The report is in {}\n", file.string()));
  return 0;
}

}  // namespace rackcast::cli
