#include "climate/forecast/timings.hpp"

#include <algorithm>
#include <cmath>

#include "base/percentile.hpp"
#include "base/text.hpp"
#include "climate/metrics/counted_jobs.hpp"
#include "climate/metrics/doubts.hpp"
#include "climate/metrics/formulas.hpp"
#include "climate/metrics/outliers.hpp"
#include "climate/workflow/words.hpp"

namespace rackcast {
namespace {

std::optional<double> years_of_first_job(const Workflow& workflow, const WorkflowSection& section) {
  if (section.running != Running::chunk || section.first_job == section.end_job) return std::nullopt;
  return simulated_years(workflow.chunk_length, workflow.jobs[section.first_job].share_of_chunk);
}

// After a recovery, Autosubmit records a job as having run until the recovery. Such a record is an outlier among the
// SIM jobs of its size, and far slower than any chunk that was merely slow. Returns the names of those that it removes.
std::vector<NameTable::Id> remove_recovered_jobs(std::vector<CountedJob>& jobs) {
  constexpr double most_times_the_median = 3;
  std::map<std::int64_t, std::vector<CountedJob>> paces_of_size;
  for (const CountedJob& job : jobs) {
    if (!job.is_sim) continue;
    // Chunks may differ in length, so the job is compared as if it had simulated a year.
    CountedJob& pace = paces_of_size[job.cpus].emplace_back(job);
    pace.start_s = 0;
    pace.running_s = job.years > 0 ? job.run_s() / job.years : job.run_s();
    pace.finish_s = pace.running_s;
  }
  std::vector<NameTable::Id> names;
  for (auto& [size, paces] : paces_of_size) {
    for (CountedJob& pace : paces) pace.is_outlier = false;
    flag_outliers(paces);
    std::vector<double> paces_s(paces.size());
    std::ranges::transform(paces, paces_s.begin(), &CountedJob::finish_s);
    const double median_s = median_of_values(std::move(paces_s));
    for (const CountedJob& pace : paces) {
      if (pace.is_outlier && pace.finish_s > most_times_the_median * median_s) names.push_back(pace.name);
    }
  }
  std::ranges::sort(names);
  std::erase_if(jobs, [&](const CountedJob& job) { return std::ranges::binary_search(names, job.name); });
  return names;
}

}  // namespace

TimingSources::TimingSources(const ForecastRequest& request, const Reporter& reporter)
    : request_(request), warnings_(reporter.warnings) {
  if (request.history) read_recorded(reporter.stop);
}

void TimingSources::read_recorded(const std::stop_token& stop) {
  const History history = read_history(*request_.history, request_.history_options, warnings_, stop);
  recorded_configuration_ = history.configuration;
  CountedJobs counted = count_jobs(history, {.sim_section = request_.metrics.sim_section}, stop);
  refuse_absurd_times(history, counted.jobs);
  if (const std::vector<NameTable::Id> outliers = remove_recovered_jobs(counted.jobs); !outliers.empty()) {
    warnings_.add(Place{history.source},
                  fmt("the job {} took over three times as long as is usual, as a record does after a recovery, and is "
                      "left out ({} in all)",
                      in_quotes(history.names[outliers.front()]), count_of(outliers.size(), "outlier")));
  }
  for (const CountedJob& job : counted.jobs) {
    throw_if_stopped(stop);
    Recorded& recorded = recorded_[std::string(history.sections[job.section])];
    recorded.runs->push_back({job.run_s() * 1000, job.years});
    if (job.has_submit_time && !job.followed_in_wrapper) {
      recorded.waits->push_back(millis_or_never(std::round(job.queue_s * 1000)));
    }
    if (job.energy_j > 0) {
      recorded.energy_j += job.energy_j;
      recorded.run_with_energy_s += job.run_s();
    }
  }
  if (recorded_.empty()) warnings_.add(Place{history.source}, "the history has no completed job to draw from");
  const std::string sim = to_upper(request_.metrics.sim_section);
  if (!recorded_.contains(sim) && !request_.run_times.contains(sim) && request_.run_times.contains(every_section)) {
    warnings_.add(
        Place{history.source},
        fmt("no {} job of the history counts, so the model's run time is that of --time '*'; see --sim", sim));
  }
}

void TimingSources::note_chunk_lengths(const Workflow& workflow) {
  for (const WorkflowSection& section : workflow.sections) {
    if (const auto years = years_of_first_job(workflow, section)) reference_years_.emplace(section.name, *years);
  }
}

// What the history's own configuration does not say is taken from that of the forecast.
bool TimingSources::has_queued(const std::string& section, const Configuration& configuration) const {
  if (recorded_configuration_ && recorded_configuration_->section(section).exists()) {
    return section_queues(*recorded_configuration_, section);
  }
  return !configuration.section(section).exists() || section_queues(configuration, section);
}

std::shared_ptr<const std::vector<Millis>> TimingSources::all_waits(const Configuration& configuration) const {
  auto waits = std::make_shared<std::vector<Millis>>();
  if (request_.wait) waits->push_back(*request_.wait);
  if (request_.wait || request_.machine) return waits;
  for (const auto& [section, recorded] : recorded_) {
    if (has_queued(section, configuration)) waits->insert(waits->end(), recorded.waits->begin(), recorded.waits->end());
  }
  return waits;
}

void TimingSources::note_unvaried(const Configuration& configuration) { unvaried_configuration_ = configuration; }

// How a job's run time follows its size is not known. A history without a configuration is taken to have run with the
// files of the forecast, before --set changed them.
void TimingSources::refuse_other_size(const Configuration& configuration, const std::string& section) const {
  const std::optional<Configuration>& recorded =
      recorded_configuration_ ? recorded_configuration_ : unvaried_configuration_;
  if (!recorded || !recorded->section(section).exists()) return;
  for (const std::string_view key : {"PROCESSORS", "NODES"}) {
    const auto counts_in = [&](const Configuration& files) {
      const std::vector<std::int64_t> counts = files.counted_resource(section, key).counts();
      return std::ranges::any_of(counts, [](std::int64_t count) { return count > 1; }) ? counts
                                                                                       : std::vector<std::int64_t>();
    };
    std::vector<std::int64_t> then;
    // A placeholder without a value does not tell what the jobs had.
    Problems unread;
    if (!unread.attempt([&] { then = counts_in(*recorded); }) || then == counts_in(configuration)) continue;
    const std::string written = recorded->counted_resource(section, key).written();
    configuration.resource(section, key)
        .refuse(
            fmt("the history's {} jobs had {}, and run times do not follow PROCESSORS or NODES; give --time {}=T or "
                "a history at this size",
                section, written.empty() ? "it unset" : written, section));
  }
}

Timings TimingSources::timings_for(const SubmissionPlan& plan, const Configuration& configuration) const {
  Timings timings;
  Problems problems;
  std::vector<std::string> without_run_time;
  std::vector<std::string> without_wait;
  const std::shared_ptr<const std::vector<Millis>> common_waits = all_waits(configuration);
  for (const WorkflowSection& section : plan.workflow.sections) {
    const bool queues = plan.sections[timings.sections.size()].queues;
    SectionTimings& made = timings.sections.emplace_back();
    if (section.first_job == section.end_job) continue;
    const auto found = recorded_.find(section.name);
    const Recorded* recorded = found == recorded_.end() ? nullptr : &found->second;
    if (recorded != nullptr && recorded->run_with_energy_s > 0)
      made.power_w = recorded->energy_j / recorded->run_with_energy_s;
    if (const auto years = years_of_first_job(plan.workflow, section))
      made.scale = *years / reference_years_.at(section.name);

    auto given = request_.run_times.find(section.name);
    if (given == request_.run_times.end() && recorded == nullptr) given = request_.run_times.find(every_section);
    if (given != request_.run_times.end()) {
      made.runs = std::make_shared<const std::vector<RunSample>>(1, RunSample{in_ms(given->second)});
      made.is_for_full_splits = true;
    } else if (recorded != nullptr) {
      made.runs = recorded->runs;
      timings.draws_from_history = true;
      problems.attempt([&] { refuse_other_size(configuration, section.name); });
    } else {
      without_run_time.push_back(section.name);
    }

    if (!queues || request_.machine) continue;
    const bool has_own =
        !request_.wait && recorded != nullptr && !recorded->waits->empty() && has_queued(section.name, configuration);
    made.waits = has_own ? recorded->waits : common_waits;
    if (made.waits->empty()) without_wait.push_back(section.name);
    if (!request_.wait) timings.draws_from_history = true;
  }
  constexpr std::size_t most_named = 200;
  if (!without_run_time.empty()) {
    problems.add(
        fmt("no run time is known for {}; give --time {}=10m, --time '*=10m' for all that lack one, or a "
            "--history in which they completed",
            first_names(without_run_time, most_named), without_run_time.front()));
  }
  if (!without_wait.empty()) {
    problems.add(fmt("no queue wait is known for {}; give --wait, --machine, or a --history of jobs that queued",
                     first_names(without_wait, most_named)));
  }
  problems.throw_if_any();
  return timings;
}

}  // namespace rackcast
