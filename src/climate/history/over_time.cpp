#include "climate/history/over_time.hpp"

#include <algorithm>
#include <tuple>

namespace rackcast {
namespace {

void forget_times_after(JobAttempt& attempt, double time_s) {
  if (attempt.last_time_s() <= time_s) return;
  if (attempt.start_s > time_s) attempt.start_s.reset();
  attempt.finish_s.reset();
  attempt.elapsed_s.reset();
  attempt.energy_j = 0;
  attempt.is_completed = false;
  attempt.has_failed = false;
}

}  // namespace

std::optional<double> latest_time_s(const History& history) {
  std::optional<double> latest;
  for (const JobAttempt& attempt : history.attempts) latest = std::max(latest, attempt.last_time_s());
  return latest;
}

History history_as_of(History history, double time_s) {
  const auto begins_later = [&](const JobAttempt& attempt) { return attempt.first_time_s() > time_s; };
  std::vector<bool> loses_last(history.names.size());
  for (const JobAttempt& attempt : history.attempts) {
    if (attempt.is_last && begins_later(attempt)) loses_last[attempt.name] = true;
  }
  std::erase_if(history.attempts, begins_later);
  std::vector<JobAttempt*> new_last(history.names.size());
  for (JobAttempt& attempt : history.attempts) {
    forget_times_after(attempt, time_s);
    JobAttempt*& last = new_last[attempt.name];
    if (loses_last[attempt.name] && (last == nullptr || attempt.first_time_s() >= last->first_time_s()))
      last = &attempt;
  }
  for (JobAttempt* last : new_last) {
    if (last != nullptr) last->is_last = true;
  }
  return history;
}

std::vector<const JobAttempt*> earlier_attempts(std::span<const JobAttempt> attempts, std::size_t name_count) {
  // A database marks no attempt as the last of a job that was reset. Its final row was not tried again either.
  std::vector<const JobAttempt*> final_of_name(name_count);
  for (const JobAttempt& attempt : attempts) {
    const JobAttempt*& final_one = final_of_name[attempt.name];
    if (final_one == nullptr || !final_one->is_last) final_one = &attempt;
  }
  const auto times_of = [](const JobAttempt* attempt) {
    return std::tuple(attempt->name, attempt->first_time_s(), attempt->start_s, attempt->finish_s);
  };
  std::vector<const JobAttempt*> earlier;
  for (const JobAttempt& attempt : attempts) {
    if (!attempt.is_last && times_of(&attempt) != times_of(final_of_name[attempt.name])) earlier.push_back(&attempt);
  }
  std::ranges::stable_sort(earlier, {}, times_of);
  earlier.erase(std::ranges::unique(earlier, {}, times_of).begin(), earlier.end());
  return earlier;
}

}  // namespace rackcast
