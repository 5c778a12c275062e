#pragma once

#include <span>
#include <vector>

#include "engine/schedule.hpp"
#include "replay/rows.hpp"

namespace rackcast {

// Builds the rows of the task table, sample by sample, from the schedule and from what the hosts saw.
class TaskRowBuilder {
 public:
  TaskRowBuilder(const Schedule& schedule, RowSink<TaskRow> sink);

  // Before `add_sample`, in reverse host order. They must stay in place until then.
  void take(std::span<TaskUsage> usages);
  void add_sample(const Sample& sample);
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

  void catch_up(Followed& task, Millis before) const;
  // False if it was the task's last row.
  bool add_row(Followed& task, const Sample& sample);

  const Schedule& schedule_;
  RowSink<TaskRow> sink_;
  std::vector<Followed> followed_;  // In task order.
  std::size_t submitted_ = 0;
  std::vector<const TaskUsage*> first_usage_;  // By task.
  std::vector<TaskRow> rows_;
};

}  // namespace rackcast
