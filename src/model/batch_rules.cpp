#include "model/batch_rules.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace rackcast {
namespace {

[[noreturn]] void refuse_conservative(const std::string& cause, std::string_view remedy) {
  throw InputError(fmt(R"(conservative backfilling {}; {}, or use "backfill": "easy")", cause, remedy));
}

std::string describe_hosts(const ScheduleInput& input, const ScheduleInput::Group& group) {
  const Capacity capacity = capacity_of(group.hardware);
  const bool has_useless_gpus = capacity.total.gpus > 0 && !capacity.has_working_gpu;
  return fmt("{} of {} MHz, {} MiB and {}{} in cluster {}", count_of(capacity.total.cores, "core"),
             group.hardware.cpu.core_speed_mhz, with_thousands(capacity.total.memory_mib),
             count_of(capacity.total.gpus, "GPU"), has_useless_gpus ? " lost to overhead" : "",
             in_quotes(input.clusters[group.cluster].name));
}

}  // namespace

Need need_of(const Task& task) {
  return {.per_host = resources_of(task), .hosts = task.node_count, .needs_working_gpu = task.profile.uses_gpu()};
}

Resources least_need_of(const TaskSet& tasks) {
  Resources least{INT32_MAX, INT32_MAX, INT32_MAX};
  for (const Task& task : tasks.tasks) least = least_of(least, resources_of(task));
  return least;
}

Capacity capacity_of(const Hardware& hardware) {
  const DevicePool& gpu = hardware.gpu;
  return {.total = {hardware.cpu.cores(), hardware.memory_mib, gpu.devices},
          .has_working_gpu = gpu.devices > 0 && (gpu.overhead != Overhead::constant || gpu.overhead_share < 1)};
}

BatchQueues::BatchQueues(const ScheduleInput& input)
    : partitions_(input), of_partition_(input.tasks->partitions.size(), UINT32_MAX) {
  std::vector<std::uint32_t> all_clusters;
  for (std::uint32_t cluster = 0; cluster < input.clusters.size(); ++cluster) {
    all_clusters.push_back(cluster);
    const std::int32_t partition = partitions_.of_cluster(cluster);
    if (partition == no_partition) continue;
    std::uint32_t& queue = of_partition_[static_cast<std::size_t>(partition)];
    if (queue == UINT32_MAX) {
      queue = static_cast<std::uint32_t>(clusters_.size());
      clusters_.emplace_back();
    }
    clusters_[queue].push_back(cluster);
  }
  clusters_.push_back(std::move(all_clusters));
}

LeastSpeedups::LeastSpeedups(const ScheduleInput& input, const BatchQueues& queues) : kinds_(queues.size()) {
  for (std::size_t queue = 0; queue < kinds_.size(); ++queue) {
    for (const std::uint32_t cluster : queues.clusters(queue)) {
      for (const auto& group : std::ranges::equal_range(input.groups, cluster, {}, &ScheduleInput::Group::cluster)) {
        const Kind kind{group.hardware.speedup.value_or(1), capacity_of(group.hardware)};
        if (!std::ranges::contains(kinds_[queue], kind)) kinds_[queue].push_back(kind);
      }
    }
    std::ranges::sort(kinds_[queue], {}, &Kind::speedup);
  }
}

double LeastSpeedups::of(const Need& need, std::uint32_t queue) const {
  const auto slowest = std::ranges::find_if(kinds_[queue], [&](const Kind& kind) { return kind.capacity.suits(need); });
  return slowest != kinds_[queue].end() ? slowest->speedup : 1;
}

ConservativeRules::ConservativeRules(const ScheduleInput& input, bool exclusive)
    : input_(input), exclusive_(exclusive), queues_(input), used_(queues_.size()) {
  for (const ScheduleInput::Group& group : input.groups) {
    if (!group.hardware.sleep) continue;
    refuse_conservative(fmt("cannot keep its reservations while hosts boot, and cluster {} has powerSaving",
                            in_quotes(input.clusters[group.cluster].name)),
                        "remove powerSaving");
  }
}

void ConservativeRules::check(const Task& task) {
  const std::uint32_t index = queues_.queue_of(task);
  check_kind(task, index == queues_.general());
  if (!used_[index]) used_[index] = describe_queue(index);
  Queue& queue = *used_[index];
  const Need need = need_of(task);
  const bool can_run = queue.capacity.suits(need) && std::cmp_less_equal(need.hosts, queue.most_hosts);
  if (can_run && !exclusive_) check_sharing({need.per_host, task.id}, queue);
}

ConservativeRules::Queue ConservativeRules::describe_queue(std::uint32_t queue) const {
  Queue described;
  const ScheduleInput::Group* first = nullptr;
  for (const ScheduleInput::Group& group : input_.groups) {
    if (!std::ranges::binary_search(queues_.clusters(queue), group.cluster)) continue;
    if (first == nullptr) {
      first = &group;
      described.capacity = capacity_of(group.hardware);
    }
    // Hosts may differ in their clock if a `speedup` says what that does to a task.
    const bool has_speedup = group.hardware.speedup || first->hardware.speedup;
    if (capacity_of(group.hardware) != described.capacity ||
        (!has_speedup && group.hardware.cpu.core_speed_mhz != first->hardware.cpu.core_speed_mhz)) {
      refuse_conservative(fmt("needs equal hosts, but those of one queue differ: {}, and {}",
                              describe_hosts(input_, *first), describe_hosts(input_, group)),
                          "give each kind of host a cluster and each task a partition");
    }
    described.most_hosts = std::max(described.most_hosts, input_.clusters[group.cluster].hosts.count);
  }
  return described;
}

void ConservativeRules::check_kind(const Task& task, bool is_general) {
  std::optional<Task>& first = is_general ? first_general_ : first_bound_;
  if (!first) first = task;
  if (!first_general_ || !first_bound_) return;
  const std::string& partition = input_.tasks->partitions[static_cast<std::size_t>(first_bound_->partition)];
  refuse_conservative(fmt("cannot mix tasks of both kinds: task {} has the partition {}, which is a cluster, and "
                          "task {} may use any cluster",
                          first_bound_->id, in_quotes(partition), first_general_->id),
                      "give every partition a cluster of its name or none");
}

void ConservativeRules::check_sharing(const Sample& task, Queue& queue) {
  bool is_smallest = true;
  for (const Sample& other : queue.smallest) {
    if (queue.capacity.total.holds(task.per_host + other.per_host)) {
      refuse_conservative(fmt("needs whole hosts, but tasks {} and {} could share one", other.task_id, task.task_id),
                          R"(set "exclusive": true)");
    }
    is_smallest = is_smallest && !task.per_host.holds(other.per_host);
  }
  if (!is_smallest) return;
  std::erase_if(queue.smallest, [&](const Sample& other) { return other.per_host.holds(task.per_host); });
  queue.smallest.push_back(task);
}

void check_batch_policy(const Scenario& scenario) {
  const auto* policy = std::get_if<BatchPolicy>(&scenario.policy);
  if (policy == nullptr || policy->backfill != Backfill::conservative) return;
  const ScheduleInput input = schedule_input_of(scenario);
  ConservativeRules rules(input, policy->exclusive);
  for (const Task& task : input.tasks->tasks) rules.check(task);
}

}  // namespace rackcast
