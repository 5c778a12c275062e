#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "config/experiment.hpp"

namespace rackcast {

// A list of the experiment, or a swept path.
struct ListOverview {
  std::string name;
  std::size_t size = 0;
  std::vector<std::string> first_labels;
};

// One host entry of a topology, with the copies of its cluster.
struct HostKind {
  std::string cluster;
  std::string host;
  std::size_t count = 0;
  Hardware hardware;
};

struct TopologyOverview {
  std::string label;
  bool is_swept = false;
  std::size_t hosts = 0;
  std::int64_t cores = 0;
  std::vector<HostKind> kinds;
  std::size_t unlisted_hosts = 0;
};

struct WorkloadOverview {
  std::string label;
  std::size_t tasks = 0;
  std::string first_submission;
  Millis span{0};  // Until the last task would end if none waited.
  double core_hours = 0;
  MemoryUnit memory_unit = MemoryUnit::mib;
  bool is_memory_unit_inferred = false;
};

// Over all runs, if no task waited.
struct TableOverview {
  Table table = Table::host;
  double rows = 0;
  double bytes = 0;  // Before encoding and compression.
};

// Of long lists it holds only the start. The first list is that of the topologies.
struct Overview {
  std::vector<ListOverview> lists;
  std::vector<TopologyOverview> topologies;
  std::vector<WorkloadOverview> workloads;
  std::vector<TableOverview> tables;
};

[[nodiscard]] Overview overview_of(const Experiment& experiment);

// Warns if the tables of all runs would take a terabyte or more, which mostly means a forgotten --summary-only.
void warn_of_huge_output(const Experiment& experiment, Warnings& warnings);

}  // namespace rackcast
