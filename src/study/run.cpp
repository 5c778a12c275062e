#include "study/run.hpp"

#include "base/text.hpp"
#include "io/safe_file.hpp"
#include "study/single_run.hpp"

namespace rackcast {

std::vector<RunSummary> run_experiment(const Experiment& experiment, const RunOptions& options, ThreadPool& pool,
                                       const Sinks& sinks) {
  const auto seeds = static_cast<std::size_t>(experiment.runs());
  std::vector<RunSummary> summaries(experiment.scenario_count() * seeds);
  pool.for_each(summaries.size(), [&](std::size_t run) {
    const std::int64_t seed = experiment.initial_seed() + static_cast<std::int64_t>(run % seeds);
    std::optional<std::filesystem::path> folder;
    if (!options.is_summary_only)
      folder = experiment.results_folder() / fmt("raw-output/{}/seed={}", run / seeds, seed);
    summaries[run] = simulate(experiment.scenario(run / seeds, seed), folder, pool, sinks);
  });
  std::vector<std::string> entries;
  for (std::size_t scenario = 0; scenario < experiment.scenario_count(); ++scenario) {
    entries.push_back(experiment.tracker_entry(scenario));
  }
  make_folders(experiment.results_folder());
  write_file(experiment.results_folder() / "trackr.json", fmt("[\n{}\n]\n", join(entries, ",\n")));
  return summaries;
}

}  // namespace rackcast
