#include "python/policy_objects.hpp"

#include <nanobind/stl/optional.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/error.hpp"
#include "base/text.hpp"
#include "python/messages.hpp"

namespace rackcast::python {
namespace {

using SharedRun = std::shared_ptr<PolicyRun>;

OpenQueue& queue_of(const SharedRun& run) {
  if (run->queue == nullptr) throw InputError("the run is over; its sim and hosts have no state any more");
  return *run->queue;
}

std::int64_t since_1970(const SharedRun& run, Millis time) { return (run->scenario.workload.time_zero + time).count(); }

template <class Items, class Convert>
nb::object tuple_of(const Items& items, const Convert& convert) {
  nb::list objects;
  for (const auto item : items) objects.append(convert(item));
  return nb::tuple(objects);
}

struct HostObject {
  SharedRun run;
  HostId id;

  [[nodiscard]] const Topology& topology() const { return *run->scenario.topology; }
  [[nodiscard]] const std::string& name() const { return topology().host_names[index_of(id)]; }
  [[nodiscard]] const Cluster& cluster() const { return topology().clusters[topology().group_of(id).cluster]; }
  [[nodiscard]] const Hardware& hardware() const { return topology().group_of(id).hardware; }
  [[nodiscard]] const Site& site() const { return topology().sites[cluster().site]; }
  [[nodiscard]] const HostStatus& status() const { return queue_of(run).state().free_hosts().status_of(id); }
  [[nodiscard]] Resources unreserved() const { return queue_of(run).state().free_hosts().unreserved(id); }
};

template <Signal signal>
std::optional<double> tariff_at(const HostObject& host, double time_ms) {
  if (std::isnan(time_ms)) throw InputError("the time is nan; it must be a number of ms since 1970");
  const Tariff tariff = host.site().tariff(signal);
  if (!tariff.is_known()) return std::nullopt;
  return tariff.at(millis_or_never(std::floor(std::max(time_ms, -in_ms(never)))));
}

nb::object all_hosts(const SharedRun& run) {
  const std::size_t count = queue_of(run).state().free_hosts().host_count();
  if (run->hosts.is_valid()) return run->hosts;
  run->hosts = tuple_of(std::views::iota(std::size_t{0}, count),
                        [&](std::size_t host) { return nb::cast(HostObject{run, id_at<HostId>(host)}); });
  return run->hosts;
}

struct TaskObject {
  SharedRun run;
  TaskId id;
  Millis ready;
  Millis estimate_while_queued;
  // These three are those of the task's last attempt.
  Millis estimate = estimate_while_queued;
  Millis start = never;
  nb::object hosts = nb::none();

