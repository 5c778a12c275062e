#include "schedule/slurm/member_limits.hpp"

#include <algorithm>
#include <functional>

#include "base/ids.hpp"

namespace rackcast {

bool MemberLimits::allow_alone(const TresValues& amounts) const {
  return std::ranges::all_of(caps, [&](const Cap& cap) { return amounts[cap.tres] <= cap.most; });
}

TresValues MemberLimits::capped_part_of(const TresValues& amounts) const {
  TresValues part{};
  for (const Cap& cap : caps) part[cap.tres] = amounts[cap.tres];
  return part;
}

std::size_t LimitCounters::counter_for(const void* limit, std::int64_t holder) {
  const auto [entry, is_new] = counter_of_limit_.try_emplace({limit, holder}, counters_.size());
  if (is_new) counters_.emplace_back();
  return entry->second;
}

// A resource that one of `replacing` limits too is still counted, since other jobs may be held by it.
void LimitCounters::apply(MemberLimits& limits, const TresLimits& limit, std::int64_t holder,
                          std::initializer_list<TresLimits> replacing) {
  if (limit == TresLimits{}) return;
  const std::size_t counter = counter_for(&limit, holder);
  if (!std::ranges::contains(limits.counters, counter)) limits.counters.push_back(counter);
  for (std::size_t tres = 0; tres < tres_count; ++tres) {
    const bool is_replaced =
        std::ranges::any_of(replacing, [&](const TresLimits& other) { return other[tres].has_value(); });
    if (limit[tres] && !is_replaced) limits.caps.push_back({counter, tres, *limit[tres]});
  }
}

MemberLimits LimitCounters::limits_of(std::size_t association, std::int32_t user, const QosRules& own,
                                      const QosRules& of_partition) {
  MemberLimits limits;
  const Association& member = associations_[association];
  using Scope = std::pair<TresLimits QosRules::*, std::int64_t>;
  for (const auto& [scope, holder] : {Scope{&QosRules::total, 0}, Scope{&QosRules::per_user, user},
                                      Scope{&QosRules::per_account, static_cast<std::int64_t>(member.parent)}}) {
    apply(limits, of_partition.*scope, holder, {});
    apply(limits, own.*scope, holder, {of_partition.*scope});
  }
  for (std::size_t above = association;; above = associations_[above].parent) {
    apply(limits, associations_[above].total, 0, {of_partition.total, own.total});
    if (above == 0) break;
  }
  if (!member.max_jobs) return limits;
  constexpr std::size_t jobs = index_of(Tres::jobs);
  limits.counters.push_back(counter_for(&member.max_jobs, 0));
  if (!own.per_user[jobs] && !own.per_account[jobs] && !of_partition.per_user[jobs] &&
      !of_partition.per_account[jobs]) {
    limits.caps.push_back({limits.counters.back(), jobs, static_cast<double>(*member.max_jobs)});
  }
  return limits;
}

bool LimitCounters::allow(const MemberLimits& limits, const TresValues& amounts) const {
  return std::ranges::all_of(limits.caps, [&](const MemberLimits::Cap& cap) {
    return counters_[cap.counter][cap.tres] + amounts[cap.tres] <= cap.most;
  });
}

void LimitCounters::add(const MemberLimits& limits, const TresValues& amounts) {
  for (const std::size_t counter : limits.counters) {
    std::ranges::transform(counters_[counter], amounts, counters_[counter].begin(), std::plus{});
  }
}

void LimitCounters::remove(const MemberLimits& limits, const TresValues& amounts) {
  for (const std::size_t counter : limits.counters) {
    TresValues& held = counters_[counter];
    std::ranges::transform(held, amounts, held.begin(), std::minus{});
    // Sums above 2^53 are rounded, and a rest that stayed behind could hold a job for ever.
    if (held[index_of(Tres::jobs)] == 0) held = {};
  }
}

}  // namespace rackcast
