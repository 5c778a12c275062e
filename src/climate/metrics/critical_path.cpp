#include "climate/metrics/critical_path.hpp"

#include <algorithm>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>

#include "climate/workflow/workflow.hpp"

namespace rackcast {
namespace {

// Of two jobs in `Metrics::jobs`, either of which may be null. A tie goes to the later start, then to the greater name.
bool finishes_later(const CountedJob* one, const CountedJob* other) {
  if (one == nullptr || other == nullptr) return one != nullptr;
  return std::tuple(one->finish_s, one->start_s, one) > std::tuple(other->finish_s, other->start_s, other);
}

const CountedJob* last_to_finish(const Metrics& metrics, std::string_view section) {
  const std::optional<NameTable::Id> wanted = metrics.section_names.find(section);
  const CountedJob* last = nullptr;
  for (const CountedJob& job : metrics.jobs) {
    if (job.section == wanted && finishes_later(&job, last)) last = &job;
  }
  return last;
}

// Walks back through a workflow, of whose jobs only some count in a history.
class ParentSearch {
 public:
  ParentSearch(Workflow workflow, const Metrics& metrics, const std::stop_token& stop)
      : workflow_(std::move(workflow)), stop_(stop), counted_(workflow_.jobs.size()), found_(workflow_.jobs.size()) {
    std::vector<const CountedJob*> job_of_name(metrics.names.size());
    for (const CountedJob& job : metrics.jobs) job_of_name[job.name] = &job;
    for (JobIndex job = 0; job < counted_.size(); ++job) {
      throw_if_stopped(stop);
      if (const auto name = metrics.names.find(workflow_.job_name(job))) counted_[job] = job_of_name[*name];
    }
  }

  // The latest job first. Empty if `end` is no job of the workflow.
  std::vector<const CountedJob*> path_back_from(const CountedJob* end, double first_start_s) {
    std::vector<const CountedJob*> path;
    auto job = static_cast<JobIndex>(std::ranges::find(counted_, end) - counted_.begin());
    while (job < counted_.size() && (path.empty() || counted_[job]->finish_s > first_start_s)) {
      path.push_back(counted_[job]);
      job = last_parent_of(job);
    }
    return path;
  }

 private:
  static constexpr JobIndex no_job = UINT32_MAX;

  [[nodiscard]] const CountedJob* counted_at(JobIndex job) const { return job == no_job ? nullptr : counted_[job]; }

  // The limit only falls along a path, so what was found for a job holds for as long as it lies within the limit.
  [[nodiscard]] bool is_settled(JobIndex job, double limit_s) const {
    return found_[job] && (*found_[job] == no_job || counted_[*found_[job]]->finish_s <= limit_s);
  }

  // The parents of a job that does not count stand in for it. Chains of such jobs can be too long for a recursion.
  JobIndex last_parent_of(JobIndex child) {
    const double limit_s = counted_[child]->finish_s;
    for (std::vector<JobIndex> open{child}; !open.empty();) {
      throw_if_stopped(stop_);
      const JobIndex job = open.back();
      if (is_settled(job, limit_s)) {
        open.pop_back();
        continue;
      }
      JobIndex last = no_job;
      for (const JobLink link : workflow_.parents[job]) {
        JobIndex parent = link.job;
        if (counted_[parent] == nullptr && !is_settled(parent, limit_s)) {
          open.push_back(parent);
          continue;
        }
        if (counted_[parent] == nullptr) parent = *found_[parent];
        const CountedJob* counted = counted_at(parent);
        if (finishes_later(counted, counted_at(last)) && counted->finish_s <= limit_s) last = parent;
      }
      if (open.back() == job) found_[job] = last;
    }
    return *found_[child];
  }

  Workflow workflow_;
  const std::stop_token& stop_;
  std::vector<const CountedJob*> counted_;      // For each job of the workflow; null if it does not count.
  std::vector<std::optional<JobIndex>> found_;  // For each job, the parent that finished last, once that is known.
};

std::vector<const CountedJob*> path_through_workflow(const Configuration& configuration, const Metrics& metrics,
                                                     double first_start_s, const std::stop_token& stop) {
  const CountedJob* end = last_to_finish(metrics, metrics.figures.rsypd ? metrics.end_section : metrics.sim_section);
  Workflow workflow;
  Warnings unheard;
  if (!Problems().attempt([&] { workflow = expand_workflow(configuration, unheard, stop); })) return {};
  // A copy of an experiment may have another name than its jobs.
  const std::string_view name = metrics.names[end->name];
  workflow.expid = name.substr(0, name.find('_'));
  return ParentSearch(std::move(workflow), metrics, stop).path_back_from(end, first_start_s);
}

std::vector<const CountedJob*> path_through_member(const History& history, const Metrics& metrics, double first_start_s,
                                                   const std::stop_token& stop) {
  const CountedJob* end = last_to_finish(metrics, metrics.sim_section);
  const auto member_of = [&](const CountedJob& job) {
    return std::pair(history.attempts[job.attempt].date, history.attempts[job.attempt].member);
  };
  std::vector<const CountedJob*> chain;
  for (const CountedJob& job : metrics.jobs) {
    if (job.is_sim && member_of(job) == member_of(*end)) chain.push_back(&job);
  }
  throw_if_stopped(stop);
  std::ranges::sort(chain, {},
                    [](const CountedJob* job) { return std::tuple(job->chunk, job->split, job->start_s, job); });
  std::vector<const CountedJob*> path{end};
  for (auto step = std::ranges::find(chain, end); step != chain.begin();) {
    const CountedJob* parent = *--step;
    if (parent->finish_s > path.back()->finish_s || parent->finish_s <= first_start_s) break;
    path.push_back(parent);
  }
  return path;
}

}  // namespace

std::vector<std::size_t> critical_path_of(const History& history, const Metrics& metrics, double first_start_s,
                                          const std::stop_token& stop) {
  std::vector<const CountedJob*> path;
  if (history.configuration) path = path_through_workflow(*history.configuration, metrics, first_start_s, stop);
  if (path.empty()) path = path_through_member(history, metrics, first_start_s, stop);
  std::vector<std::size_t> positions(path.size());
  std::ranges::transform(path, positions.rbegin(),
                         [&](const CountedJob* job) { return static_cast<std::size_t>(job - metrics.jobs.data()); });
  return positions;
}

}  // namespace rackcast
