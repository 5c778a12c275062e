#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "base/ids.hpp"
#include "model/topology.hpp"
#include "model/workload.hpp"
#include "replay/meter.hpp"

namespace rackcast {

// A sample covers [time - span, time). The last one sees what happens at `time`; the others do not.
struct Sample {
  Millis time;
  Millis span;
  bool is_last = false;

  [[nodiscard]] Millis sees_before() const { return is_last ? time + one_ms : time; }
};

// The samples of a run that ends at `end`, in order.
class Samples {
 public:
  Samples(Millis interval, Millis end) : interval_(interval), end_(end) {}

  [[nodiscard]] std::int64_t count() const { return (end_ / interval_) + 1; }
  [[nodiscard]] Sample operator[](std::int64_t index) const {
    if (index + 1 < count()) return {(index + 1) * interval_, interval_};
    return {end_, end_ - (index * interval_), true};
  }

 private:
  Millis interval_;
  Millis end_;
};

struct GpuRow {
  Reading reading;
  double power_w = 0;
};

// The tasks that left a host without completing. The last allowed failure of a task counts as both.
struct HostLosses {
  std::int32_t failed = 0;
  std::int32_t terminated = 0;
};

struct HostRow {
  Millis time;
  Millis span;
  Reading cpu;
  double power_w;
  double energy_j;
  Millis downtime;
  Millis booted;
  const HostGroup* group;
  const GpuRow* gpus;  // One row for each GPU of the host.
  HostId host;
  std::int32_t tasks;
  HostLosses losses;  // Since the sample before.
};

// A task's use of one kind of device, summed over its hosts.
struct TaskLoad {
  double limit_mhz = 0;
  double demand_mhz = 0;
  double usage_mhz = 0;
  double active_ms = 0;
  double steal_ms = 0;
  Millis held{0};  // The time on hosts that have such a device.
};

// What the CPU or the GPUs of one host saw of one attempt between two samples.
struct TaskUsage {
  const TaskUsage* next;  // The next usage of the same task and sample.
  const DevicePool* devices;
  Millis uptime;
  Reading reading;
  TaskId task;
  bool is_of_gpus;
  bool still_runs;
};

enum class TaskState : std::uint8_t { provisioning, running, completed, terminated };

// What a task has been through up to some time.
struct TaskHistory {
  static constexpr HostId no_host{UINT32_MAX};

  Millis scheduled{0};
  Millis scheduling_delay{0};
  std::int64_t failure_delay_ms = 0;
  std::int64_t checkpoint_delay_ms = 0;
  std::int32_t failures = 0;
  std::int32_t pauses = 0;
  HostId host = no_host;
};

struct TaskRow {
  Millis time;
  const Task* task;
  TaskHistory history;
  TaskLoad cpu;
  TaskLoad gpu;
  Millis finished;
  TaskId id;
  TaskState state;
};

// Takes batches of rows in order. An empty function means that the rows are not wanted.
template <class Row>
using RowSink = std::function<void(std::span<const Row>)>;

}  // namespace rackcast
