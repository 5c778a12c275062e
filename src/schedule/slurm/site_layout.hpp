#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <deque>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "model/batch_rules.hpp"
#include "schedule/host_set.hpp"
#include "schedule/slurm/host_calendar.hpp"

namespace rackcast {

struct SitePartition {
  PartitionRules rules;
  HostSet hosts;
  TresValues total{};  // What its hosts have together.
  std::size_t index = 0;
};

// The hosts of a partition, or those of them that lie in one reservation.
struct HostPool {
  const SitePartition* partition;
  const HostCalendar::Reservation* reservation;
  HostSet hosts;
  std::size_t index = 0;
};

// The hosts of a pool that have a job's features and could hold it. Jobs that come to the same hosts share one.
struct SuitableHosts {
  const HostPool* pool;
  HostSet hosts;
  std::size_t index = 0;
  double least_speedup = 1;
  std::int64_t most_in_one_cluster = 0;

  [[nodiscard]] bool are_taken_whole() const { return pool->partition->rules.is_exclusive; }
};

// Tells which hosts a task may ever use. What it returns lasts as long as the layout.
class SiteLayout {
 public:
  // The input and the calendar must outlive it.
  SiteLayout(const SlurmPolicy& policy, const ScheduleInput& input, const HostCalendar& calendar);

  [[nodiscard]] const SitePartition& partition_of(const Task& task) const {
    return task.partition == no_partition ? *fallback_ : *of_label_[static_cast<std::size_t>(task.partition)];
  }
  [[nodiscard]] const SuitableHosts& hosts_for(const Task& task);
  [[nodiscard]] std::size_t partition_count() const { return partitions_.size(); }
  // What all hosts of the topology have together.
  [[nodiscard]] const TresValues& total() const { return whole_site_->total; }

 private:
  // The pool, the features, the cores, memory and GPUs, and whether a GPU must work.
  using Demands = std::tuple<std::size_t, std::int32_t, std::int64_t, std::int64_t, std::int64_t, bool>;

  const SitePartition& add_partition(PartitionRules rules, HostSet hosts);
  [[nodiscard]] const HostPool& pool_of(const Task& task);
  [[nodiscard]] const SuitableHosts& find_hosts(const HostPool& pool, const Task& task);

  const ScheduleInput& input_;
  const HostCalendar& calendar_;
  std::deque<SitePartition> partitions_;
  const SitePartition* whole_site_ = nullptr;
  const SitePartition* fallback_ = nullptr;  // For a task whose partition is not listed.
  std::vector<const SitePartition*> of_label_;
  std::vector<HostSet> with_features_;  // For each text of the workload's column `features`.
  std::map<std::pair<std::size_t, const HostCalendar::Reservation*>, HostPool> pools_;
  std::map<std::pair<std::size_t, HostSet>, SuitableHosts> suitable_;  // By the pool and the hosts.
  boost::unordered_flat_map<Demands, const SuitableHosts*> by_demands_;
};

}  // namespace rackcast
