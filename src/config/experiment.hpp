#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/reporter.hpp"
#include "base/thread_pool.hpp"
#include "config/supplied.hpp"
#include "io/json/json.hpp"
#include "model/scenario.hpp"

namespace rackcast {

class Fields;
class ScenarioSpace;
class TraceCatalog;
class TraceStore;

struct ExperimentSource {
  std::filesystem::path file;
  std::optional<std::filesystem::path> output_folder;  // Replaces `outputFolder`.
  std::optional<std::filesystem::path> input_root;
  bool is_strict = false;
  bool may_lack_workload = false;  // If set, a scenario without a workload has no tasks.
  // Stands in for the file's content. `file` still names it in messages, and gives its folder.
  std::optional<Json> content;
  // Further entries for the file's `sweep`. An entry whose path is swept already replaces the values of that path.
  std::vector<JsonMember> sweep;
  // Several experiments may share one store, so that each trace is read only once.
  std::shared_ptr<TraceStore> traces;
  SuppliedInputs supplied;
  // The folder that is used if the file gives no `outputFolder`.
  std::optional<std::filesystem::path> spare_output_folder;
};

// The lists of an experiment, from the one that changes slowest.
enum class ScenarioPart { topology, workload, policy, export_model, failure_model, checkpoint_model };

// A trace as some scenario reads it, before any sample is drawn.
struct LoadedWorkload {
  std::string label;
  Workload workload;
  bool is_memory_unit_inferred = false;
};

// The value of a swept path in one scenario. A path's values are all of one kind, apart from null. They are JSON
// text if the path sweeps objects, lists or values of several kinds.
using SweptValue = std::variant<std::monostate, bool, std::int64_t, double, std::string>;

// Short names of a scenario's parts, for tables and messages.
struct ScenarioLabels {
  std::string topology;
  std::string workload;
  std::string policy;
  std::string failure_model;
  std::string checkpoint_model;
  std::vector<SweptValue> swept;  // One for each of `Experiment::swept_paths`.
};

// A scenario with all tasks of its trace, and how each run draws its own tasks from those.
struct UnsampledScenario {
  Scenario scenario;
  double sample_fraction = 1;
  double demand = 1;
  bool tasks_depend_on_seed = false;
};

// All that the results of a scenario depend on.
struct ScenarioSources {
  // Text that is equal for two scenarios only if all their settings are, those inside the topology too.
  std::string settings;
  std::vector<std::filesystem::path> trace_files;
};

// An experiment file whose scenarios have all been checked, with their traces in memory.
// Any thread may call its const members.
class Experiment {
 public:
  // Throws an `InputError` that lists every problem found. The pool and the warnings must outlive the experiment.
  Experiment(const ExperimentSource& source, ThreadPool& pool, const Reporter& reporter);
  ~Experiment();
  Experiment(const Experiment&) = delete;
  Experiment& operator=(const Experiment&) = delete;

  [[nodiscard]] const std::filesystem::path& file() const;
  [[nodiscard]] bool is_named() const;
  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] const std::filesystem::path& results_folder() const;  // OUTPUTFOLDER/NAME
  [[nodiscard]] std::size_t scenario_count() const;
  [[nodiscard]] std::int64_t runs() const;  // The number of runs of each scenario.
  [[nodiscard]] std::int64_t initial_seed() const;
  // Both are empty if the experiment lacks the key.
  [[nodiscard]] std::string currency() const;
  [[nodiscard]] std::string period_name() const;
  // The columns that the sweep adds to the summary: its paths, its named lists, and its lists of factors.
  [[nodiscard]] std::span<const std::string> swept_paths() const;
  [[nodiscard]] std::optional<Millis> horizon() const;
  // The key `baseline`, as one text SETTING=VALUE for each of its members.
  [[nodiscard]] const std::vector<std::string>& baseline() const;

  // A scenario is built on demand, so that memory does not grow with the number of scenarios.
  [[nodiscard]] Scenario scenario(std::size_t index, std::int64_t seed) const;
  [[nodiscard]] UnsampledScenario unsampled_scenario(std::size_t index, std::int64_t seed) const;
  // Null unless the scenario has a supplied policy or order, which then takes the place of its `backfill` or `order`.
  [[nodiscard]] const SuppliedPolicy* supplied_policy(std::size_t index) const;
  // The keywords for that function: an object, or null.
  [[nodiscard]] Json supplied_params(std::size_t index) const;
  [[nodiscard]] ScenarioLabels labels(std::size_t index) const;
  // The text of the settings can have megabytes, so it is appended to `before`, whose memory the caller can use again.
  [[nodiscard]] ScenarioSources sources(std::size_t index, std::string before = {}) const;
  // Every trace file that some scenario reads, sorted.
  [[nodiscard]] std::vector<std::filesystem::path> trace_files() const;
  [[nodiscard]] std::span<const LoadedWorkload> workloads() const;
  [[nodiscard]] std::string label(std::size_t index, ScenarioPart part) const;

  // The checked settings, for code that describes the experiment or writes a file from it.
  [[nodiscard]] Fields fields() const;
  [[nodiscard]] const ScenarioSpace& space() const;
  [[nodiscard]] const TraceCatalog& traces() const;

 private:
  class Contents;

  [[nodiscard]] UnsampledScenario build_scenario(std::size_t index, std::int64_t seed, bool draws_sample) const;

  std::unique_ptr<const Contents> contents_;
};

}  // namespace rackcast
