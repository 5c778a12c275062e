#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "climate/forecast/request.hpp"
#include "climate/forecast/submission.hpp"
#include "config/experiment.hpp"

namespace rackcast {

// What a job occupies on a machine.
struct NodeRequest {
  std::int64_t nodes = 1;
  std::int64_t cores_per_node = 1;
};

// What the jobs of one variant ask of a machine.
struct MachineUse {
  std::vector<NodeRequest> requests;  // For each section.
  std::optional<double> pue;          // Replaces the machine's own.
};

// A simulated machine, on which a workflow's jobs queue among those of other users.
class Machine {
 public:
  Machine(const ForecastRequest& request, ThreadPool& pool, const Reporter& reporter);

  // Refuses a section whose jobs could never start.
  [[nodiscard]] MachineUse use_by(const SubmissionPlan& plan, const Configuration& configuration) const;
  // Whether one run can differ from another, though no time is drawn from a history.
  [[nodiscard]] bool has_chance() const { return has_chance_; }
  [[nodiscard]] std::size_t other_tasks() const { return other_tasks_; }

  [[nodiscard]] PlayedRun play(const SubmissionPlan& plan, const Timings& timings, const MachineUse& use, Draws& draws,
                               std::size_t run) const;

 private:
  [[nodiscard]] Scenario scenario_of(std::size_t run) const;
  [[nodiscard]] NodeRequest request_of(const Configuration& configuration, const std::string& section) const;

  const ForecastRequest& request_;
  ThreadPool& pool_;
  const Reporter& reporter_;
  Experiment experiment_;
  HostGroup nodes_;  // The kind of host for which jobs are sized.
  std::int64_t node_count_ = 0;
  std::string partition_;
  std::size_t other_tasks_ = 0;
  bool has_chance_ = false;
};

}  // namespace rackcast
