#pragma once

#include <nanobind/nanobind.h>

#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "model/scenario.hpp"
#include "schedule/batch/open_queue.hpp"

namespace rackcast::python {

// What the `sim`, the tasks and the hosts of one run share. A policy may keep them beyond the run, so they reach the
// engine through `queue` alone. The GIL guards it.
struct PolicyRun {
  Scenario scenario;
  OpenQueue* queue = nullptr;  // Null once the run is over, and for an order, which sees only its task.
  Millis now{0};
  std::optional<std::thread::id> deciding_thread;  // While the generator runs.

  // Each task and host has one object, so that it can be a key. They refer to the run, until `end`.
  std::vector<nanobind::object> tasks;
  nanobind::object hosts;
  std::vector<std::vector<std::int32_t>> parent_ids;  // By task. It is filled when a task is first asked for them.

  void end();
};

[[nodiscard]] nanobind::object sim_of(std::shared_ptr<PolicyRun> run);

[[nodiscard]] nanobind::object task_of(std::shared_ptr<PolicyRun> run, TaskId id, Millis ready, Millis estimate);

void bind_policy_objects(nanobind::module_& module);

}  // namespace rackcast::python