  [[nodiscard]] const Task& task() const { return run->scenario.workload.tasks->tasks[index_of(id)]; }
  [[nodiscard]] bool is_queued() const { return run->queue != nullptr && run->queue->state().is_queued(id); }
  [[nodiscard]] std::optional<std::int64_t> known(Millis time) const {
    return time == never ? std::nullopt : std::optional(since_1970(run, time));
  }
};

nb::object parents_of(const TaskObject& child) {
  const TaskSet& set = *child.run->scenario.workload.tasks;
  if (set.child_ids.empty()) return nb::tuple();
  std::vector<std::vector<std::int32_t>>& parent_ids = child.run->parent_ids;
  if (parent_ids.empty()) {
    parent_ids.resize(set.tasks.size());
    for (std::size_t parent = 0; parent < set.tasks.size(); ++parent) {
      for (const TaskId id : set.children(id_at<TaskId>(parent)))
        parent_ids[index_of(id)].push_back(set.tasks[parent].id);
    }
  }
  return tuple_of(parent_ids[index_of(child.id)], [](std::int32_t id) { return id; });
}

nb::object tasks_of(const SharedRun& run, const std::vector<TaskId>& ids) {
  return tuple_of(ids, [&](TaskId id) -> nb::handle {
    const BatchState& state = queue_of(run).state();
    nb::object& object = run->tasks[index_of(id)];
    if (!object.is_valid()) object = task_of(run, id, state.ready_time(id), state.describe(id).estimate);
    return object;
  });
}

// Returns the task or host that `given` is, and refuses anything that does not belong to this run.
template <class Object>
Object& own_object(const SharedRun& run, nb::handle given, std::string_view kind) {
  Object* object = nullptr;
  if (!nb::try_cast(given, object, false) || object == nullptr) {
    throw InputError(
        fmt("sim.start needs a {}, and was given a value of the type {}", kind, Py_TYPE(given.ptr())->tp_name));
  }
  if (object->run != run) throw InputError(fmt("sim.start was given a {} of another run", kind));
  return *object;
}

std::vector<HostId> host_ids_in(const SharedRun& run, nb::handle hosts) {
  if (!nb::isinstance<nb::iterable>(hosts))
    throw InputError("sim.start needs its hosts in a list, also if there is one");
  std::vector<HostId> ids;
  for (const nb::handle host : hosts) {
    // An iterator need not end.
    if (ids.size() > run->scenario.topology->host_count())
      throw InputError("sim.start was given more hosts than there are");
    ids.push_back(own_object<HostObject>(run, host, "host").id);
  }
  return ids;
}

struct SimObject {
  SharedRun run;
};

bool start_task(const SimObject& sim, nb::handle given, nb::handle hosts) {
  const SharedRun& run = sim.run;
  auto& task = own_object<TaskObject>(run, given, "task");
  const std::vector<HostId> chosen = hosts.is_none() ? std::vector<HostId>() : host_ids_in(run, hosts);
  OpenQueue& queue = queue_of(run);
  if (run->deciding_thread != std::this_thread::get_id()) {
    throw InputError("sim.start may be called only by the policy, on its own thread");
  }
  const PlacedTask* placed = queue.start(task.id, hosts.is_none() ? std::nullopt : std::optional(std::span(chosen)));
  if (placed == nullptr) return false;
  task.start = queue.start_of(task.id);
  task.estimate = queue.state().estimate_on(task.id, placed->hosts);
  const auto every_host = nb::borrow<nb::tuple>(all_hosts(run));
  task.hosts = tuple_of(placed->hosts, [&](HostId host) { return nb::object(every_host[index_of(host)]); });
  return true;
}

void bind_host(nb::module_& module) {
  using Host = const HostObject&;
  nb::class_<HostObject>(module, "Host", nb::is_final())
      .def_prop_ro("name", [](Host host) { return to_python_text(host.name()); })
      .def_prop_ro("cluster", [](Host host) { return to_python_text(host.cluster().name); })
      .def_prop_ro("cores", [](Host host) { return host.hardware().cpu.cores(); })
      .def_prop_ro("memory_mib", [](Host host) { return host.hardware().memory_mib; })
      .def_prop_ro("gpus", [](Host host) { return host.hardware().gpu.devices; })
      .def_prop_ro("speedup", [](Host host) { return host.hardware().speedup.value_or(1); })
      .def_prop_ro("up", [](Host host) { return host.status().is_up; })
      .def_prop_ro("on", [](Host host) { return host.status().is_up && host.status().power == PowerState::on; })
      .def_prop_ro("free_cores", [](Host host) { return host.unreserved().cores; })
      .def_prop_ro("free_memory_mib", [](Host host) { return host.unreserved().memory_mib; })
      .def_prop_ro("free_gpus", [](Host host) { return host.unreserved().gpus; })
      .def("carbon_at", tariff_at<Signal::carbon>, nb::arg("t"))
      .def("price_at", tariff_at<Signal::price>, nb::arg("t"))
      .def("__repr__", [](Host host) { return to_python_text(fmt("<host {}>", host.name())); });
}

void bind_task(nb::module_& module) {
  using Self = const TaskObject&;
  nb::class_<TaskObject> task(module, "Task", nb::is_final());
  for (const LabelColumn& label : label_columns) {
    task.def_prop_ro(label.name, [&label](Self self) {
      const std::optional<std::string_view> text = label.text_of(self.task(), *self.run->scenario.workload.tasks);
      return text ? nb::object(to_python_text(*text)) : nb::object(nb::none());
    });
  }
  task.def_prop_ro("id", [](Self self) { return self.task().id; })
      .def_prop_ro("name", [](Self self) { return to_python_text(self.task().name); })
      .def_prop_ro("node_count", [](Self self) { return self.task().node_count; })
      .def_prop_ro("cpu_count", [](Self self) { return self.task().cpu_count; })
      .def_prop_ro("memory_mib", [](Self self) { return self.task().memory_mib; })
      .def_prop_ro("gpu_count", [](Self self) { return self.task().gpu_count; })
      .def_prop_ro("ready_ms", [](Self self) { return since_1970(self.run, self.ready); })
      .def_prop_ro("estimate_ms",
                   [](Self self) { return (self.is_queued() ? self.estimate_while_queued : self.estimate).count(); })
      .def_prop_ro("parents", parents_of)
      .def_prop_ro("deferrable", [](Self self) { return self.task().deferrable; })
      .def_prop_ro("deadline_ms", [](Self self) { return self.known(self.task().deadline); })
      .def_prop_ro("start_ms", [](Self self) { return self.known(self.is_queued() ? never : self.start); })
      .def_prop_ro("hosts", [](Self self) { return self.is_queued() ? nb::object(nb::none()) : self.hosts; })
      .def("__repr__", [](Self self) { return to_python_text(fmt("<task {}>", self.task().id)); });
}

}  // namespace

void PolicyRun::end() {
  queue = nullptr;
  tasks = {};
  hosts.reset();
}

nb::object sim_of(std::shared_ptr<PolicyRun> run) { return nb::cast(SimObject{std::move(run)}); }

nb::object task_of(std::shared_ptr<PolicyRun> run, TaskId id, Millis ready, Millis estimate) {
  return nb::cast(TaskObject{std::move(run), id, ready, estimate});
}

void bind_policy_objects(nb::module_& module) {
  bind_host(module);
  bind_task(module);
  using Sim = const SimObject&;
  nb::class_<SimObject>(module, "Sim", nb::is_final())
      .def_prop_ro("now_ms", [](Sim sim) { return since_1970(sim.run, sim.run->now); })
      .def_prop_ro("seed", [](Sim sim) { return sim.run->scenario.seed; })
      .def_prop_ro("queue", [](Sim sim) { return tasks_of(sim.run, queue_of(sim.run).queued()); })
      .def_prop_ro("running", [](Sim sim) { return tasks_of(sim.run, queue_of(sim.run).running()); })
      .def_prop_ro("hosts", [](Sim sim) { return all_hosts(sim.run); })
      .def("start", start_task, nb::arg("task").none(), nb::arg("hosts") = nb::none());
}

}  // namespace rackcast::python
