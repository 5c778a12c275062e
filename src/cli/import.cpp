#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/text_table.hpp"

namespace rackcast::cli {
namespace {

std::string account_text(const ImportResult& result) {
  std::vector<TextRow> rows{{"records read", with_thousands(result.account.records)},
                            {result.is_workload ? "tasks made" : "rows made", with_thousands(result.account.made)}};
  if (result.is_workload) rows.push_back({"cut to their time limit", with_thousands(result.account.cut)});
  for (const auto& [reason, count] : result.account.skipped)
    rows.push_back({"skipped: " + reason, with_thousands(count)});
  return text_table(rows, "lr");
}

}  // namespace

int run_import(const ImportCommand& command, Console& console) {
  const ImportResult result = command.execute(console.reporter());
  console.print(fmt("{}Wrote {}\n", account_text(result), command.request.output.string()));
  return 0;
}

}  // namespace rackcast::cli
