#include "replay/task_rows.hpp"

#include <ranges>
#include <utility>

#include "base/columns.hpp"

namespace rackcast {
namespace {

void add_load(TaskLoad& load, const TaskUsage& usage, bool has_rates) {
  const double capacity_mhz = usage.devices->capacity_mhz();
  load.active_ms += usage.reading.used_mhz_ms / capacity_mhz;
  load.steal_ms += usage.reading.missed_mhz_ms / capacity_mhz;
  load.held += usage.uptime;
  if (!has_rates) return;
  load.limit_mhz += capacity_mhz;
  load.demand_mhz += usage.reading.demand_mhz;
  load.usage_mhz += usage.reading.usage_mhz;
}

}  // namespace

TaskRowBuilder::TaskRowBuilder(const Schedule& schedule, RowSink<TaskRow> sink, ThreadPool& pool)
    : schedule_(schedule), sink_(std::move(sink)), pool_(pool), first_usage_(schedule.records.size()) {
  rows_.reserve(rows_per_batch);
  full_batch_.reserve(rows_per_batch);
}

void TaskRowBuilder::take(std::span<TaskUsage> usages) {
  for (TaskUsage& usage : std::views::reverse(usages)) {
    usage.next = std::exchange(first_usage_[index_of(usage.task)], &usage);
  }
}

void TaskRowBuilder::catch_up(Followed& task, Millis before) const {
  TaskHistory& history = task.history;
  while (task.attempt != no_attempt) {
    const Attempt& attempt = schedule_.attempt(task.attempt);
    if (!task.is_running && attempt.started < before) {
      task.is_running = true;
      history.host = schedule_.attempt_hosts[attempt.first_host];
      history.scheduled = attempt.started;
      history.scheduling_delay += attempt.started - task.waits_since;
    }
    if (attempt.ended >= before) return;
    if (std::exchange(task.is_running, false)) task.waits_since = attempt.ended;
    history.failures += attempt.outcome == Outcome::failed ? 1 : 0;
    history.pauses += attempt.outcome == Outcome::paused ? 1 : 0;
    history.failure_delay_ms += attempt.lost_ms;
    history.checkpoint_delay_ms += attempt.checkpoint_ms;
    task.attempt = attempt.next;
  }
}

bool TaskRowBuilder::add_row(Followed& task, const Sample& sample) {
  catch_up(task, sample.sees_before());
  TaskRow& row = rows_.emplace_back(sample.time, &schedule_.task(task.id), task.history, TaskLoad{}, TaskLoad{},
                                    Millis{0}, task.id, TaskState::provisioning);
  for (const TaskUsage* usage = std::exchange(first_usage_[index_of(task.id)], nullptr); usage != nullptr;
       usage = usage->next) {
    add_load(usage->is_of_gpus ? row.gpu : row.cpu, *usage, task.is_running && usage->still_runs);
  }
  if (task.is_running) {
    row.state = TaskState::running;
    row.history.checkpoint_delay_ms += schedule_.checkpoint_ms_before(schedule_.attempt(task.attempt), sample.time);
    return true;
  }
  const TaskRecord& record = schedule_.record(task.id);
  if (record.finished >= sample.sees_before()) return true;
  row.state = record.has_completed ? TaskState::completed : TaskState::terminated;
  row.finished = record.finished;
  return false;
}

// The rows are made in task order, while a usage lies among those of its host, far from that of the task before.
// Without this the benchmarks tasks-100k and hyperscale take about 3% longer.
void TaskRowBuilder::prefetch_usage_of(std::size_t task) const {
  if (task >= first_usage_.size() || first_usage_[task] == nullptr) return;
  __builtin_prefetch(first_usage_[task]);
  __builtin_prefetch(&first_usage_[task]->still_runs);
}

bool TaskRowBuilder::fill_batch(const Sample& sample) {
  constexpr std::size_t tasks_ahead = 8;
  for (; visited_ < followed_.size(); ++visited_) {
    if (rows_.size() == rows_per_batch) return false;
    if (visited_ + tasks_ahead < followed_.size()) prefetch_usage_of(index_of(followed_[visited_ + tasks_ahead].id));
    if (add_row(followed_[visited_], sample)) followed_[kept_++] = followed_[visited_];
  }
  followed_.resize(kept_);
  for (visited_ = kept_; submitted_ < schedule_.records.size(); ++submitted_) {
    const auto id = id_at<TaskId>(submitted_);
    Followed task{id, schedule_.record(id).first_attempt, schedule_.task(id).submission};
    if (task.waits_since >= sample.sees_before()) break;
    if (rows_.size() == rows_per_batch) return false;
    schedule_.prefetch_after(id);
    prefetch_usage_of(submitted_ + tasks_ahead);
    if (!add_row(task, sample)) continue;
    followed_.push_back(task);
    visited_ = ++kept_;
  }
  visited_ = kept_ = 0;
  return true;
}

void TaskRowBuilder::add_samples(std::span<const Sample> samples, std::span<UsagesBySample> usages) {
  std::size_t sample = 0;
  bool is_begun = false;
  const auto build = [&] {
    for (; sample < samples.size(); ++sample) {
      if (!std::exchange(is_begun, true)) {
        for (UsagesBySample& of_block : std::views::reverse(usages)) take(of_block[sample]);
      }
      if (!fill_batch(samples[sample])) return;
      is_begun = false;
    }
  };
  build();
  while (sample < samples.size()) {
    rows_.swap(full_batch_);
    rows_.clear();
    pool_.invoke([&] { sink_(full_batch_); }, build);
  }
}

void TaskRowBuilder::flush() {
  if (!rows_.empty()) sink_(rows_);
  rows_.clear();
}

}  // namespace rackcast
