#include "support/single_run.hpp"

#include "engine/engine.hpp"
#include "study/shared_runs.hpp"

namespace rackcast::testing {

RunSummary simulate(const Scenario& scenario, const std::optional<std::filesystem::path>& folder, ThreadPool& pool,
                    const Reporter& reporter) {
  const Schedule schedule = make_schedule(schedule_input_of(scenario), reporter, nullptr, &pool);
  const Run run{scenario, folder};
  RunSummary summary;
  finish_runs(schedule, {&run, 1}, pool, reporter, [&](std::size_t /*run*/, const RunResult& result) {
    summary = result.summary;
    for (const RunWarning& warning : result.warnings) reporter.warnings.add(warning.message);
  });
  return summary;
}

}  // namespace rackcast::testing
