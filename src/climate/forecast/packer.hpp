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
  bool is_taken = false;  // Submitted or completed, set aside to be submitted alone, or awaiting a delayed retry.
  bool has_started = false;
};

// A job's place in a batch job. Stages run one after another, the chains of a stage side by side, and the jobs of a
// chain in turn. A pack lists its jobs by stage and then by chain.
struct PackedJob {
  JobIndex job = 0;
  std::uint32_t stage = 0;
  std::uint32_t chain = 0;
};

// Forms the packs of one wrapper in one run. A pack that is too small is held, and is looked at again only when it
// could have grown.
class Packer {
 public:
  Packer(const SubmissionPlan& plan, const WrapperPlan& wrapper, const std::vector<JobState>& states);

  void on_ready(JobIndex job);
  // The job has one unmet parent fewer, and the others may be jobs that are held.
  void on_parent_met(JobIndex job);
  // A job that was taken has failed, or was left by its wrapper.
  void on_returned(JobIndex job);

  // The first job of the next pack to try.
  [[nodiscard]] std::optional<JobIndex> next_first_job() const;
  // Takes that pack, or holds it and leaves `pack` empty.
  void try_pack(std::vector<PackedJob>& pack);
  // Whether the POLICY lets jobs go that are too few for a pack.
  [[nodiscard]] bool allows_fewer() const;
  // Takes a job that is held, to be submitted singly.
  void release(JobIndex job);

 private:
  using Rank = std::uint32_t;

  // Of any job of the workflow: how many of its parents are, or wait for, a job of this wrapper that is not taken.
  struct Blocking {
    std::uint32_t parents = 0;
    bool is_untaken = false;  // And in this wrapper.
  };

  [[nodiscard]] bool share_lane(JobIndex one, JobIndex other) const;
  [[nodiscard]] bool is_large_enough(const std::vector<PackedJob>& pack) const;
  [[nodiscard]] bool rest_waits_for(const std::vector<PackedJob>& pack) const;
  void try_again_before(JobIndex job);
  void try_again_after_taking(JobIndex first);

  void fill(JobIndex first, std::vector<PackedJob>& pack);
  void add_chain(JobIndex first, std::uint32_t chain, std::vector<PackedJob>& pack);
  void add_ready_abreast(std::vector<PackedJob>& pack) const;
  void add_later_stages(std::vector<PackedJob>& pack);
  [[nodiscard]] bool fits_abreast(JobIndex job, std::size_t jobs, std::int64_t processors) const;
  void add_followers(JobIndex packed);
  Rank pop_follower();
  void forget_followers();

  void take(JobIndex job);
  void mark_untaken(JobIndex job, bool is_untaken);

  const SubmissionPlan& plan_;
  const WrapperPlan& wrapper_;
  const std::vector<JobState>& states_;
  std::set<Rank> ready_;
  std::set<Rank> untried_;  // The ready jobs that are not held.
  std::vector<Blocking> blocking_;
  std::size_t unblocked_ = 0;  // Jobs that are not taken, and wait for no other such job.
  bool has_failure_ = false;

  std::vector<std::uint32_t> parents_in_pack_;  // By rank; 0 between packs.
  std::vector<Rank> touched_;
  std::vector<Rank> followers_;  // A heap of the jobs that wait for the pack alone.
  std::vector<JobIndex> changed_;
  std::vector<PackedJob> chain_heads_;
  std::int64_t spare_processors_ = 0;          // Beside the chains that are being formed.
  std::vector<std::int64_t> jobs_of_section_;  // In the chain that is being formed; 0 between chains.
};

}  // namespace rackcast
