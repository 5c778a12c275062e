#include "climate/forecast/packer.hpp"

#include <algorithm>
#include <functional>
#include <span>

namespace rackcast {

Packer::Packer(const SubmissionPlan& plan, const WrapperPlan& wrapper, const std::vector<JobState>& states)
    : plan_(plan),
      wrapper_(wrapper),
      states_(states),
      blocking_(states.size()),
      parents_in_pack_(wrapper.jobs.size()),
      jobs_of_section_(plan.sections.size()) {
  for (const JobIndex job : wrapper.jobs) mark_untaken(job, true);
}

bool Packer::share_lane(JobIndex one, JobIndex other) const {
  const std::vector<WorkflowJob>& jobs = plan_.workflow.jobs;
  return jobs[one].date == jobs[other].date && jobs[one].member == jobs[other].member;
}

void Packer::on_ready(JobIndex job) {
  ready_.insert(plan_.rank_in_wrapper[job]);
  try_again_before(job);
  if (wrapper_.type == WrapperType::vertical) untried_.insert(plan_.rank_in_wrapper[job]);
}

void Packer::on_parent_met(JobIndex job) {
  // A vertical pack that is held has fewer than `fewest_jobs` jobs, so a job with more parents cannot follow it.
  const bool could_follow = wrapper_.type == WrapperType::vertical && states_[job].unmet_parents < wrapper_.fewest_jobs;
  if (could_follow || wrapper_.is_mixed()) try_again_before(job);
}

void Packer::on_returned(JobIndex job) {
  mark_untaken(job, true);
  try_again_before(job);
  if (has_failure_ || states_[job].failures == 0) return;
  has_failure_ = true;
  if (wrapper_.policy == WrapperPolicy::mixed) untried_ = ready_;
}

// Marks the held packs that a change to this job could enlarge. A vertical pack takes the ready jobs of its lane in
// order, so one that starts further back has been decided before it gets to this job.
void Packer::try_again_before(JobIndex job) {
  if (ready_.empty()) return;
  if (wrapper_.type != WrapperType::vertical) {
    // Such a wrapper has one pack at a time, so any one job marks it.
    if (untried_.empty()) untried_.insert(*ready_.begin());
    return;
  }
  auto before = ready_.lower_bound(plan_.rank_in_wrapper[job]);
  for (std::size_t jobs = 1; jobs < wrapper_.fewest_jobs && before != ready_.begin(); ++jobs) {
    if (!share_lane(wrapper_.jobs[*--before], job)) return;
    untried_.insert(*before);
  }
}

// The jobs that were taken may have stood in the way of a held pack, or been the last that did not wait for one.
void Packer::try_again_after_taking(JobIndex first) {
  try_again_before(first);
  if (!ready_.empty() && unblocked_ < wrapper_.fewest_jobs) untried_.insert(*ready_.begin());
}

std::optional<JobIndex> Packer::next_first_job() const {
  if (untried_.empty()) return std::nullopt;
  return wrapper_.jobs[*(wrapper_.type == WrapperType::vertical ? untried_ : ready_).begin()];
}

bool Packer::allows_fewer() const {
  return wrapper_.policy == WrapperPolicy::flexible || (wrapper_.policy == WrapperPolicy::mixed && has_failure_);
}

// A mixed pack is as high as its longest chain or its number of stages, and as wide as its widest stage.
bool Packer::is_large_enough(const std::vector<PackedJob>& pack) const {
  if (pack.size() < wrapper_.fewest_jobs) return false;
  if (!wrapper_.is_mixed()) return true;
  std::size_t height = 0;
  std::size_t width = 0;
  std::size_t chain_start = 0;
  for (std::size_t at = 0; at < pack.size(); ++at) {
    if (pack[at].chain != pack[chain_start].chain || pack[at].stage != pack[chain_start].stage) chain_start = at;
    height = std::max(height, pack[at].stage + at - chain_start + 1);
    width = std::max<std::size_t>(width, pack[at].chain + 1);
  }
  return height >= wrapper_.fewest_in_turn && width >= wrapper_.fewest_abreast;
}

bool Packer::rest_waits_for(const std::vector<PackedJob>& pack) const {
  const auto is_unblocked = [&](const PackedJob& packed) { return blocking_[packed.job].parents == 0; };
  return static_cast<std::size_t>(std::ranges::count_if(pack, is_unblocked)) == unblocked_;
}

void Packer::try_pack(std::vector<PackedJob>& pack) {
  const JobIndex first = *next_first_job();
  pack.clear();
  fill(first, pack);
  if (!is_large_enough(pack) && !(allows_fewer() && rest_waits_for(pack))) {
    pack.clear();
    untried_.erase(plan_.rank_in_wrapper[first]);
    if (wrapper_.type != WrapperType::vertical) untried_.clear();
    return;
  }
  for (const PackedJob& packed : pack) take(packed.job);
  try_again_after_taking(first);
}

void Packer::release(JobIndex job) {
  take(job);
  try_again_after_taking(job);
}

void Packer::fill(JobIndex first, std::vector<PackedJob>& pack) {
  if (wrapper_.type == WrapperType::vertical) {
    add_chain(first, 0, pack);
  } else if (wrapper_.type == WrapperType::vertical_horizontal) {
    chain_heads_.clear();
    add_ready_abreast(chain_heads_);
    spare_processors_ = wrapper_.most_processors;
    for (const PackedJob& head : chain_heads_) spare_processors_ -= plan_.of(head.job).processors_in_pack;
    for (const PackedJob& head : chain_heads_) add_chain(head.job, head.chain, pack);
  } else {
    add_ready_abreast(pack);
    if (wrapper_.type == WrapperType::horizontal_vertical) add_later_stages(pack);
  }
}

// Notes the jobs that wait for nothing but the pack, now that it has this job. A chain keeps to its lane and its order.
void Packer::add_followers(JobIndex packed) {
  const bool is_chain = wrapper_.type != WrapperType::horizontal_vertical;
  for (const JobLink child : plan_.workflow.children[packed]) {
    const bool is_met = child.needs_only_start != 0 && states_[packed].has_started;
    if (is_met || !blocking_[child.job].is_untaken || (is_chain && !share_lane(packed, child.job))) continue;
    const Rank rank = plan_.rank_in_wrapper[child.job];
    touched_.push_back(rank);
    const bool is_in_order = !is_chain || rank > plan_.rank_in_wrapper[packed];
    if (++parents_in_pack_[rank] == states_[child.job].unmet_parents && is_in_order) {
      followers_.push_back(rank);
      std::ranges::push_heap(followers_, std::greater());
    }
  }
}

Packer::Rank Packer::pop_follower() {
  std::ranges::pop_heap(followers_, std::greater());
  const Rank rank = followers_.back();
  followers_.pop_back();
  return rank;
}

void Packer::forget_followers() {
  for (const Rank rank : touched_) parents_in_pack_[rank] = 0;
  touched_.clear();
  followers_.clear();
}

void Packer::add_chain(JobIndex first, std::uint32_t chain, std::vector<PackedJob>& pack) {
  const auto section_count = [&](JobIndex job) -> std::int64_t& {
    return jobs_of_section_[plan_.workflow.jobs[job].section];
  };
  const std::size_t start = pack.size();
  pack.push_back({.job = first, .chain = chain});
  ++section_count(first);
  Millis wallclock = plan_.of(first).wallclock;
  std::int64_t width = plan_.of(first).processors_in_pack;
  // Where chains run side by side, another ready job begins a chain of its own.
  auto next_ready = wrapper_.is_mixed() ? ready_.end() : ready_.upper_bound(plan_.rank_in_wrapper[first]);
  while (pack.size() - start < wrapper_.most_in_turn) {
    add_followers(pack.back().job);
    const bool has_ready = next_ready != ready_.end() && share_lane(first, wrapper_.jobs[*next_ready]);
    if (!has_ready && followers_.empty()) break;
    const bool is_ready_first = has_ready && (followers_.empty() || *next_ready < followers_.front());
    const JobIndex job = wrapper_.jobs[is_ready_first ? *next_ready++ : pop_follower()];
    const SectionPlan& section = plan_.of(job);
    wallclock += section.wallclock;
    if (wallclock > wrapper_.longest || section_count(job) == section.most_in_pack) break;
    // A job that is larger than those before it widens the chain, for which the other chains must leave room.
    if (const std::int64_t more = section.processors_in_pack - width; more > 0) {
      if (more > spare_processors_) break;
      spare_processors_ -= more;
      width += more;
    }
    ++section_count(job);
    pack.push_back({.job = job, .chain = chain});
  }
  for (const PackedJob& packed : std::span(pack).subspan(start)) section_count(packed.job) = 0;
  forget_followers();
}

bool Packer::fits_abreast(JobIndex job, std::size_t jobs, std::int64_t processors) const {
  return jobs == 0 ||
         (jobs < wrapper_.most_abreast && processors + plan_.of(job).processors_in_pack <= wrapper_.most_processors);
}

void Packer::add_ready_abreast(std::vector<PackedJob>& pack) const {
  const auto section_of = [&](JobIndex job) { return plan_.workflow.jobs[job].section; };
  std::int64_t processors = 0;
  std::int64_t of_section = 0;
  for (auto next = ready_.begin(); next != ready_.end();) {
    const JobIndex job = wrapper_.jobs[*next++];
    if (!fits_abreast(job, pack.size(), processors)) break;
    of_section = !pack.empty() && section_of(pack.back().job) == section_of(job) ? of_section + 1 : 1;
    processors += plan_.of(job).processors_in_pack;
    pack.push_back({.job = job, .chain = static_cast<std::uint32_t>(pack.size())});
    if (of_section < plan_.of(job).most_in_pack) continue;
    // The jobs of a horizontal wrapper are ranked by section, so the next section follows this one's last job.
    next = ready_.upper_bound(plan_.rank_in_wrapper[plan_.workflow.sections[section_of(job)].end_job - 1]);
  }
}

void Packer::add_later_stages(std::vector<PackedJob>& pack) {
  Millis wallclock{0};
  std::size_t stage_start = 0;
  for (std::uint32_t stage = 1; stage < wrapper_.most_in_turn && stage_start < pack.size(); ++stage) {
    Millis longest_job{0};
    for (const PackedJob& packed : std::span(pack).subspan(stage_start)) {
      longest_job = std::max(longest_job, plan_.of(packed.job).wallclock);
      add_followers(packed.job);
    }
    wallclock += longest_job;
    stage_start = pack.size();
    std::int64_t processors = 0;
    for (std::uint32_t chain = 0; !followers_.empty(); ++chain) {
      const JobIndex job = wrapper_.jobs[followers_.front()];
      if (!fits_abreast(job, chain, processors) || wallclock + plan_.of(job).wallclock > wrapper_.longest) break;
      pop_follower();
      processors += plan_.of(job).processors_in_pack;
      pack.push_back({job, stage, chain});
    }
  }
  forget_followers();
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
