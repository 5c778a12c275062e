#include "climate/history/attempts.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "base/text.hpp"
#include "climate/workflow/words.hpp"

namespace rackcast {
namespace {

// Those of Autosubmit, of Slurm and of a simulated run.
constexpr auto known_statuses = std::to_array<std::string_view>(
    {"COMPLETED", "FAILED",        "WAITING",   "DELAYED",   "READY",     "PREPARED", "SUBMITTED",
     "HELD",      "QUEUING",       "RUNNING",   "SKIPPED",   "SUSPENDED", "UNKNOWN",  "PENDING",
     "CANCELLED", "TIMEOUT",       "PREEMPTED", "REQUEUED",  "RESIZING",  "REVOKED",  "NODE_FAIL",
     "BOOT_FAIL", "OUT_OF_MEMORY", "DEADLINE",  "TERMINATED"});

// The tasks of a job array share a name, and so do the rows of a table that calls every chunk SIM.
bool seems_another_job(const JobAttempt& earlier, const JobAttempt& last, std::string_view name, bool has_same_id) {
  if (!earlier.is_completed || !earlier.start_s) return false;
  if (earlier.chunk != last.chunk || earlier.section != last.section) return true;
  const bool is_copy = has_same_id && earlier.start_s == last.start_s;
  const bool overlaps = last.start_s && earlier.start_s < last.finish_s && last.start_s < earlier.finish_s;
  return !is_copy && (overlaps || (earlier.submit_s && earlier.submit_s == last.submit_s) || !name.contains('_'));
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

void mark_last_submitted(History& history, Warnings& warnings, std::span<const std::string_view> ids) {
  std::vector<JobAttempt>& attempts = history.attempts;
  std::vector<std::optional<std::size_t>> last_of_name(history.names.size());
  for (std::size_t row = 0; row < attempts.size(); ++row) {
    std::optional<std::size_t>& last = last_of_name[attempts[row].name];
    if (!last || attempts[row].submit_s >= attempts[*last].submit_s) last = row;
  }
  std::size_t lost = 0;
  std::string_view first_lost;
  for (std::size_t row = 0; row < attempts.size(); ++row) {
    const std::size_t last = *last_of_name[attempts[row].name];
    attempts[row].is_last = row == last;
    if (row == last) continue;
    const std::string_view name = history.names[attempts[row].name];
    const bool has_same_id = ids.empty() || ids[row] == ids[last];
    if (seems_another_job(attempts[row], attempts[last], name, has_same_id) && ++lost == 1) first_lost = name;
  }
  if (lost == 0) return;
  warnings.add(Place{history.source},
               fmt("several completed jobs are called {}, and only the last of a name counts ({} left out); give each "
                   "its own name{}",
                   in_quotes(first_lost), count_of(lost, "job"),
                   ids.empty() ? "" : ", or print JobID, which joins the parts of a heterogeneous job"));
}

void UnknownStatuses::note(std::string_view status, const Place& place) {
  const std::string upper = to_upper(status);
  if (upper.starts_with("CANCELLED BY") || std::ranges::contains(known_statuses, upper) || ++count_ > 1) return;
  first_ = status;
  first_place_ = place;
}

void UnknownStatuses::warn(Warnings& warnings) const {
  if (count_ == 0) return;
  warnings.add(first_place_, fmt("the status {} is unknown ({} with such a status); only COMPLETED jobs count{}",
                                 in_quotes(first_), count_of(count_, "row"), did_you_mean(first_, known_statuses)));
}

}  // namespace rackcast
