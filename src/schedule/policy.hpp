#pragma once

#include <span>

#include "base/ids.hpp"
#include "base/time.hpp"
#include "model/speedup.hpp"
#include "model/workload.hpp"

namespace rackcast {

// What a policy may ask of the engine. Only the engine changes the state of tasks and hosts; it updates the
// fleet, and tells the policy, before a request returns.
class Dispatcher {
 public:
  virtual ~Dispatcher() = default;

  // The returned reference lasts as long as the run.
  [[nodiscard]] virtual const Task& task(TaskId id) const = 0;
  // Reserves the hosts, one for each node. Returns when the task starts: now, or once all of them have booted.
  virtual Millis place(TaskId id, std::span<const HostId> hosts) = 0;
  // Terminates a queued task that no host could ever take.
  virtual void reject(TaskId id) = 0;
  // The same for a task that no budget will ever leave enough power.
  virtual void reject_for_lack_of_power(TaskId id) = 0;
  // Records that a task which has just become ready is held until its planned start.
  virtual void note_hold(TaskId id, Millis planned_start) = 0;
  // Sends the running tasks of a host back to the queue, with their progress saved.
  virtual void pause_tasks_on(HostId host) = 0;
};

// Owns the queue, and decides which task goes where, and when.
class Policy {
 public:
  virtual ~Policy() = default;

  // Asked at submission. A task that is not admitted is terminated at once.
  [[nodiscard]] virtual bool admits(const Task& task) = 0;

  // A task is ready, or was interrupted. Calls come in the order in which tasks join the queue.
  virtual void on_queued(TaskId id, Millis now) = 0;
  // A task has given up its reservations, for whatever reason.
  virtual void on_left(TaskId id, std::span<const HostId> hosts, Millis now) = 0;
  // The reservations, the power state or the health of a host have changed.
  virtual void on_host_changed(HostId host) = 0;
  // An outage that hits some host has begun or ended.
  virtual void on_outage(Millis now) = 0;

  // These two are called at every instant at which anything happens: `prepare` before the submissions, and `dispatch`
  // after them. `dispatch` comes again in the same instant if a task that it placed took no time.
  virtual void prepare(Millis now) = 0;
  virtual void dispatch(Millis now) = 0;

  // The next instant that the policy needs even if nothing else happens then, or `never`.
  [[nodiscard]] virtual Millis next_wake() = 0;

  // These two are asked of a task that is being placed or started. It is terminated this long after its start.
  [[nodiscard]] virtual Millis time_limit_of(TaskId /*id*/, const Task& task, double speedup) const {
    return at_speedup(task.time_limit, speedup);
  }
  // Whether the task keeps all others off its hosts.
  [[nodiscard]] virtual bool takes_whole_hosts(TaskId /*id*/) const { return false; }
};

}  // namespace rackcast
