#include "climate/forecast/recorded_times.hpp"

#include <algorithm>
#include <cmath>

namespace rackcast {
namespace {

using PilotJobs = std::vector<const PilotJob*>;

void keep_latest_jobs(PilotJobs& jobs) {
  constexpr std::ptrdiff_t latest_count = 10;
  std::ranges::stable_sort(jobs, {}, &PilotJob::finish_s);
  jobs.erase(jobs.begin(), jobs.end() - std::min(latest_count, std::ssize(jobs)));
}

void add_recorded_runs(RecordedTimes& recorded, const Pilot& pilot, PilotJobs jobs, bool only_latest,
                       const std::optional<ScalingCurve>& curve) {
  for (const PilotJob* job : jobs) {
    if (job->energy_j <= 0) continue;
    recorded.energy_j += job->energy_j;
    recorded.run_with_energy_s += job->run_s();
    recorded.core_s_with_energy += job->cores * job->run_s();
  }
  if (only_latest) keep_latest_jobs(jobs);
  for (const PilotJob* job : jobs) {
    recorded.runs->push_back({.run_ms = job->run_s() * 1000,
                              .years = job->years,
                              .year_s = curve && job->cores > 0 ? curve->year_s_at(job->cores) : 1,
                              .cores = job->cores});
  }
  recorded.pilots.push_back(&pilot);
}

void add_recorded_waits(RecordedTimes& recorded, const Pilot& pilot, const std::string& section, PilotJobs jobs,
                        bool only_latest) {
  const bool is_certain = pilot.configuration && pilot.configuration->section(section).exists();
  if (is_certain && !section_queues(*pilot.configuration, section)) return;
  std::erase_if(jobs, [](const PilotJob* job) { return !job->has_submit_time || job->followed_in_wrapper; });
  if (only_latest) keep_latest_jobs(jobs);
  std::vector<Millis> waits;
  for (const PilotJob* job : jobs) waits.push_back(millis_or_never(std::round(job->queue_s * 1000)));
  const auto position = static_cast<std::ptrdiff_t>(is_certain ? recorded.certain_waits : recorded.waits->size());
  recorded.waits->insert(recorded.waits->begin() + position, waits.begin(), waits.end());
  if (is_certain) recorded.certain_waits += waits.size();
}

}  // namespace

std::map<std::string, RecordedTimes> pool_recorded_times(std::span<const Pilot> pilots,
                                                         const std::optional<ScalingCurve>& curve,
                                                         const ForecastRequest& request) {
  std::map<std::string, std::map<const Pilot*, PilotJobs>> jobs_of_section;
  for (const Pilot& pilot : pilots) {
    std::vector<PilotJobs> own(pilot.sections.size());
    for (const PilotJob& job : pilot.jobs) own[job.section].push_back(&job);
    for (NameTable::Id section = 0; section < own.size(); ++section) {
      if (!own[section].empty())
        jobs_of_section[std::string(pilot.sections[section])][&pilot] = std::move(own[section]);
    }
  }
  std::map<std::string, RecordedTimes> pooled;
  for (const auto& [section, jobs_of_pilot] : jobs_of_section) {
    RecordedTimes& recorded = pooled[section];
    bool takes_runs = true;
    bool takes_waits = !request.wait && !request.machine;
    for (const auto& [pilot, jobs] : jobs_of_pilot) {
      const bool is_running = pilot->is_running;
      if (takes_runs) add_recorded_runs(recorded, *pilot, jobs, is_running, curve);
      if (takes_waits) add_recorded_waits(recorded, *pilot, section, jobs, is_running);
      if (is_running) takes_runs = false;
      if (is_running && !recorded.waits->empty()) takes_waits = false;
    }
  }
  return pooled;
}

}  // namespace rackcast
