#pragma once

#include <span>
#include <vector>

#include "base/thread_pool.hpp"
#include "engine/schedule.hpp"
#include "replay/rows.hpp"

namespace rackcast {

// Builds the rows of the task table, sample by sample, from the schedule and from what the hosts saw.
class TaskRowBuilder {
 public:
  using UsagesBySample = std::vector<std::vector<TaskUsage>>;

  TaskRowBuilder(const Schedule& schedule, RowSink<TaskRow> sink, ThreadPool& pool);

  // `usages` has an entry for each block of hosts, in host order. One batch is built while the sink takes the batch
  // before.
  void add_samples(std::span<const Sample> samples, std::span<UsagesBySample> usages);
  void flush();

 private:
  // A task that is submitted, and has not had its last row.
  struct Followed {
    TaskId id;
    AttemptId attempt;  // The first attempt that has not been seen to end.
    Millis waits_since;
    TaskHistory history;
    bool is_running = false;
  };

  void take(std::span<TaskUsage> usages);
  // Goes on with a sample until the batch is full. True if the sample is done.
  bool fill_batch(const Sample& sample);
  void prefetch_usage_of(std::size_t task) const;
  void catch_up(Followed& task, Millis before) const;
  // Adds the task's row for the sample. Returns false if that was its last row.
  bool add_row(Followed& task, const Sample& sample);

  const Schedule& schedule_;
  RowSink<TaskRow> sink_;
  ThreadPool& pool_;
  std::vector<Followed> followed_;  // In task order.
  std::size_t visited_ = 0;         // How many followed tasks the current sample has visited.
  std::size_t kept_ = 0;            // How many of the visited tasks are kept for the next sample.
  std::size_t submitted_ = 0;
  std::vector<const TaskUsage*> first_usage_;  // By task.
  std::vector<TaskRow> rows_;
  std::vector<TaskRow> full_batch_;
};

}  // namespace rackcast
