#include "climate/forecast/pilots.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/percentile.hpp"
#include "base/text.hpp"
#include "climate/metrics/doubts.hpp"
#include "climate/metrics/outliers.hpp"

namespace rackcast {
namespace {

Pilot pilot_of(History history, const MetricsOptions& options, const std::stop_token& stop) {
  const CountedJobs counted = count_jobs(history, {.sim_section = options.sim_section}, stop);
  refuse_absurd_times(history, counted.jobs);
  Pilot pilot{history.source, history.configuration, std::move(history.names), std::move(history.sections)};
  pilot.jobs.reserve(counted.jobs.size());
  for (const CountedJob& job : counted.jobs) pilot.jobs.push_back({job});
  Warnings unheard;
  if (pilot.configuration) {
    pilot.configuration =
        pilot.configuration->as_submitted(options.sim_section, options.resources.processors_per_node, unheard);
  }
  return pilot;
}

bool sim_cpus_differ(std::span<const Pilot> pilots) {
  std::set<std::int64_t> recorded;
  for (const Pilot& pilot : pilots) {
    for (const PilotJob& job : pilot.jobs) {
      if (job.is_sim && job.cpus > 0) recorded.insert(job.cpus);
    }
  }
  return recorded.size() > 1;
}

// A configuration tells the size of the latest jobs. Earlier ones differ from those as their recorded CPUs do.
void size_by_configuration(Pilot& pilot, const Parallelization& size) {
  const PilotJob* last = nullptr;
  for (const PilotJob& job : pilot.jobs) {
    if (job.is_sim && (last == nullptr || job.start_s >= last->start_s)) last = &job;
  }
  if (last == nullptr) return;
  for (PilotJob& job : pilot.jobs) {
    if (!job.is_sim) continue;
    job.cores = static_cast<double>(size.cores.value_or(0));
    if (job.cpus > 0 && last->cpus > 0) {
      job.cores = job.cores * static_cast<double>(job.cpus) / static_cast<double>(last->cpus);
    }
  }
}

// A scheduler records a CPU for each thread, and k leaves out THREADS. So `cores_per_cpu` is below 1 for a threaded
// model.
void size_by_recorded_cpus(Pilot& pilot, double cores_per_cpu) {
  for (PilotJob& job : pilot.jobs) {
    if (!job.is_sim) continue;
    if (job.cpus == 0) {
      throw InputError(
          Place{pilot.source},
          fmt("the job {} has no recorded CPUs, and others ran at several sizes; give its CPUs, which in a "
              "table are the column ncpus",
              in_quotes(pilot.names[job.name])));
    }
    job.cores = static_cast<double>(job.cpus) * cores_per_cpu;
  }
}

void size_as_unvaried(Pilot& pilot, const Parallelization& size, Warnings& warnings) {
  for (PilotJob& job : pilot.jobs) {
    if (job.is_sim) job.cores = static_cast<double>(size.cores.value_or(0));
  }
  const auto smaller = std::ranges::find_if(
      pilot.jobs, [&](const PilotJob& job) { return job.is_sim && job.cpus > 0 && job.cpus < size.processors; });
  if (smaller == pilot.jobs.end()) return;
  warnings.add(Place{pilot.source},
               fmt("the model's jobs recorded {}, but are taken to have run with the {} of the configuration; give the "
                   "files with which they ran, and change the size with --set",
                   count_of(static_cast<std::size_t>(smaller->cpus), "CPU"),
                   count_of(static_cast<std::size_t>(size.processors), "processor")));
}

void find_sim_sizes(std::span<Pilot> pilots, const ForecastRequest& request, const Unvaried& unvaried,
                    Warnings& warnings) {
  const MetricsOptions& options = request.metrics;
  const Parallelization usual = sim_size_as_run(unvaried.configuration, options).value_or(Parallelization{});
  const std::optional<std::int64_t> occupied = occupied_cores_of(
      unvaried.configuration, options.sim_section, options_as_run(unvaried.configuration, options).resources);
  const double cores_per_cpu =
      usual.cores && occupied ? static_cast<double>(*usual.cores) / static_cast<double>(*occupied) : 1;
  const bool cpus_differ = sim_cpus_differ(pilots);
  for (Pilot& pilot : pilots) {
    const auto own = pilot.configuration ? sim_size_as_run(*pilot.configuration, options) : std::nullopt;
    if (own) {
      size_by_configuration(pilot, *own);
    } else if (cpus_differ) {
      size_by_recorded_cpus(pilot, cores_per_cpu);
    } else {
      size_as_unvaried(pilot, usual, warnings);
    }
    const bool needs_size = cpus_differ || request.scaling || pilots.size() > 1;
    const auto lacks_size = [](const PilotJob& job) { return job.is_sim && job.cores == 0; };
    if (const std::string& error = own ? own->error : usual.error;
        needs_size && !error.empty() && std::ranges::any_of(pilot.jobs, lacks_size)) {
      throw InputError(Place{pilot.source}, fmt("the size at which the model ran is needed, and unknown: {}", error));
    }
  }
}

// After a recovery, Autosubmit records a job as having run until the recovery. Such a record is an outlier among the
// SIM jobs of its size, and far slower than any chunk that was merely slow.
void mark_recovered_jobs(std::span<PilotJob* const> jobs_of_size, const Unvaried& unvaried, const std::string& sim) {
  constexpr double most_times_the_median = 3;
  // Chunks may differ in length, so each job is compared as if it had simulated a year.
  std::vector<double> paces_s;
  std::vector<CountedJob> yearly;
  for (const PilotJob* job : jobs_of_size) {
    const double pace_s = paces_s.emplace_back(job->run_s() / years_of_pilot_job(*job, unvaried, sim));
    yearly.push_back({.finish_s = pace_s, .running_s = pace_s, .is_sim = true});
  }
  flag_outliers(yearly);
  const double limit_s = most_times_the_median * median_of_values(paces_s);
  for (std::size_t index = 0; index < yearly.size(); ++index) {
    jobs_of_size[index]->is_outlier = yearly[index].is_outlier && paces_s[index] > limit_s;
  }
}

void remove_recovered_jobs(std::span<Pilot> pilots, const Unvaried& unvaried, const std::string& sim,
                           Warnings& warnings) {
  std::map<double, std::vector<PilotJob*>> jobs_of_size;
  for (Pilot& pilot : pilots) {
    for (PilotJob& job : pilot.jobs) {
      if (job.is_sim) jobs_of_size[job.cores].push_back(&job);
    }
  }
  for (const auto& [size, jobs] : jobs_of_size) mark_recovered_jobs(jobs, unvaried, sim);
  for (Pilot& pilot : pilots) {
    const auto first = std::ranges::find_if(pilot.jobs, &PilotJob::is_outlier);
    if (first == pilot.jobs.end()) continue;
    const std::string name = in_quotes(pilot.names[first->name]);
    const std::size_t removed = std::erase_if(pilot.jobs, [](const PilotJob& job) { return job.is_outlier; });
    warnings.add(Place{pilot.source},
                 fmt("the job {} took over three times as long as is usual, as a record does after a recovery, and is "
                     "left out ({} in all)",
                     name, count_of(removed, "outlier")));
  }
}

void refuse_long_startup(const Pilot& pilot, Millis startup) {
  for (const PilotJob& job : pilot.jobs) {
    if (!job.is_sim || job.run_s() > in_seconds(startup)) continue;
    throw InputError(Place{pilot.source},
                     fmt("the job {} ran for {} s, and --startup is {} s; it must be below every run time of the model",
                         in_quotes(pilot.names[job.name]), job.run_s(), in_seconds(startup)));
  }
}

}  // namespace

std::vector<Pilot> pilots_of(std::vector<History> histories, const ForecastRequest& request, const Unvaried& unvaried,
                             const Reporter& reporter) {
  std::vector<Pilot> pilots;
  pilots.reserve(histories.size());
  for (History& history : histories) pilots.push_back(pilot_of(std::move(history), request.metrics, reporter.stop));
  find_sim_sizes(pilots, request, unvaried, reporter.warnings);
  remove_recovered_jobs(pilots, unvaried, to_upper(request.metrics.sim_section), reporter.warnings);
  for (const Pilot& pilot : pilots) {
    refuse_long_startup(pilot, request.startup);
    if (pilot.jobs.empty()) reporter.warnings.add(Place{pilot.source}, "the history has no completed job to draw from");
  }
  return pilots;
}

double years_of_pilot_job(const PilotJob& job, const Unvaried& unvaried, const std::string& sim_section) {
  if (job.years > 0) return job.years;
  const auto found = unvaried.years_of_section.find(sim_section);
  return found == unvaried.years_of_section.end() ? 1 : found->second;
}

std::optional<ScalingCurve> scaling_curve_of(std::span<const Pilot> pilots, const ForecastRequest& request,
                                             const Unvaried& unvaried, const Reporter& reporter) {
  if (request.scaling) return read_scaling_table(*request.scaling, reporter.warnings, reporter.stop);
  const std::string sim = to_upper(request.metrics.sim_section);
  std::map<double, double> seconds_at;
  std::map<double, double> years_at;
  for (const Pilot& pilot : pilots) {
    for (const PilotJob& job : pilot.jobs) {
      if (job.cores == 0) continue;
      seconds_at[job.cores] += job.run_s() - in_seconds(request.startup);
      years_at[job.cores] += years_of_pilot_job(job, unvaried, sim);
    }
  }
  if (seconds_at.size() < 2) return std::nullopt;
  for (auto& [cores, seconds] : seconds_at) seconds /= years_at[cores];
  return ScalingCurve(std::move(seconds_at));
}

}  // namespace rackcast
