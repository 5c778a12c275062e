#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/text_table.hpp"

namespace rackcast::cli {
namespace {

std::string account_text(const ImportResult& result) {
  std::vector<TextRow> rows;
  const auto add = [&](std::string label, std::size_t count) {
    rows.push_back({std::move(label), with_thousands(static_cast<long long>(count))});
  };
  add("records read", result.account.records);
  add(result.is_workload ? "tasks made" : "rows made", result.account.made);
  if (result.is_workload) add("cut to their time limit", result.account.cut);
  for (const auto& [reason, count] : result.account.skipped) add("skipped: " + reason, count);
  return text_table(rows, "lr");
}

}  // namespace

int run_import(const ImportCommand& command, Console& console) {
  const ImportResult result = command.execute(console.reporter());
  console.print(fmt("{}Wrote {}\n", account_text(result), command.request.output.string()));
  return 0;
}

}  // namespace rackcast::cli
