#pragma once

#include <cstdint>
#include <optional>
#include <queue>
#include <span>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "climate/forecast/draws.hpp"
#include "climate/forecast/packer.hpp"
#include "climate/forecast/timetable.hpp"

namespace rackcast {

enum class AttemptEnd : std::uint8_t {
  completed,
  timed_out,
  interrupted,  // By the machine.
  repeated,     // It had ended before, and ran again because the machine restarted its wrapper.
};

// One try at one job. Times count from the start of the forecast, so a job that was already running starts before 0.
struct PlayedAttempt {
  JobIndex job = 0;
  std::uint32_t batch_number = 0;
  Millis submit{0};
  Millis start{0};
  Millis finish{0};
  Millis queue{0};      // q: without the time spent behind another job of its wrapper.
  double energy_j = 0;  // 0 if unknown.
  AttemptEnd end = AttemptEnd::completed;
  bool is_wrapped = false;
};

struct PlayedRun {
  std::vector<PlayedAttempt> attempts;  // In the order in which they ended.
  std::vector<double> carbon_g;         // Of each attempt; empty unless a machine's carbon trace gives it.
  std::string obstacle;                 // Which job stopped the run, and why; empty if it completed.
  bool outlasts_load = false;           // A job was submitted to a machine after the end of its other users' load.
  bool outlasts_carbon_trace = false;   // Or began before it.
};

// Plays Autosubmit for one run: notes which jobs are ready, and submits them in rounds, within the limits and packed
// into wrappers. A job waits for as long as was drawn or, if its section has no waits, until a machine starts it.
class Submission {
 public:
  // What a platform sees: one job, or a wrapper.
  struct BatchJob {
    std::vector<JobSlot> slots;
    std::uint32_t number = 0;  // In the order of submission.
    std::uint32_t running_slots = 0;
    std::uint32_t next_slot = 0;  // The first that has not begun.
    std::uint32_t restarts = 0;
    Millis submitted{0};
    Millis last_finish{0};
    Millis started{0};
    Millis time_limit{0};
    bool is_on_machine = false;
    bool is_over = false;
  };

  Submission(const SubmissionPlan& plan, const Timings& timings, Draws& draws, const std::stop_token& stop);
  Submission(const Submission&) = delete;
  Submission& operator=(const Submission&) = delete;

  [[nodiscard]] bool is_done() const { return unfinished_ == 0 || !run_.obstacle.empty(); }
  // When a job starts or ends by itself, or a round has something to do.
  [[nodiscard]] Millis next_wake() const;
  // Plays all that is due up to and at `now`.
  void advance(Millis now);
  [[nodiscard]] PlayedRun finish() && { return std::move(run_); }

  // The batch jobs submitted since the last call that wait for the machine.
  [[nodiscard]] std::vector<std::uint32_t> take_submitted() { return std::exchange(for_machine_, {}); }
  [[nodiscard]] const BatchJob& batch_job(std::uint32_t index) const { return batch_jobs_[index]; }
  void on_started(std::uint32_t index, Millis now);
  // The machine queues it again, to run from its beginning. That uses no retrial.
  void on_requeued(std::uint32_t index, Millis now);
  // The machine gives it up. The jobs that ran, or would have run first, fail.
  void on_terminated(std::uint32_t index, Millis now);

 private:
  static constexpr std::uint32_t whole_batch_job = UINT32_MAX;
  static constexpr std::uint32_t end_of_retry_delay = UINT32_MAX - 1;

  // The start of a batch job, the end of one of its slots, or the end of a job's delay before a retry.
  struct Event {
    Millis time;
    std::uint32_t batch_number;
    std::uint32_t slot;
    std::uint32_t batch_job;  // At the end of a delay, the job.
    std::uint32_t restarts;
    auto operator<=>(const Event&) const = default;
  };

  struct PlatformLoad {
    std::int64_t total = 0;
    std::int64_t waiting = 0;
  };

  template <class Value>
  using SmallestFirst = std::priority_queue<Value, std::vector<Value>, std::greater<>>;
  // Jobs that share their limits, in the order in which they are submitted singly.
  using SingleQueue = SmallestFirst<std::uint64_t>;

  void take_from_the_past(JobIndex job);
  void resume(std::span<const RunningJob> jobs);

  void play_events(Millis until);
  void play_round(Millis now);
  void submit_packs(std::size_t wrapper, Millis now);
  void submit_singles(Millis now);
  void submit_held_singly(Millis now);
  void submit(std::span<const PackedJob> pack, Millis now);
  // Takes out the job that goes first among those whose limits leave room.
  [[nodiscard]] std::optional<JobIndex> pop_first_with_room(std::vector<SingleQueue>& queues) const;
  [[nodiscard]] std::uint32_t vacant_batch_job();
  [[nodiscard]] bool has_room(std::uint32_t limits) const;
  [[nodiscard]] PlatformLoad& load_of(const BatchJob& batch_job);

  void start(std::uint32_t index, Millis now);
  void begin_due_slots(std::uint32_t index, Millis now);
  void end_slot(std::uint32_t index, std::uint32_t slot, Millis now);
  void record(std::uint32_t index, JobSlot& slot, Millis now, AttemptEnd end);
  void close(std::uint32_t index);

  void release_children(JobIndex job, bool by_start);
  void make_ready(JobIndex job);
  void queue_single(JobIndex job, std::vector<SingleQueue>& queues) const;
  void give_back(JobIndex job);
  void fail(JobSlot& slot, Millis now, bool by_machine);
  void ask_for_round(Millis now);

  const SubmissionPlan& plan_;
  const Timings& timings_;
  Draws& draws_;
  const std::stop_token& stop_;
  std::vector<JobState> states_;
  std::size_t unfinished_;
  std::size_t unsubmitted_ready_ = 0;

  std::size_t delayed_retries_ = 0;
  std::vector<SingleQueue> singles_;  // For each set of limits.
  // The ready jobs of wrappers are sorted into `held_` only when nothing else is left to run, which is rare. Both
  // lists keep jobs that have been taken since, and these are passed over.
  std::vector<JobIndex> newly_ready_in_wrappers_;
  std::vector<SingleQueue> held_;
  std::vector<Packer> packers_;
  std::vector<Millis> last_pack_;  // Of each wrapper.
  std::vector<PackedJob> pack_;
  std::vector<PlatformLoad> loads_;
  std::size_t open_batch_jobs_ = 0;
  Millis next_round_{0};

  std::vector<BatchJob> batch_jobs_;
  std::vector<std::uint32_t> vacant_;  // Places in `batch_jobs_` to use again, so that a long run stays in the cache.
  std::uint32_t submitted_batch_jobs_ = 0;
  std::size_t submitted_slots_ = 0;
  SmallestFirst<Event> events_;
  std::vector<std::uint32_t> for_machine_;
  PlayedRun run_;
};

// A run whose waits are all given or drawn.
[[nodiscard]] PlayedRun play_with_waits(const SubmissionPlan& plan, const Timings& timings, Draws& draws,
                                        const std::stop_token& stop);

}  // namespace rackcast
