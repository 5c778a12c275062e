#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>

#include "base/reporter.hpp"
#include "base/thread_pool.hpp"
#include "engine/schedule.hpp"
#include "model/scenario.hpp"
#include "store/journal.hpp"

namespace rackcast {

struct Run {
  Scenario scenario;
  std::optional<std::filesystem::path> folder;  // For the run's tables. Without a folder it writes none.
  bool wants_charts = false;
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
