#include "traces/import/import.hpp"

#include <array>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/text_table.hpp"

namespace rackcast::cli {
namespace {

// In the order of SwfProcessors.
constexpr std::array<std::string_view, 2> swf_processor_names{"allocated", "requested"};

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

int run_import(const Arguments& arguments, Console& console) {
  const auto inputs = arguments.all("INPUT");
  const auto processors = arguments.choice("--processors", swf_processor_names).transform([](std::size_t index) {
    return static_cast<SwfProcessors>(index);
  });
  const ImportRequest request{.format = *arguments.text("FORMAT"),
                              .inputs = {inputs.begin(), inputs.end()},
                              .output = *arguments.text("--output"),
                              .options = {.core_speed_mhz = arguments.positive_number("--core-speed"),
                                          .cores_per_node = arguments.integer("--cores-per-node", 1, INT32_MAX),
                                          .gpu_usage_mhz = arguments.positive_number("--gpu-usage"),
                                          .processors = processors},
                              .takes_direct_intensity = arguments.has("--direct")};
  if (const auto fault = fault_of_request(request)) throw UsageError(*fault);
  const ImportResult result = import_trace(request, console.reporter());
  console.print(fmt("{}Wrote {}\n", account_text(result), request.output.string()));
  return 0;
}

}  // namespace

Command import_command() {
  return {.name = "import",
          .summary = "Turn a job log, a workflow or grid data into a trace",
          .options = {{"FORMAT", "", "What the input is", true, false, import_format_names()},
                      {"INPUT", "", "The file, which may be gzipped, or the folder; several files for electricitymaps",
                       true, true},
                      {"-o,--output", "PATH", "The workload's folder, or the carbon trace's .parquet file", true},
                      {"--core-speed", "MHZ", "The speed of one core; swf, sacct, wfformat and wta need it"},
                      {"--cores-per-node", "N", "swf, wta: the cores of a node; a larger job takes several nodes"},
                      {"--processors", "WHICH", "swf: the processors that a job holds, by default the allocated ones",
                       false, false, swf_processor_names},
                      {"--gpu-usage", "MHZ", "sacct: the demand on each GPU of a job"},
                      {"--direct", "", "electricitymaps: take the direct intensity, not the life-cycle one"}},
          .run = run_import};
}

}  // namespace rackcast::cli
