#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/ids.hpp"
#include "base/units.hpp"
#include "model/topology.hpp"

namespace rackcast {

struct Footprint {
  double operational_g = 0;
  double embodied_g = 0;
  double cost = 0;

  void add(const Footprint& other, double share = 1) {
    operational_g += share * other.operational_g;
    embodied_g += share * other.embodied_g;
    cost += share * other.cost;
  }
};

// The energy and the footprint of each task. A list is empty if it is not wanted.
struct Shares {
  std::vector<double> energy_j;
  std::vector<Footprint> footprints;
};

// Visits that have ended, each with its share of what its host used.
struct EndedVisits {
  struct Visit {
    TaskId task;
    HostId host;
    double energy_j;
  };

  bool has_footprints = false;
  std::vector<Visit> visits;
  std::vector<Footprint> footprints;  // One for each visit, or none.

  void add(const Visit& visit, const Footprint& footprint) {
    visits.push_back(visit);
    if (has_footprints) footprints.push_back(footprint);
  }
};

// A task that holds a reservation on a host.
struct TaskOnHost {
  std::size_t visit;
  Millis starts_at;  // `never` once the task has started.
  Millis ends_at;
  TaskId task;
  std::int32_t cores;
  bool fails = false;  // These two say how its stay ends.
  bool is_terminated = false;
  double energy_j = 0;  // These two are its share so far.
  Footprint footprint;
};

// Divides the energy of one host among the tasks on it, each time that a task comes or goes.
class Attribution {
 public:
  // Without a list for the ended visits, it does nothing.
  Attribution(EndedVisits* ended, const Site& site, const HostGroup& group, Millis time_zero)
      : ended_(ended), site_(&site), group_(&group), time_zero_(time_zero) {}

  // Must be called wherever a row of the site's traces begins. `energy` is the host's since time zero.
  void weigh(Millis now, Picojoules energy);
  // Divides all energy since the last call among the tasks that were on the host, by their cores.
  void settle(Millis now, Picojoules energy, std::span<TaskOnHost> tasks);
  // Must follow a `settle` at the time at which the task leaves.
  void end_visit(const TaskOnHost& on_host, HostId host) {
    if (ended_ != nullptr) ended_->add({on_host.task, host, on_host.energy_j}, on_host.footprint);
  }

 private:
  EndedVisits* ended_;
  const Site* site_;
  const HostGroup* group_;
  Millis time_zero_;
  Picojoules settled_energy_ = 0;
  Picojoules weighed_energy_ = 0;
  Millis weighed_at_{0};
  Footprint unsettled_;
};

}  // namespace rackcast
