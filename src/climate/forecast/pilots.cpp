#include "climate/forecast/pilots.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "base/percentile.hpp"
#include "base/text.hpp"
#include "climate/metrics/doubts.hpp"
#include "climate/metrics/outliers.hpp"
#include "climate/workflow/words.hpp"

namespace rackcast {
namespace {

// The jobs whose history does not tell their y get it from --history-chunk.
void state_chunk_length(std::span<CountedJob> jobs, const History& history, const ForecastRequest& request,
                        const Reporter& reporter) {
  const CountedJobs stated = count_jobs(
      history, {.chunk_length = request.history_chunk, .sim_section = request.metrics.sim_section}, reporter.stop);
  bool has_warned = false;
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    CountedJob& job = jobs[index];
    if (job.years > 0) continue;
    // A table may name a section that runs per chunk, and yet not number the chunks.
    job.years = stated.jobs[index].years > 0 ? stated.jobs[index].years : simulated_years(*request.history_chunk, 1);
    const JobAttempt& attempt = history.attempts[job.attempt];
    const bool is_guessed = job.is_sim && attempt.split > 0 && attempt.splits == 0 && attempt.share_of_chunk == 0;
    if (!is_guessed || std::exchange(has_warned, true)) continue;
    reporter.warnings.add(
        Place{history.source},
        fmt("the job {} is read as a split, and the highest split of a chunk as its number of splits; "
            "if a chunk is unfinished, give that number in a column splits",
            in_quotes(history.names[job.name])));
  }
}

Pilot pilot_of(History history, bool is_running, const ForecastRequest& request, const Reporter& reporter) {
  const MetricsOptions& options = request.metrics;
  CountedJobs counted = count_jobs(history, {.sim_section = options.sim_section}, reporter.stop);
  refuse_absurd_times(history, counted.jobs);
  Pilot pilot{.source = history.source,
              .configuration = history.configuration,
              .is_running = is_running,
              .chunk_length_of_run = history.chunk_length_of_run};
  // A length that cannot be read was refused above if any job needs it.
  if (pilot.configuration) Problems().attempt([&] { pilot.chunk_length = read_chunk_length(*pilot.configuration); });
  if (pilot.chunk_length) {
    pilot.chunk_from = ReadFrom::history;
  } else if (request.history_chunk && !is_running) {
    pilot.chunk_length = request.history_chunk;
    pilot.chunk_from = ReadFrom::option;
    state_chunk_length(counted.jobs, history, request, reporter);
  }
  pilot.names = std::move(history.names);
  pilot.sections = std::move(history.sections);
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
  pilot.cores_from = ReadFrom::history;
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
void size_by_recorded_cpus(Pilot& pilot, double cores_per_cpu, std::optional<std::int64_t> threads_per_core) {
  pilot.cores_from = threads_per_core ? ReadFrom::option : ReadFrom::cpus;
  const std::int64_t threads = threads_per_core.value_or(1);
  for (PilotJob& job : pilot.jobs) {
    if (!job.is_sim) continue;
    if (job.cpus == 0) {
      throw InputError(
          Place{pilot.source},
          fmt("the job {} has no recorded CPUs, and others ran at several sizes; give its CPUs, which in a "
              "table are the column ncpus",
              in_quotes(pilot.names[job.name])));
    }
    if (job.cpus % threads != 0) {
      throw InputError(Place{pilot.source},
                       fmt("the job {} recorded {}, which are no whole number of cores if --threads-per-core is {}",
                           in_quotes(pilot.names[job.name]), count_of(job.cpus, "CPU"), threads));
    }
    job.cores = static_cast<double>(job.cpus) / static_cast<double>(threads) * cores_per_cpu;
  }
}

void size_as_unvaried(Pilot& pilot, const Parallelization& size) {
  for (PilotJob& job : pilot.jobs) {
    if (job.is_sim) job.cores = static_cast<double>(size.cores.value_or(0));
  }
}

// A record may count a job's ranks, its k or all that it occupies. Any other count below those points to another size.
void warn_of_fewer_cpus(const Pilot& pilot, const Parallelization& size, std::int64_t occupied, std::int64_t threads,
                        Warnings& warnings) {
  const auto smaller = std::ranges::find_if(pilot.jobs, [&](const PilotJob& job) {
    if (!job.is_sim || job.cpus == 0) return false;
    const std::int64_t cores = job.cpus / threads;
    if (cores == size.processors || cores == size.cores) return false;
    return cores < size.processors || most_cpus_per_core * static_cast<double>(cores) < static_cast<double>(occupied);
  });
  if (smaller == pilot.jobs.end()) return;
  const bool lacks_ranks = smaller->cpus / threads < size.processors;
  warnings.add(Place{pilot.source},
               fmt("the model's jobs recorded {}, but are taken to have run with the {} of the configuration; give the "
                   "files with which they ran, and change the size with --set",
                   recorded_cpus_text(smaller->cpus, threads),
                   lacks_ranks ? count_of(size.processors, "processor") : count_of(occupied, "core")));
}

// Several pilots are mostly given because their sizes differ, which these cannot show.
void warn_of_unsized_pilots(std::span<const Pilot> pilots, const Parallelization& size, Warnings& warnings) {
  constexpr std::size_t most_named = 20;
  std::size_t with_sim_jobs = 0;
  std::vector<std::string> unsized;
  for (const Pilot& pilot : pilots) {
    if (std::ranges::none_of(pilot.jobs, &PilotJob::is_sim)) continue;
    ++with_sim_jobs;
    const bool has_cpus =
        std::ranges::any_of(pilot.jobs, [](const PilotJob& job) { return job.is_sim && job.cpus > 0; });
    if (pilot.cores_from == ReadFrom::conf && !has_cpus && !pilot.is_running) unsized.push_back(pilot.source);
  }
  if (with_sim_jobs < 2 || unsized.empty() || size.cores.value_or(0) == 0) return;
  warnings.add(
      fmt("the model's jobs in {} have no recorded CPUs, so all are taken to have run on the {} of the "
          "configuration; if the pilots differ in size, give their CPUs, which in a table are the column ncpus",
          first_names(std::move(unsized), most_named), count_of(*size.cores, "core")));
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
      size_by_recorded_cpus(pilot, cores_per_cpu, request.threads_per_core);
    } else {
      size_as_unvaried(pilot, usual);
      warn_of_fewer_cpus(pilot, usual, occupied.value_or(0), request.threads_per_core.value_or(1), warnings);
    }
    const bool needs_size = cpus_differ || request.scaling || pilots.size() > 1;
    const auto lacks_size = [](const PilotJob& job) { return job.is_sim && job.cores == 0; };
    if (const std::string& error = own ? own->error : usual.error;
        needs_size && !error.empty() && std::ranges::any_of(pilot.jobs, lacks_size)) {
      throw InputError(Place{pilot.source}, fmt("the size at which the model ran is needed, and unknown: {}", error));
    }
  }
  warn_of_unsized_pilots(pilots, usual, warnings);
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

// The reading of one job, without the figures that take all jobs.
HistoryReading reading_of_job(const Pilot& pilot, const PilotJob& job, const Unvaried& unvaried) {
  HistoryReading reading{.cores = job.cores > 0 ? Figure(job.cores) : std::nullopt,
                         .cores_from = pilot.cores_from,
                         .chunk = pilot.chunk_length ? pilot.chunk_length : unvaried.chunk_length,
                         .chunk_from = pilot.chunk_from};
  const auto& of_run = pilot.chunk_length_of_run;
  if (const auto found = job.run ? of_run.find(*job.run) : of_run.end(); found != of_run.end()) {
    reading.chunk = found->second;
    reading.chunk_from = ReadFrom::history;
  }
  return reading;
}

void add_readings(std::vector<HistoryReading>& readings, const Pilot& pilot, const Unvaried& unvaried,
                  const std::string& sim) {
  std::map<std::tuple<double, double, ReadFrom>, std::pair<HistoryReading, SimSums>> groups;
  // The chunk length of a pilot without SIM jobs still scales the times of its other sections.
  const bool has_sim_jobs = std::ranges::any_of(pilot.jobs, &PilotJob::is_sim);
  for (const PilotJob& job : pilot.jobs) {
    if (has_sim_jobs && !job.is_sim) continue;
    const HistoryReading read = reading_of_job(pilot, job, unvaried);
    const std::tuple key{job.cores, read.chunk ? simulated_years(*read.chunk, 1) : 0, read.chunk_from};
    auto& [reading, sums] = groups.try_emplace(key, read, SimSums{}).first->second;
    if (!job.is_sim) continue;
    ++reading.sim_jobs;
    reading.most_cpus = std::max(reading.most_cpus, job.cpus);
    const bool has_years = job.years > 0 || unvaried.years_of_section.contains(sim);
    sums.add(has_years ? years_of_pilot_job(job, unvaried, sim) : 0, 0, job.run_s(), 0, 0);
  }
  for (const auto& [key, group] : groups) {
    HistoryReading& reading = readings.emplace_back(group.first);
    reading.source = pilot.source;
    reading.sypd = figures_of(group.second, {}).sypd;
  }
}

}  // namespace

