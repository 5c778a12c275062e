#include "schedule/slurm/host_calendar.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <string_view>

#include "model/host_names.hpp"

namespace rackcast {

HostSet hosts_in_list(std::span<const std::string> names, const ScheduleInput& input) {
  HostSet hosts(input.host_count());
  for (const std::string& name : names) {
    for (const HostRange range : hosts_named(name, (*input.policy_references).entries)) hosts.insert(range);
  }
  return hosts;
}

HostCalendar::HostCalendar(const SlurmPolicy& policy, const ScheduleInput& input)
    : downtimes_of_host_(input.host_count()), in_downtime_(input.host_count()) {
  const auto& [entries, time_zero] = *input.policy_references;
  std::vector<HostPeriod> by_start = policy.reservations;
  std::ranges::stable_sort(by_start, {}, &HostPeriod::start);
  std::map<std::string_view, std::vector<const Reservation*>> by_name;
  reservations_.reserve(by_start.size());
  for (const HostPeriod& period : by_start) {
    const Reservation& added = reservations_.emplace_back(period.start - time_zero, period.end - time_zero,
                                                          hosts_in_list(period.hosts, input));
    by_name[period.name].push_back(&added);
    if (added.start < added.end) unfinished_.push_back(&added);
    changes_.insert(changes_.end(), {{added.start}, {added.end}});
  }
  for (const std::string& name : input.tasks->reservations) by_label_.push_back(by_name[name]);

  for (const HostPeriod& period : policy.downtime) {
    std::vector<HostRange> hosts;
    for (const std::string& name : period.hosts)
      std::ranges::copy(hosts_named(name, entries), std::back_inserter(hosts));
    changes_.insert(changes_.end(), {{period.start - time_zero, hosts, 1}, {period.end - time_zero, hosts, -1}});
  }
  std::ranges::stable_sort(changes_, {}, &Change::time);
}

bool HostCalendar::advance_to(Millis now) {
  if (next_change() > now) return false;
  for (; next_change() <= now; ++passed_) {
    for (const HostRange range : changes_[passed_].hosts) {
      for (std::uint32_t host = range.first; host < range.end(); ++host) {
        downtimes_of_host_[host] += changes_[passed_].step;
        in_downtime_.set(HostId{host}, downtimes_of_host_[host] > 0);
      }
    }
  }
  for (auto next = unfinished_.begin(); next != unfinished_.end() && (*next)->start <= now;) {
    next = (*next)->end <= now ? unfinished_.erase(next) : std::next(next);
  }
  return true;
}

const HostCalendar::Reservation* HostCalendar::reservation_of(const Task& task) const {
  if (task.reservation == no_label) return nullptr;
  const std::vector<const Reservation*>& named = by_label_[static_cast<std::size_t>(task.reservation)];
  const auto found = std::ranges::find_if(named, [&](const Reservation* one) { return one->end > task.submission; });
  return found != named.end() ? *found : nullptr;
}

void HostCalendar::remove_reserved(HostSet& hosts, const Reservation* own, Millis from, Millis to) const {
  for (const Reservation* reservation : unfinished_) {
    if (reservation->start >= to) return;
    if (reservation != own && reservation->end > from) hosts -= reservation->hosts;
  }
}

}  // namespace rackcast
