#include "climate/metrics/metrics.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "base/text.hpp"
#include "climate/metrics/doubts.hpp"
#include "climate/metrics/explanation.hpp"
#include "climate/workflow/known_keys.hpp"

namespace rackcast {
namespace {

void add_job_to_sums(SimSums& sums, const CountedJob& job) {
  sums.add(job.years, job.queue_s, job.run_s(), job.energy_j, static_cast<double>(job.cpus));
}

void refuse_unknown_chunk_length(const History& history, const std::vector<CountedJob>& jobs) {
  for (const CountedJob& job : jobs) {
    if (job.years > 0 || (!job.is_sim && job.chunk == 0)) continue;
    throw InputError(Place{history.source},
                     fmt("nothing says how much time the job {} simulates; give --chunk-size and --chunk-unit, or "
                         "--conf with EXPERIMENT.CHUNKSIZEUNIT",
                         in_quotes(history.names[job.name])));
  }
}

RecordExtent extent_of_record(const History& history, std::span<const CountedJob> jobs) {
  std::vector<bool> is_counted_sim(history.names.size());
  for (const CountedJob& job : jobs) is_counted_sim[job.name] = job.is_sim;
  std::optional<double> first_s;
  std::optional<double> last_s;
  std::set<std::pair<std::int64_t, NameTable::Id>> members;
  for (const JobAttempt& attempt : history.attempts) {
    if (is_counted_sim[attempt.name]) members.emplace(attempt.date, attempt.member);
    for (const std::optional<double>& time_s : {attempt.submit_s, attempt.start_s, attempt.finish_s}) {
      if (!time_s) continue;
      first_s = std::min(first_s.value_or(*time_s), *time_s);
      last_s = std::max(last_s.value_or(*time_s), *time_s);
    }
  }
  return {.first_s = first_s.value_or(0), .last_s = last_s.value_or(0), .members = members.size()};
}

std::vector<SectionSums> sums_by_section(const Metrics& metrics) {
  std::vector<SectionSums> sections(metrics.section_names.size());
  for (const CountedJob& job : metrics.jobs) {
    SectionSums& sums = sections[job.section];
    if (++sums.jobs == 1) sums.name = metrics.section_names[job.section];
    sums.queue_s += job.queue_s;
    sums.run_s += job.run_s();
    sums.core_hours += static_cast<double>(job.cpus) * job.run_s() / 3600;
    sums.energy_j += job.energy_j;
    sums.has_submit_times &= job.has_submit_time;
    sums.has_cpus &= job.cpus > 0;
    sums.has_energy &= job.energy_j > 0;
  }
  std::erase_if(sections, [](const SectionSums& sums) { return sums.jobs == 0; });
  std::ranges::sort(sections, {}, &SectionSums::name);
  return sections;
}

Figure mean_post_time_s(const Metrics& metrics) {
  const auto post = std::ranges::find(metrics.sections, metrics.post_section, &SectionSums::name);
  if (post == metrics.sections.end()) return std::nullopt;
  return (post->queue_s + post->run_s) / static_cast<double>(post->jobs);
}

Figure span_of_experiment_s(const Metrics& metrics) {
  const std::optional<NameTable::Id> end_section = metrics.section_names.find(metrics.end_section);
  const Figure first_start_s = metrics.first_start_s();
  Figure last_finish_s;
  for (const CountedJob& job : metrics.jobs) {
    if (job.section == end_section) last_finish_s = std::max(last_finish_s.value_or(job.finish_s), job.finish_s);
  }
  if (!first_start_s || !last_finish_s) return std::nullopt;
  return seconds_between(*first_start_s, *last_finish_s);
}

// Of the SIM job that started last.
Figure last_recorded_cpus(const Metrics& metrics) {
  const CountedJob* last = nullptr;
  for (const CountedJob& job : metrics.jobs) {
    if (metrics.considers(job) && (last == nullptr || job.start_s >= last->start_s)) last = &job;
  }
  if (last == nullptr || last->cpus == 0) return std::nullopt;
  return static_cast<double>(last->cpus);
}

void find_parallelization(Metrics& metrics, const std::optional<Configuration>& configuration,
                          const ResourceRequest& given) {
  const bool is_configured = configuration && configuration->section(metrics.sim_section).exists();
  if (!is_configured && given.processors.empty() && given.nodes.empty()) {
    metrics.circumstances.cores = last_recorded_cpus(metrics);
    return;
  }
  // The metrics need the size of the model alone, so what other sections leave open is of no interest.
  Warnings unheard;
  const std::optional<Configuration> submitted = configuration.transform([&](const Configuration& written) {
    return written.as_submitted(metrics.sim_section, given.processors_per_node, unheard);
  });
  const Parallelization estimate = estimate_parallelization(submitted, metrics.sim_section, given);
  if (estimate.cores) metrics.circumstances.cores = static_cast<double>(*estimate.cores);
  metrics.error = estimate.error;
}

}  // namespace

Figure Metrics::first_start_s() const {
  Figure first_s;
  for (const CountedJob& job : jobs) {
    if (considers(job)) first_s = std::min(first_s.value_or(job.start_s), job.start_s);
  }
  return first_s;
}

Figures Metrics::figures_of_job(const CountedJob& job) const {
  SimSums alone;
  add_job_to_sums(alone, job);
  Circumstances of_job = circumstances;
  of_job.span_s.reset();
  if (!job.is_sim) of_job.cores.reset();
  return figures_of(alone, of_job);
}

Metrics compute_metrics(History history, const MetricsOptions& options, Warnings& warnings,
                        const std::stop_token& stop) {
  CountedJobs counted = count_jobs(history, options, stop);
  refuse_unknown_chunk_length(history, counted.jobs);
  refuse_absurd_times(history, counted.jobs);
  warn_of_assumptions(history, counted.jobs, options, warnings);
  warn_of_differing_cpus(history, counted.jobs, warnings);
  if (history.configuration) refuse_undescribed_platform(*history.configuration, options.sim_section);
  Metrics metrics{.platform = sim_platform(history.configuration, options),
                  .sim_section = to_upper(options.sim_section),
                  .post_section = to_upper(options.post_section),
                  .end_section = counted.workflow_has_transfer ? "TRANSFER" : "CLEAN",
                  .drops_outliers = options.drops_outliers,
                  .extent = extent_of_record(history, counted.jobs),
                  .jobs = std::move(counted.jobs),
                  .left_out = std::move(counted.left_out),
                  .names = std::move(history.names),
                  .section_names = std::move(history.sections)};
  for (const CountedJob& job : metrics.jobs) {
    if (metrics.considers(job)) {
      add_job_to_sums(metrics.sums, job);
    } else if (job.is_outlier) {
      metrics.left_out.push_back({job.name, LeftOutReason::outlier, job.chunk, job.split});
    }
  }
  throw_if_stopped(stop);
  std::ranges::stable_sort(metrics.left_out, {}, [&](const LeftOutJob& job) { return metrics.names[job.name]; });
  metrics.sections = sums_by_section(metrics);
  metrics.circumstances = {.post_s = mean_post_time_s(metrics),
                           .span_s = span_of_experiment_s(metrics),
                           .carbon_g_per_mwh = metrics.platform.carbon_g_per_mwh,
                           .pue = metrics.platform.pue,
                           .has_queue_times = std::ranges::any_of(
                               metrics.jobs, [](const CountedJob& job) { return job.is_sim && job.has_submit_time; })};
  find_parallelization(metrics, history.configuration, options.resources);
  metrics.figures = figures_of(metrics.sums, metrics.circumstances);
  metrics.losses = losses_of(history, metrics, stop);
  metrics.notes = notes_on(metrics, history.hidden_wrappers);
  return metrics;
}

}  // namespace rackcast
