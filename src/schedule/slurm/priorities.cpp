#include "schedule/slurm/priorities.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace rackcast {
namespace {

double share_or_zero(double part, double whole) { return whole > 0 ? part / whole : 0; }

template <class Entry, class Value>
double weight_for_each_unit(double weight, bool is_scaled, const std::vector<Entry>& listed, Value Entry::* member) {
  if (!is_scaled || listed.empty()) return weight;
  double largest = 0;
  for (const Entry& entry : listed) largest = std::max(largest, std::optional<double>(entry.*member).value_or(0));
  return share_or_zero(weight, largest);
}

}  // namespace

Priorities::Priorities(const SlurmPolicy& policy, std::span<const Association> associations, const TresValues& site,
                       Millis time_zero)
    : rules_(policy.priority),
      associations_(associations),
      site_(site),
      partition_weight_(weight_for_each_unit(rules_.weight_partition, rules_.scales_partition, policy.partitions,
                                             &PartitionRules::job_factor)),
      qos_weight_(weight_for_each_unit(rules_.weight_qos, rules_.scales_qos, policy.qos, &QosRules::priority)),
      association_weight_(weight_for_each_unit(rules_.weight_association, rules_.scales_association,
                                               policy.associations, &AssociationRules::priority)),
      refreshes_{rules_.calc_period, time_zero},
      refreshed_at_(refreshes_.at_or_before(Millis{0})) {
  if (rules_.weight_fair_share > 0) fair_share_.emplace(rules_, associations);
}

double Priorities::size_factor(const JobRequest& request) const {
  const auto share_of = [&](Tres tres) {
    return share_or_zero(request.amounts()[index_of(tres)], site_[index_of(tres)]);
  };
  const double hosts = share_of(Tres::node);
  const double cores = share_of(Tres::cpu);
  const double size = rules_.is_size_relative_to_time
                          ? std::max(hosts, cores) / std::max(1.0, in_seconds(request.limit) / 60)
                          : (hosts + cores) / 2;
  return rules_.favors_small ? 1 - size : size;
}

double Priorities::fixed_part_of(const Task& task, const SiteJob& job) const {
  const Membership& member = *job.membership;
  double sum = (rules_.weight_job_size * size_factor(job.request)) +
               (partition_weight_ * member.partition->rules.job_factor) + (qos_weight_ * member.qos->priority) +
               (association_weight_ * associations_[member.association].priority);
  const TresValues amounts = job.request.amounts();
  for (std::size_t tres = 0; tres < tres_count; ++tres) {
    sum +=
        rules_.weight_tres[tres] * share_or_zero(amounts[tres], rules_.scales_tres ? member.partition->total[tres] : 1);
  }
  if (task.priority != no_priority) sum += rules_.weight_recorded * static_cast<double>(task.priority);
  return sum - task.nice;
}

double Priorities::of(const SiteJob& job) {
  double sum = job.fixed_priority;
  if (grow_with_age() && refreshed_at_ > job.ready) {
    sum += rules_.weight_age * std::min(1.0, in_ms(refreshed_at_ - job.ready) / in_ms(rules_.max_age));
  }
  if (fair_share_) sum += rules_.weight_fair_share * fair_share_->factor_of(job.membership->association);
  // The margin keeps a sum that should be whole from being rounded down for an error in its last bit.
  return std::max(1.0, std::floor(sum + 1e-6));
}

// Decay alone changes no fair-share factor, since it takes the same share of everyone's usage.
Millis Priorities::time_to_settle() const {
  return rules_.calc_period + (grow_with_age() ? rules_.max_age : Millis{0});
}

bool Priorities::refresh_until(Millis now) {
  const Millis first = refreshed_at_ + rules_.calc_period;
  if (now < first) return false;
  refreshed_at_ = refreshes_.at_or_before(now);
  if (fair_share_) fair_share_->refresh(first, refreshed_at_);
  return change_with_time();
}

void Priorities::on_started(TaskId id, const SiteJob& job, Millis start) {
  if (!fair_share_) return;
  TresValues amounts = job.request.amounts();
  amounts[index_of(Tres::mem)] /= 1024;  // Memory is billed by the GiB.
  double cost_per_s = 0;
  for (std::size_t tres = 0; tres < tres_count; ++tres) {
    const double term = job.membership->partition->rules.billing[tres] * amounts[tres];
    cost_per_s = rules_.bills_largest_tres ? std::max(cost_per_s, term) : cost_per_s + term;
  }
  fair_share_->begin_charging(id, job.membership->association, cost_per_s * job.membership->qos->usage_factor, start);
}

void Priorities::on_left(TaskId id, Millis now) {
  if (fair_share_) fair_share_->end_charging(id, now);
}

}  // namespace rackcast
