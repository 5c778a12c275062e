#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "model/scenario.hpp"

namespace rackcast {

// An input that a policy gets only if its `reads()` declares it. Reading any other one stops the run, since it would
// otherwise let runs that differ in that input share a schedule.
template <class Value>
class Declared {
 public:
  void set(Value value) { value_ = std::move(value); }
  [[nodiscard]] bool has_value() const { return value_.has_value(); }
  [[nodiscard]] const Value& operator*() const {
    if (!value_) fail_invariant("a policy declares what it reads", std::source_location::current());
    return *value_;
  }
  bool operator==(const Declared&) const = default;

 private:
  std::optional<Value> value_;
};

// All that the engine reads of a scenario. Runs whose inputs are equal share one schedule.
struct ScheduleInput {
  struct Group {
    HostRange hosts;
    std::uint32_t cluster = 0;
    Hardware hardware;
    bool operator==(const Group&) const = default;
  };
  struct Traces {
    std::vector<SharedSeries> of_site;  // Null for a site without a trace.
    Millis time_zero{0};
    bool operator==(const Traces&) const = default;
  };
  struct Budgets {
    struct OfSite {
      PowerBudget budget;
      double pue = 1;
      bool operator==(const OfSite&) const = default;
    };
    struct OfGroup {
      PowerModel cpu;
      PowerModel gpu;
      bool operator==(const OfGroup&) const = default;
    };
    std::vector<OfSite> sites;
    std::vector<OfGroup> groups;
    Millis time_zero{0};
    bool operator==(const Budgets&) const = default;
  };
  // What the names and dates in a policy's settings refer to.
  struct References {
    SharedVector<HostEntry> entries;
    Millis own_time_zero{0};
    bool operator==(const References&) const = default;
  };

  std::shared_ptr<const TaskSet> tasks;
  Scaling scaling = Scaling::no_delay;
  SharedVector<Group> groups;  // One for each group of the topology.
  std::vector<Cluster> clusters;
  AllocationPolicy policy;
  FailureModel failures;
  std::optional<CheckpointModel> checkpoints;
  std::int64_t max_failures = 0;
  std::optional<std::int64_t> outage_seed;  // Unset if the outages owe nothing to chance.
  Declared<std::int64_t> policy_seed;
  Declared<Traces> policy_traces;
  Declared<Budgets> policy_budgets;  // Also unset if no site has a budget.
  Declared<References> policy_references;

  [[nodiscard]] bool depends_on_seed() const { return outage_seed || policy_seed.has_value(); }
  [[nodiscard]] std::size_t host_count() const { return groups.empty() ? 0 : groups.back().hosts.end(); }
  [[nodiscard]] bool has_speedup() const;
  // Until this time the policy replays the recorded starts, to warm up. It is 0 or less if it never does.
  [[nodiscard]] Millis replay_end() const;
  // Equal inputs have equal hashes, within one process.
  [[nodiscard]] std::size_t hash() const;
  bool operator==(const ScheduleInput&) const = default;
};

// Makes the inputs of one scenario after another. Where the topologies of two in a row share their hosts, so do the
// inputs, and neither making nor comparing them goes through the hosts again.
class ScheduleInputs {
 public:
  [[nodiscard]] ScheduleInput of(const Scenario& scenario);

 private:
  SharedVector<HostGroup> source_;
  SharedVector<ScheduleInput::Group> groups_;
};

[[nodiscard]] inline ScheduleInput schedule_input_of(const Scenario& scenario) { return ScheduleInputs().of(scenario); }

}  // namespace rackcast
