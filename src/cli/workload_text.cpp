#include "cli/workload_text.hpp"

#include "base/text.hpp"

namespace rackcast::cli {

std::string memory_unit_text(MemoryUnit unit, bool is_inferred) {
  return fmt("{}{}", unit == MemoryUnit::kb ? "kB" : "MiB", is_inferred ? " (inferred)" : "");
}

std::string workload_lines(const Experiment& experiment) {
  std::string lines;
  for (const LoadedWorkload& loaded : experiment.workloads()) {
    lines += fmt("Workload {}: {}, memory in {}\n", loaded.label, count_of(loaded.workload.tasks->tasks.size(), "task"),
                 memory_unit_text(loaded.workload.memory_unit, loaded.is_memory_unit_inferred));
  }
  return lines;
}

}  // namespace rackcast::cli
