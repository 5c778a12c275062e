#include "climate/forecast/packer.hpp"

#include <algorithm>

namespace rackcast {

Packer::Packer(const SubmissionPlan& plan, const WrapperPlan& wrapper, const std::vector<JobState>& states)
    : plan_(plan), wrapper_(wrapper), states_(states), blocking_(states.size()), parents_in_pack_(wrapper.jobs.size()) {
  for (const JobIndex job : wrapper.jobs) mark_untaken(job, true);
}

bool Packer::share_lane(JobIndex one, JobIndex other) const {
  const std::vector<WorkflowJob>& jobs = plan_.workflow.jobs;
  return jobs[one].date == jobs[other].date && jobs[one].member == jobs[other].member;
}

void Packer::on_ready(JobIndex job) {
  on_nearly_ready(job);
  ready_.insert(plan_.rank_in_wrapper[job]);
  untried_.insert(plan_.rank_in_wrapper[job]);
}

void Packer::on_nearly_ready(JobIndex job) {
  if (!wrapper_.is_vertical) return;
  const auto later = ready_.lower_bound(plan_.rank_in_wrapper[job]);
  if (later == ready_.begin()) return;
  const auto before = *std::prev(later);
  if (share_lane(wrapper_.jobs[before], job)) untried_.insert(before);
}

void Packer::on_returned(JobIndex job) { mark_untaken(job, true); }

std::optional<JobIndex> Packer::next_first_job() const {
  if (!untried_.empty()) return wrapper_.jobs[*(wrapper_.is_vertical ? untried_ : ready_).begin()];
  if (ready_.size() == 1 && rest_waits_for(wrapper_.jobs[*ready_.begin()])) return wrapper_.jobs[*ready_.begin()];
  return std::nullopt;
}

void Packer::try_pack(std::vector<JobIndex>& pack) {
  const JobIndex first = *next_first_job();
  pack.clear();
  if (wrapper_.is_vertical) {
    fill_vertical(first, pack);
  } else {
    fill_horizontal(pack);
  }
  if (pack.size() < wrapper_.fewest_jobs && !rest_waits_for(first)) {
    pack.clear();
    untried_.erase(plan_.rank_in_wrapper[first]);
    if (!wrapper_.is_vertical) untried_.clear();
    return;
  }
  for (const JobIndex job : pack) take(job);
  if (!wrapper_.is_vertical && !ready_.empty()) untried_.insert(*ready_.begin());
}

void Packer::add_followers(JobIndex packed) {
  for (const JobLink child : plan_.workflow.children[packed]) {
    const bool is_met = child.needs_only_start != 0 && states_[packed].has_started;
    if (is_met || !blocking_[child.job].is_untaken || !share_lane(packed, child.job)) continue;
    const Rank rank = plan_.rank_in_wrapper[child.job];
    touched_.push_back(rank);
    if (++parents_in_pack_[rank] == states_[child.job].unmet_parents && rank > plan_.rank_in_wrapper[packed]) {
      followers_.push_back(rank);
      std::ranges::push_heap(followers_, std::greater());
    }
  }
}

void Packer::fill_vertical(JobIndex first, std::vector<JobIndex>& pack) {
  pack.push_back(first);
  Millis wallclock = plan_.of(first).wallclock;
  auto next_ready = ready_.upper_bound(plan_.rank_in_wrapper[first]);
  while (pack.size() < wrapper_.most_jobs) {
    add_followers(pack.back());
    const bool has_ready = next_ready != ready_.end() && share_lane(first, wrapper_.jobs[*next_ready]);
    if (!has_ready && followers_.empty()) break;
    Rank rank = 0;
    if (has_ready && (followers_.empty() || *next_ready < followers_.front())) {
      rank = *next_ready++;
    } else {
      std::ranges::pop_heap(followers_, std::greater());
      rank = followers_.back();
      followers_.pop_back();
    }
    wallclock += plan_.of(wrapper_.jobs[rank]).wallclock;
    if (wallclock > wrapper_.longest) break;
    pack.push_back(wrapper_.jobs[rank]);
  }
  for (const Rank rank : touched_) parents_in_pack_[rank] = 0;
  touched_.clear();
  followers_.clear();
}

void Packer::fill_horizontal(std::vector<JobIndex>& pack) const {
  std::int64_t processors = 0;
  for (const Rank rank : ready_) {
    processors += plan_.of(wrapper_.jobs[rank]).size.processors;
    if (!pack.empty() && (pack.size() == wrapper_.most_jobs || processors > wrapper_.most_processors)) break;
    pack.push_back(wrapper_.jobs[rank]);
  }
}

std::vector<JobIndex> Packer::release_held() {
  std::vector<JobIndex> held;
  held.reserve(ready_.size());
  for (const Rank rank : ready_) held.push_back(wrapper_.jobs[rank]);
  for (const JobIndex job : held) take(job);
  return held;
}

void Packer::take(JobIndex job) {
  ready_.erase(plan_.rank_in_wrapper[job]);
  untried_.erase(plan_.rank_in_wrapper[job]);
  mark_untaken(job, false);
}

// Passes the change on to the job's descendants, as far as it changes whether they block.
void Packer::mark_untaken(JobIndex job, bool is_untaken) {
  blocking_[job].is_untaken = is_untaken;
  if (blocking_[job].parents > 0) return;
  unblocked_ = is_untaken ? unblocked_ + 1 : unblocked_ - 1;
  changed_.assign(1, job);
  while (!changed_.empty()) {
    const JobIndex parent = changed_.back();
    changed_.pop_back();
    for (const JobLink link : plan_.workflow.children[parent]) {
      Blocking& child = blocking_[link.job];
      const bool has_flipped = is_untaken ? child.parents++ == 0 : --child.parents == 0;
      if (!has_flipped) continue;
      if (child.is_untaken) {
        unblocked_ = is_untaken ? unblocked_ - 1 : unblocked_ + 1;
      } else {
        changed_.push_back(link.job);
      }
    }
  }
}

}  // namespace rackcast
