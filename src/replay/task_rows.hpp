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

  // `usages` has those of each block of hosts, in host order. One batch is built while the sink has the one before.
  void add_samples(std::span<const Sample> samples, std::span<UsagesBySample> usages);
  void flush();

 private:
  // A task that is submitted, and has not had its last row.
  struct Followed {
    TaskId id;
    AttemptId attempt;  // The first that has not been seen to end.
    Millis waits_since;
    TaskHistory history;
    bool is_running = false;
  };

  void take(std::span<TaskUsage> usages);
  void prefetch_usage(std::size_t task) const;
  // Goes on with a sample until the batch is full. True if the sample is done.
  bool fill_batch(const Sample& sample);
  void catch_up(Followed& task, Millis before) const;
  // False if it was the task's last row.
  bool add_row(Followed& task, const Sample& sample);

  const Schedule& schedule_;
  RowSink<TaskRow> sink_;
  ThreadPool& pool_;
  std::vector<Followed> followed_;  // In task order.
  std::size_t visited_ = 0;         // Of those, in the current sample.
  std::size_t kept_ = 0;            // Of the visited, for the next one.
  std::size_t submitted_ = 0;
  std::vector<const TaskUsage*> first_usage_;  // By task.
  std::vector<TaskRow> rows_;
  std::vector<TaskRow> full_batch_;
};

}  // namespace rackcast
