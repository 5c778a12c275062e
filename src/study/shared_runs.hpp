#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/reporter.hpp"
#include "base/thread_pool.hpp"
#include "engine/schedule.hpp"
#include "model/scenario.hpp"
#include "results/findings.hpp"
#include "results/summary.hpp"

namespace rackcast {

struct Run {
  Scenario scenario;
  std::optional<std::filesystem::path> folder;  // For its tables. Without one it writes none.
  bool wants_digest = false;
};

struct RunResult {
  RunSummary summary;
  std::vector<Finding> findings;
  std::string digest;  // Empty unless it was wanted.
};

// The refusal of one of several runs.
class RunRefusal : public InputError {
 public:
  RunRefusal(std::size_t index, const InputError& cause) : InputError(cause), run(index) {}
  std::size_t run;
};

// Hears, from any thread, that a run has all its tables in place. It gets the run's index.
using RunListener = std::function<void(std::size_t, RunResult)>;

// Finishes runs that all have the ScheduleInput of `schedule`. Those that differ only in what the grid reads
// share one replay too. Each gets the bytes that it would get alone. An InputError comes as a RunRefusal.
void finish_runs(const Schedule& schedule, std::span<const Run> runs, ThreadPool& pool, const Reporter& reporter,
                 const RunListener& on_finished);

}  // namespace rackcast
