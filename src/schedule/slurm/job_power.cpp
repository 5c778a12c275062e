#include "schedule/slurm/job_power.hpp"

#include <algorithm>

namespace rackcast {

JobPower::JobPower(const ScheduleInput& input, const Dispatcher& dispatcher, PowerEstimate estimate)
    : input_(input), budgets_(input, dispatcher, estimate), removed_(input.host_count()) {}

const std::vector<JobPower::ClusterPart>& JobPower::parts_of(const SuitableHosts& suitable) {
  const auto [known, is_new] = parts_.try_emplace(&suitable);
  std::vector<ClusterPart>& parts = known->second;
  for (std::uint32_t index = 0; is_new && index < input_.groups.size(); ++index) {
    const ScheduleInput::Group& group = input_.groups[index];
    const std::int64_t hosts = suitable.hosts.count(group.hosts);
    if (hosts == 0) continue;
    if (parts.empty() || parts.back().cluster != group.cluster) parts.push_back({.cluster = group.cluster});
    parts.back().hosts += hosts;
    parts.back().groups.push_back(index);
  }
  return parts;
}

std::span<const ClusterClaim> JobPower::claims_of(TaskId id, const JobRequest& request) {
  std::vector<ClusterClaim>& claims = claims_.emplace_back();
  for (const ClusterPart& part : parts_of(*request.suitable)) {
    if (part.hosts < request.hosts) continue;
    claims.push_back({budgets_.claim_on(part.groups, id, request.suitable->are_taken_whole()), part.cluster});
  }
  return claims;
}

Millis JobPower::last_chance(const JobRequest& request) {
  Millis last = -one_ms;
  for (const auto& [claim, cluster] : request.claims) {
    last = std::max(last, budgets_.timeline_of(cluster).last_chance(claim, request.limit));
  }
  return last;
}

void JobPower::remove_cluster(HostSet& hosts, std::uint32_t cluster) {
  removed_.clear();
  removed_.insert(input_.clusters[cluster].hosts);
  hosts -= removed_;
}

void JobPower::keep_powered(HostSet& hosts, const JobRequest& request, Millis now) {
  const Millis end = later_by(now, request.limit);
  for (const auto& [claim, cluster] : request.claims) {
    if (!budgets_.timeline_of(cluster).has_power(claim, now, now, end)) remove_cluster(hosts, cluster);
  }
}

JobPower::Shortage JobPower::keep_powered(HostSet& hosts, const JobRequest& request, Millis now, Millis start) {
  Shortage shortage;
  for (const auto& [claim, cluster] : request.claims) {
    const Millis first = budgets_.timeline_of(cluster).first_with_power(claim, request.limit, now, start);
    if (first == start) {
      shortage.is_everywhere = false;
    } else {
      shortage.first_end = std::min(shortage.first_end, first);
      remove_cluster(hosts, cluster);
    }
  }
  return shortage;
}

const ClusterClaim& JobPower::claim_at(const JobRequest& request, HostId host) const {
  return *std::ranges::partition_point(request.claims, [&](const ClusterClaim& one) {
    return input_.clusters[one.cluster].hosts.end() <= index_of(host);
  });
}

void JobPower::on_placed(TaskId id, const JobRequest& request, HostId first_host, Millis expected_end) {
  const auto& [claim, cluster] = claim_at(request, first_host);
  budgets_.on_placed(id, cluster, claim, expected_end);
}

void JobPower::plan(const JobRequest& request, HostId first_host, Millis start) {
  const auto& [claim, cluster] = claim_at(request, first_host);
  budgets_.timeline_of(cluster).plan(claim, start, later_by(start, request.limit));
}

}  // namespace rackcast
