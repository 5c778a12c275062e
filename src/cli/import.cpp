#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/text_table.hpp"

namespace rackcast::cli {
namespace {

std::string account_text(const ImportResult& result) {
  std::vector<TextRow> rows{{"records read", count_text(result.account.records)},
                            {result.is_workload ? "tasks made" : "rows made", count_text(result.account.made)}};
  if (result.is_workload) rows.push_back({"cut to their time limit", count_text(result.account.cut)});
  for (const auto& [reason, count] : result.account.skipped) rows.push_back({"skipped: " + reason, count_text(count)});
  return text_table(rows, "lr");
}

}  // namespace

int run_import(const ImportCommand& command, Console& console) {
  const ImportResult result = command.execute(console.reporter());
  console.print(fmt("{}Wrote {}\n", account_text(result), command.request.output.string()));
  return 0;
}

}  // namespace rackcast::cli
