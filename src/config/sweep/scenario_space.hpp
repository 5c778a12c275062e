#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "config/experiment.hpp"
#include "config/sweep/sweep.hpp"

namespace rackcast {

inline constexpr std::array all_scenario_parts{ScenarioPart::topology,      ScenarioPart::workload,
                                               ScenarioPart::policy,        ScenarioPart::export_model,
                                               ScenarioPart::failure_model, ScenarioPart::checkpoint_model};

// The key of a part in `scenario_schema`, and the name of its list in `experiment_schema`.
[[nodiscard]] const Key& part_key(ScenarioPart part);
[[nodiscard]] std::string_view list_name(ScenarioPart part);
[[nodiscard]] inline Fields part_fields(const Json& settings, ScenarioPart part) {
  return {settings, *part_key(part).schema};
}

struct ListEntry {
  Json settings;
  std::size_t position = 0;  // The entry's position in the list as written, with its repeats.
};

// What a walk through the scenarios of one space keeps from each call of `settings_in` to the next.
//
// Neighbouring scenarios differ only in their last swept values. If 100 host counts are swept with 40 capacities of a
// battery, each count is set once and not 40 times, and those 40 scenarios share one list of hosts.
struct SweepWalk {
  struct Patch {
    const Json* entry;
    std::size_t path;
    std::size_t value;
    bool operator==(const Patch&) const = default;
  };

  std::vector<PatchOutcome> outcomes;           // One for each swept path.
  std::vector<std::pair<Patch, Json>> patches;  // Those of the last call in their order, each with its result.
};

// All combinations of an experiment's lists and swept values. Nothing in it grows with their number.
class ScenarioSpace {
 public:
  // Takes the settings of the whole experiment, and drops repeated entries of its lists. If there are too many runs, it
  // refuses them and keeps a few scenarios, so that the remaining checks have something to look at.
  ScenarioSpace(const Json& experiment, std::vector<SweptPath> paths, const TraceCatalog& traces, Findings& findings);
  ScenarioSpace(const ScenarioSpace&) = delete;
  ScenarioSpace& operator=(const ScenarioSpace&) = delete;

  [[nodiscard]] std::size_t size() const { return size_; }
  // The columns of the sweep that set a key.
  [[nodiscard]] std::span<const SweptPath> paths() const { return paths_; }
  // Those and the labels, in the order of the summary.
  [[nodiscard]] std::span<const SweptPath* const> columns() const { return columns_; }
  // The number of entries of each list that has several, from the list that changes slowest.
  [[nodiscard]] std::vector<std::size_t> list_sizes() const;
  [[nodiscard]] std::span<const ListEntry> entries(ScenarioPart part) const { return lists_[index_of(part)]; }
  [[nodiscard]] bool is_swept(ScenarioPart part) const { return !parts_[index_of(part)].paths.empty(); }

  // For each entry of the part's list, the first scenario that has it.
  [[nodiscard]] std::vector<std::size_t> first_scenarios(ScenarioPart part) const;

  // A *variant* of a part is one entry of its list with one value of each path that leads into it.
  [[nodiscard]] std::size_t variant_count(ScenarioPart part) const;
  [[nodiscard]] std::size_t variant_in(std::size_t scenario, ScenarioPart part) const;
  [[nodiscard]] std::size_t first_scenario_of(ScenarioPart part, std::size_t variant) const;

  [[nodiscard]] std::size_t entry_in(std::size_t scenario, ScenarioPart part) const;
  // "workloads[2]", for messages.
  [[nodiscard]] std::string entry_name(std::size_t scenario, ScenarioPart part) const;
  [[nodiscard]] std::size_t value_in(std::size_t scenario, const SweptPath& path) const;
  // The scenario's entry of the part's list, before the sweep sets anything in it.
  [[nodiscard]] const Json& unswept_settings_in(std::size_t scenario, ScenarioPart part) const {
    return entries(part)[entry_in(scenario, part)].settings;
  }
  // Null if the scenario lacks the part.
  [[nodiscard]] Json settings_in(std::size_t scenario, ScenarioPart part, SweepWalk* walk = nullptr) const;
  // The carbon trace for the power sources that have no trace of their own, or null.
  [[nodiscard]] const Json& spare_carbon_in(std::size_t scenario) const;
  [[nodiscard]] const Json& max_failures_in(std::size_t scenario) const;

 private:
  struct Axis {
    std::size_t size = 1;
    std::size_t stride = 1;
  };

  struct Part {
    std::vector<std::size_t> axes;
    std::vector<std::size_t> paths;  // In the order in which they are set.
    bool null_may_be_made = false;   // No entry is an object, so a swept key makes one.
  };

  void add_axes(const Json& experiment, Findings& findings);
  void keep_few_scenarios();
  [[nodiscard]] double product_of_axes() const;
  void add_part(ScenarioPart part);
  [[nodiscard]] std::size_t digit(std::size_t scenario, std::size_t axis) const;

  std::vector<std::vector<ListEntry>> lists_;  // The lists of the parts, then the carbon traces and `maxNumFailures`.
  std::vector<SweptPath> paths_;
  std::vector<SweptPath> labels_;
  std::vector<const SweptPath*> columns_;
  std::vector<Axis> axes_;  // One for each list, and then those of the swept paths.
  std::array<Part, all_scenario_parts.size()> parts_;
  std::size_t size_ = 1;
};

}  // namespace rackcast
