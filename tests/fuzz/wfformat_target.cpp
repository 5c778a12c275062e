#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"

namespace rackcast::testing {
namespace {

// The first line is the tasks of the specification, and the rest the members of the execution.
void check_wfformat(std::string_view bytes) {
  const std::size_t line_end = bytes.find('\n');
  if (line_end == std::string_view::npos) return;
  const std::string document =
      fmt(R"({{"schemaVersion": "1.5", "workflow": {{"specification": {{"tasks": [{}]}}, "execution": {{{}}}}}}})",
          bytes.substr(0, line_end), bytes.substr(line_end));
  check_import(document, read_wfformat, [](const Task& task) {
    invariant(task.duration >= Millis{1} && task.cpu_count >= 1, "a task takes some time and a core");
  });
}

}  // namespace

FuzzTarget wfformat_target() {
  return {"wfformat",
          check_wfformat,
          260,
          {R"({"id":"a","children":["b"]},{"id":"b","parents":["a"]})"
           "\n"
           R"("executedAt":"2023-03-29T10:02:36-10:00","tasks":[{"id":"a","runtimeInSeconds":1.5,"avgCPU":250},)"
           R"({"id":"b","runtimeInSeconds":0,"coreCount":2,"memoryInBytes":9}])",
           R"({"id":1})"
           "\n"
           R"("executedAt":"20200401T035043+0000","tasks":[{"id":1,"runtimeInSeconds":9},{"id":2}])"},
          {R"("parents":["a"],)", R"("children":[1],)", R"("avgCPU":0,)", R"("coreCount":0,)", "null", "e308", "e-308",
           "e9", "2147483648", "9999-12-31T23:59:59"}};
}

}  // namespace rackcast::testing
