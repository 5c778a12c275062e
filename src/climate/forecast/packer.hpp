#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "climate/forecast/plan.hpp"

namespace rackcast {

// How far one job has come in a run.
struct JobState {
  std::uint32_t unmet_parents = 0;
  std::uint16_t failures = 0;
  bool is_taken = false;  // Submitted or completed, or set aside to be submitted alone.
  bool has_started = false;
};

// Forms the packs of one wrapper in one run. A pack that is too small is held, and is looked at again only when it
// could have grown.
class Packer {
 public:
  Packer(const SubmissionPlan& plan, const WrapperPlan& wrapper, const std::vector<JobState>& states);

  void on_ready(JobIndex job);
  // The job has one unmet parent left, which may be a job that is held.
  void on_nearly_ready(JobIndex job);
  // A job that was taken has failed, or was left by its wrapper.
  void on_returned(JobIndex job);

  // The first job of the next pack to try.
  [[nodiscard]] std::optional<JobIndex> next_first_job() const;
  // Takes that pack, or holds it and leaves `pack` empty.
  void try_pack(std::vector<JobIndex>& pack);
  // Takes all jobs that are held, to be submitted singly.
  [[nodiscard]] std::vector<JobIndex> release_held();

 private:
  using Rank = std::uint32_t;

  // Of any job of the workflow: how many of its parents are, or wait for, a job of this wrapper that is not taken.
  struct Blocking {
    std::uint32_t parents = 0;
    bool is_untaken = false;  // And in this wrapper.
  };

  [[nodiscard]] bool share_lane(JobIndex one, JobIndex other) const;
  [[nodiscard]] bool rest_waits_for(JobIndex job) const { return unblocked_ == 1 && blocking_[job].parents == 0; }
  void fill_vertical(JobIndex first, std::vector<JobIndex>& pack);
  void add_followers(JobIndex packed);
  void fill_horizontal(std::vector<JobIndex>& pack) const;
  void take(JobIndex job);
  void mark_untaken(JobIndex job, bool is_untaken);

  const SubmissionPlan& plan_;
  const WrapperPlan& wrapper_;
  const std::vector<JobState>& states_;
  std::set<Rank> ready_;
  std::set<Rank> untried_;  // The ready jobs that are not held.
  std::vector<Blocking> blocking_;
  std::size_t unblocked_ = 0;  // Jobs that are not taken, and wait for no other such job.

  std::vector<std::uint32_t> parents_in_pack_;  // By rank; 0 between packs.
  std::vector<Rank> touched_;
  std::vector<Rank> followers_;  // A heap of the jobs that wait for the pack alone.
  std::vector<JobIndex> changed_;
};

}  // namespace rackcast
