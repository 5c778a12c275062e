#include "climate/history/attempts.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "base/text.hpp"

namespace rackcast {
namespace {

// These are the statuses of Autosubmit, of Slurm and of a simulated run.
constexpr auto failed_statuses = std::to_array<std::string_view>(
    {"FAILED", "CANCELLED", "TIMEOUT", "PREEMPTED", "REQUEUED", "REVOKED", "NODE_FAIL", "BOOT_FAIL", "OUT_OF_MEMORY",
     "DEADLINE", "LAUNCH_FAILED", "REQUEUE_FED", "REQUEUE_HOLD", "SPECIAL_EXIT", "TERMINATED"});
constexpr auto other_statuses = std::to_array<std::string_view>(
    {"COMPLETED",  "WAITING",     "DELAYED",       "READY",     "PREPARED",  "SUBMITTED", "HELD",
     "QUEUING",    "RUNNING",     "SKIPPED",       "SUSPENDED", "UNKNOWN",   "PENDING",   "RESIZING",
     "COMPLETING", "CONFIGURING", "RESV_DEL_HOLD", "SIGNALING", "STAGE_OUT", "STOPPED"});

// A table may call every row SIM and tell the rows apart by its columns for the section and the chunk. Each such job
// gets a name of its own, since all later steps know a job by its name.
void rename_jobs_that_differ(History& history) {
  std::vector<const JobAttempt*> first_of_name(history.names.size());
  std::vector<bool> is_shared(history.names.size());
  for (const JobAttempt& attempt : history.attempts) {
    const JobAttempt*& first = first_of_name[attempt.name];
    if (first == nullptr) first = &attempt;
    if (first->section != attempt.section || first->chunk != attempt.chunk) is_shared[attempt.name] = true;
  }
  for (JobAttempt& attempt : history.attempts) {
    if (!is_shared[attempt.name]) continue;
    attempt.name = history.names.add(
        fmt("{} ({} of chunk {})", history.names[attempt.name], history.sections[attempt.section], attempt.chunk));
  }
}

// A retry that ran in the allocation of the failed attempt has no submit time, so its start is used.
std::optional<double> submission_order_s(const JobAttempt& attempt) {
  return attempt.submit_s ? attempt.submit_s : attempt.start_s;
}

// Whether an earlier completed attempt might be a job of its own, and not one that was run again.
bool may_be_another_job(const JobAttempt& earlier, const JobAttempt& last, std::string_view name, bool has_same_id) {
  if (!earlier.is_completed || !earlier.start_s) return false;
  // Equal starts are one row given twice or, under two ids, the parts of a heterogeneous job.
  if (earlier.start_s == last.start_s) return !has_same_id;
  if (earlier.chunk > 0) return false;
  const bool overlaps = last.start_s && earlier.start_s < last.finish_s && last.start_s < earlier.finish_s;
  return overlaps || (earlier.submit_s && earlier.submit_s == last.submit_s) || !name.contains('_');
}

}  // namespace

JobAttempt& add_named_attempt(History& history, JobNameReader& reader, std::string_view name) {
  const JobName parts = reader.read(name);
  return history.attempts.emplace_back(JobAttempt{.name = history.names.add(name),
                                                  .section = history.sections.add(to_upper(parts.section)),
                                                  .member = history.members.add(parts.member),
                                                  .date = parts.date,
                                                  .chunk = parts.chunk,
                                                  .split = parts.split});
}

void mark_last_submitted(History& history, std::span<const std::string_view> ids) {
  rename_jobs_that_differ(history);
  std::vector<JobAttempt>& attempts = history.attempts;
  std::vector<std::optional<std::size_t>> last_of_name(history.names.size());
  for (std::size_t row = 0; row < attempts.size(); ++row) {
    std::optional<std::size_t>& last = last_of_name[attempts[row].name];
    if (!last || submission_order_s(attempts[row]) >= submission_order_s(attempts[*last])) last = row;
  }
  for (std::size_t row = 0; row < attempts.size(); ++row) {
    JobAttempt& attempt = attempts[row];
    const std::size_t last = *last_of_name[attempt.name];
    const bool has_same_id = ids.empty() || ids[row] == ids[last];
    attempt.has_unclear_name =
        row != last && may_be_another_job(attempt, attempts[last], history.names[attempt.name], has_same_id);
    attempt.is_last = row == last || attempt.has_unclear_name;
  }
}

void set_status(JobAttempt& attempt, std::string_view status) {
  attempt.is_completed = equal_ignoring_case(status, "COMPLETED");
  if (attempt.is_completed) return;
  const std::string upper = to_upper(status);
  attempt.has_failed = upper.starts_with("CANCELLED BY") || std::ranges::contains(failed_statuses, upper);
}

void set_known_status(JobAttempt& attempt, std::string_view status, const std::function<Place()>& place) {
  set_status(attempt, status);
  if (attempt.is_completed || attempt.has_failed || std::ranges::contains(other_statuses, to_upper(status))) return;
  std::vector<std::string_view> known_statuses(other_statuses.begin(), other_statuses.end());
  known_statuses.insert(known_statuses.end(), failed_statuses.begin(), failed_statuses.end());
  throw InputError(place(), fmt("the status {} is neither Autosubmit's nor Slurm's, and only COMPLETED jobs count{}",
                                in_quotes(status), did_you_mean(status, known_statuses)));
}

}  // namespace rackcast
