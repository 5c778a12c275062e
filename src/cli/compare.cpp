#include "cli/commands.hpp"
#include "cli/comparison_text.hpp"
#include "results/compare/comparison_formats.hpp"

namespace rackcast::cli {

int run_compare(const CompareCommand& command, Console& console) {
  const auto show = [&](const ComparedStudy& study, const Comparison& comparison) {
    if (command.prints_json) {
      console.print(comparison_json(comparison));
    } else if (command.prints_csv) {
      console.print(comparison_csv(comparison));
    } else if (!comparison.scenarios.empty()) {
      console.print(compared_rows_text(comparison, comparison.scenarios.size()));
      console.print(spread_text(comparison) + terms_text(study, comparison));
    }
  };
  return console.exit_status_after(command.execute(console.reporter(false), show));
}

}  // namespace rackcast::cli
