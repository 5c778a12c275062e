#include "config/checks/speed_checks.hpp"

#include "base/text.hpp"

namespace rackcast {
namespace {

// Clocks that are this close are taken for those of one kind of core.
constexpr double alike_speeds = 1.1;
constexpr double least_likely_gpu_load = 0.01;

void doubt_cores(std::vector<SpeedDoubt>& doubts, const HostFacts& hosts, const WorkloadVariant& workload,
                 const std::function<std::string()>& name) {
  const TaskFacts& tasks = *workload.facts;
  if (tasks.fastest_core_mhz == 0 || !hosts.fastest_plain_core || !hosts.slowest_plain_core) return;
  const auto doubt = [&](std::string_view topic, const HostSpeed& core, double tasks_mhz, std::string_view effect) {
    doubts.push_back({topic, fmt("has the host {} with a coreSpeed of {:.6g} MHz and no speedup, while the tasks of {} "
                                 "ran at {:.6g} MHz; there they {}. Set the host's speedup, or 1 to keep their times",
                                 in_quotes(core.host), core.mhz, name(), tasks_mhz, effect)});
  };
  if (hosts.fastest_plain_core->mhz > alike_speeds * tasks.fastest_core_mhz) {
    doubt("faster cores", *hosts.fastest_plain_core, tasks.fastest_core_mhz, "draw less power, and end no sooner");
  }
  // Under `Perfect` a task that lacks MHz does take longer.
  if (workload.scaling == Scaling::no_delay && alike_speeds * hosts.slowest_plain_core->mhz < tasks.slowest_core_mhz) {
    doubt("slower cores", *hosts.slowest_plain_core, tasks.slowest_core_mhz, "draw more power, and end no later");
  }
}

void doubt_gpus(std::vector<SpeedDoubt>& doubts, const HostFacts& hosts, const TaskFacts& tasks,
                const std::function<std::string()>& name) {
  if (!hosts.weakest_gpu || tasks.highest_gpu_demand_mhz >= least_likely_gpu_load * hosts.weakest_gpu->mhz) return;
  if (tasks.highest_gpu_demand_mhz > 0) {
    doubts.push_back({"idle GPUs", fmt("has the host {} with GPUs of {:.9g} MHz each, which is coreCount × coreSpeed, "
                                       "while no task of {} demands more than {:.6g} MHz, so the GPUs stay almost idle",
                                       in_quotes(hosts.weakest_gpu->host), hosts.weakest_gpu->mhz, name(),
                                       tasks.highest_gpu_demand_mhz)});
  } else if (tasks.reserves_gpus && tasks.tasks->is_job_log) {
    doubts.push_back({"idle GPUs", fmt("has GPUs that stay idle, since the tasks of {} reserve them but have no "
                                       "gpu_usage, so the energy is too low; give --gpu-usage to import or twin",
                                       name())});
  }
}

}  // namespace

std::vector<SpeedDoubt> doubts_about_speeds(const HostFacts& hosts, const WorkloadVariant& workload,
                                            const std::function<std::string()>& name) {
  std::vector<SpeedDoubt> doubts;
  doubt_cores(doubts, hosts, workload, name);
  doubt_gpus(doubts, hosts, *workload.facts, name);
  return doubts;
}

}  // namespace rackcast
