#include "study/report.hpp"

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/shared_options.hpp"

namespace rackcast::cli {
namespace {

int run_report(const Arguments& arguments, Console& console) {
  const std::filesystem::path file = rewrite_study_report(
      *arguments.text("RESULTS"), arguments.text("--baseline").value_or("0"), console.reporter(false));
  console.print(fmt("The report is in {}\n", file.string()));
  return 0;
}

}  // namespace

Command report_command() {
  return {.name = "report",
          .summary = "Write the HTML report of a finished study again",
          .options = {results_argument,
                      {"--baseline", "SCENARIO|PATH=VALUE",
                       "Compare each run with this scenario, or with the run that differs only in having this value"}},
          .run = run_report};
}

}  // namespace rackcast::cli