std::vector<Pilot> pilots_of(std::vector<History> histories, const ForecastRequest& request, const Unvaried& unvaried,
                             const Reporter& reporter) {
  std::vector<Pilot> pilots;
  pilots.reserve(histories.size());
  for (History& history : histories) {
    const bool is_running = request.is_for_remaining && pilots.empty();
    pilots.push_back(pilot_of(std::move(history), is_running, request, reporter));
  }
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

std::vector<HistoryReading> readings_of(std::span<const Pilot> pilots, const ForecastRequest& request,
                                        const Unvaried& unvaried) {
  std::vector<HistoryReading> readings;
  for (const Pilot& pilot : pilots) add_readings(readings, pilot, unvaried, to_upper(request.metrics.sim_section));
  if (!request.history_chunk || std::ranges::contains(readings, ReadFrom::option, &HistoryReading::chunk_from)) {
    return readings;
  }
  for (const HistoryReading& reading : readings) {
    if (!reading.chunk || simulated_years(*reading.chunk, 1) == simulated_years(*request.history_chunk, 1)) continue;
    throw InputError(
        Place{reading.source},
        fmt("ran chunks of {} according to {}, but --history-chunk is {}; that option is for pilots that "
            "do not tell their chunk length",
            chunk_length_text(*reading.chunk),
            reading.chunk_from == ReadFrom::history ? "its configuration" : "CONF, which --remaining follows",
            chunk_length_text(*request.history_chunk)));
  }
  return readings;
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
