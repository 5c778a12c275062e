#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/scenario.hpp"
#include "plain/cells.hpp"
#include "plain/slurm_terms.hpp"

namespace rackcast::testing::plain {

// Positions in host order or task order.
using Indices = std::vector<std::size_t>;

// A fragment or checkpoint with no more than this left has ended.
inline constexpr double tolerance_ms = 1e-6;

// A placed task holds its hosts, and waits for them to boot.
enum class Stage { unsubmitted, blocked, queued, placed, running, completed, terminated };
enum class Mode { on, booting, off, down };

struct Step {
  Millis length;
  double cpu_mhz = 0;
  double gpu_mhz = 0;
};

struct Position {
  std::size_t fragment = 0;  // One past the last when the work is done.
  double left_ms = 0;
};

struct Reservation {
  Millis time = never;
  std::size_t cluster = 0;
};

struct TaskState {
  Stage stage = Stage::unsubmitted;
  Indices hosts;
  // The fragments that are left, as long as they take at the present speedup. Positions refer to these.
  std::vector<Step> steps;
  double speedup = 1;
  double trace_ms_before_steps = 0;
  Millis time_before_steps{0};  // What the work before them took.
  Position position, saved;
  std::optional<double> checkpoint_left_ms;
  Millis checkpoint_gap{0};
  Millis checkpoint_due = never;
  int skips = 0;
  std::optional<Reservation> reservation;

  std::optional<Millis> ready, planned_start, first_start, start, finish;
  Millis waiting_since{0};
  Millis scheduling_delay{0};
  Range failure_delay_ms, checkpoint_delay_ms;
  std::optional<std::size_t> first_host;  // Of the last attempt that started.
  std::int64_t reserved_cores = 0;
  int attempts = 0, failures = 0, pauses = 0;

  [[nodiscard]] bool has_ended() const { return stage == Stage::completed || stage == Stage::terminated; }
};

struct HostState {
  const HostGroup* group = nullptr;
  Mode mode = Mode::on;
  Indices tasks;  // In start order.
  Millis idle_since{0};
  Millis boot_end{0};
  Millis boot_time{0};
  int tasks_failed = 0, tasks_terminated = 0;  // Since the last sample.

  [[nodiscard]] const Hardware& hardware() const { return group->hardware; }
};

// What the tasks on a host reserve.
struct Reserved {
  std::int64_t tasks = 0, cores = 0, memory_mib = 0, gpus = 0;

  void add(const Task& task);
};

// A time of the trace at a speedup, rounded up to a millisecond.
[[nodiscard]] Millis divided(double trace_ms, double speedup);

[[nodiscard]] bool has_usable_gpu(const Hardware& hardware);
[[nodiscard]] const HostEntry& entry_of(const Topology& topology, std::size_t host);

// The whole state of a run, and the changes that can happen to a task.
struct World {
  explicit World(const Scenario& inputs);

  const Scenario& scenario;
  const Topology& topology;
  const std::vector<Task>& specs;
  std::vector<Indices> parents;
  std::vector<SlurmTerms> slurm;  // For each task. It is empty under other policies.

  Millis now{0};
  std::vector<TaskState> tasks;
  std::vector<HostState> hosts;
  Indices queue;  // Without the queued tasks that are held until their planned start.
  Millis pass_due = never;
  // Since the last pass: whether a task left its hosts, and whether an outage or an overrun spoilt all reservations.
  bool task_has_left = false;
  bool plans_are_void = false;
  bool wants_cycle = false;  // Anything has asked for a pass since the last backfill cycle of `slurm`.
  bool has_news = false;     // Anything but a refresh or a cycle has done so since its last pass.
  std::int64_t boots = 0;
  std::int64_t unplaceable = 0;

  [[nodiscard]] const BatchPolicy* batch() const { return std::get_if<BatchPolicy>(&scenario.policy); }
  [[nodiscard]] bool is_filtering() const { return std::holds_alternative<FilterPolicy>(scenario.policy); }
  [[nodiscard]] bool is_exclusive(std::size_t task) const;
  [[nodiscard]] Reserved reserved_on(std::size_t host) const;
  [[nodiscard]] Position start_of_fragment(std::size_t task, std::size_t fragment) const;
  // How far a position lies from the first of the task's steps, and from the start of its trace.
  [[nodiscard]] double own_ms(std::size_t task, const Position& position) const;
  [[nodiscard]] double trace_ms(std::size_t task, const Position& position) const;
  // The least speedup of these hosts, and that of all hosts that could hold a task.
  [[nodiscard]] double speedup_of(const Indices& chosen) const;
  [[nodiscard]] double planned_speedup(std::size_t task) const;
  [[nodiscard]] Millis time_limit(std::size_t task) const;

  // The name of the clusters to which its partition binds a task, if it does.
  [[nodiscard]] std::optional<std::string> bound_to(const Task& task) const;
  // The rules that hold under every policy: the partition, the host's size and its GPU. The host may be down.
  [[nodiscard]] bool may_use(std::size_t task, std::size_t host) const;
  // Of the given hosts, best first, those that the task takes. None if no cluster has enough.
  [[nodiscard]] Indices take_hosts(std::size_t task, Indices ranked, bool prefers_on = true) const;
  [[nodiscard]] Indices hosts_that_could_hold_in(std::size_t task, std::size_t cluster) const;
  [[nodiscard]] Indices in_cluster(Indices some_hosts, std::size_t cluster) const;
  [[nodiscard]] std::size_t site_of(std::size_t host) const {
    return topology.clusters[hosts[host].group->cluster].site;
  }
  // How many of the host's GPUs are the task's.
  [[nodiscard]] double own_gpus(std::size_t task, const HostState& host) const;
  // When a task that is placed on these hosts starts.
  [[nodiscard]] Millis start_time_on(const Indices& chosen) const;

  // What a batch policy takes for a task's run time: on its hosts if it has any.
  [[nodiscard]] Millis estimate(std::size_t task) const;

  void change_speedup(std::size_t task, double speedup);
  void ask_for_pass();
  void join_queue(std::size_t task);
  void place(std::size_t task, const Indices& chosen);
  void start_if_hosts_are_on(std::size_t task);
  void leave_hosts(std::size_t task);
  void terminate(std::size_t task);
};

}  // namespace rackcast::testing::plain
