#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "climate/forecast/machine.hpp"
#include "engine/task_source.hpp"

namespace rackcast {

// Makes each batch job of a workflow a task of the engine, and tells the workflow what becomes of it.
class WorkflowSource final : public TaskSource {
 public:
  struct Setup {
    Millis start{0};  // Of the workflow, on the machine's clock.
    DevicePool cpu;   // Of a node.
    std::int32_t partition = no_partition;
    std::size_t first_task = 0;  // The id of the first task that it adds.
  };

  WorkflowSource(const SubmissionPlan& plan, const MachineUse& use, Submission& submission, const Setup& setup)
      : plan_(plan), use_(use), submission_(submission), setup_(setup) {}

  void submit_due(Millis now, Submitter& submitter) override;
  void on_started(TaskId task, Millis now) override;
  void on_requeued(TaskId task, Millis now) override;
  void on_finished(TaskId task, Millis now, bool has_completed) override;
  [[nodiscard]] Millis next_wake() const override { return later_by(setup_.start, submission_.next_wake()); }
  [[nodiscard]] bool is_done() const override { return submission_.is_done(); }

  // Nothing for a batch job on a platform without a queue.
  [[nodiscard]] std::optional<TaskId> task_that_ran(std::uint32_t batch_number) const;
  // On the machine's clock.
  [[nodiscard]] Millis last_submission() const { return last_submission_; }
  [[nodiscard]] std::int64_t cores_of(JobIndex job) const;

 private:
  [[nodiscard]] std::uint32_t batch_job_of(TaskId task) const {
    return batch_jobs_[index_of(task) - setup_.first_task];
  }
  [[nodiscard]] Task task_of(std::uint32_t batch_job);
  [[nodiscard]] NodeRequest request_for(std::span<const JobSlot> slots) const;
  [[nodiscard]] std::vector<Fragment> profile_of(std::span<const JobSlot> slots, std::int64_t nodes) const;

  const SubmissionPlan& plan_;
  const MachineUse& use_;
  Submission& submission_;
  Setup setup_;
  Millis last_submission_{0};
  std::vector<std::uint32_t> batch_jobs_;     // Of each task that it has added.
  std::vector<std::uint32_t> batch_numbers_;  // Likewise; they rise.
  std::deque<std::vector<Fragment>> profiles_;
};

}  // namespace rackcast
