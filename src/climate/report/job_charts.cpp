#include "climate/report/job_charts.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <vector>

#include "base/random.hpp"
#include "base/reporter.hpp"
#include "results/report/page.hpp"

namespace rackcast {
namespace {

constexpr std::size_t most_listed_sections = 100;
constexpr std::size_t longest_job_name = 80;

struct ChunkSpeed {
  const CountedJob* job = nullptr;
  double sypd = 0;
};

// The slowest and the fastest of each stretch of neighbouring chunks are kept, so the worst outliers stay visible.
std::vector<ChunkSpeed> thinned_speeds(std::vector<ChunkSpeed> speeds, std::size_t most) {
  if (speeds.size() <= most) return speeds;
  const std::size_t stretches = most / 2;
  std::vector<ChunkSpeed> kept;
  for (std::size_t stretch = 0; stretch < stretches; ++stretch) {
    const std::size_t first = stretch * speeds.size() / stretches;
    const auto part = std::span(speeds).subspan(first, ((stretch + 1) * speeds.size() / stretches) - first);
    const auto [slowest, fastest] = std::ranges::minmax_element(part, {}, &ChunkSpeed::sypd);
    kept.push_back(*std::min(slowest, fastest));
    if (slowest != fastest) kept.push_back(*std::max(slowest, fastest));
  }
  return kept;
}

void put_chunk_speeds(JsonWriter& json, const Metrics& metrics, std::size_t most) {
  std::vector<ChunkSpeed> speeds;
  for (const CountedJob& job : metrics.jobs) {
    if (const Figure sypd = job.is_sim ? metrics.figures_of_job(job).sypd : std::nullopt)
      speeds.push_back({&job, *sypd});
  }
  std::ranges::stable_sort(speeds, {}, [](const ChunkSpeed& speed) { return speed.job->chunk; });
  json.key("speed_count").value(speeds.size()).key("speeds").begin_list();
  for (const auto& [job, sypd] : thinned_speeds(std::move(speeds), most)) {
    json.begin_list().value(page_label(metrics.names[job->name], longest_job_name));
    json.value(job->chunk).value(sypd).value(job->is_outlier).end_list();
  }
  json.end_list();
}

// A sample has the first and the last job too, so that it spans the same time.
void put_timeline(JsonWriter& json, const Metrics& metrics, std::size_t most) {
  const std::vector<CountedJob>& jobs = metrics.jobs;
  const auto first = std::ranges::min_element(jobs, {}, [](auto& job) { return job.start_s - job.queue_s; });
  const auto last = std::ranges::max_element(jobs, {}, &CountedJob::finish_s);
  json.key("job_count").value(jobs.size()).key("jobs").begin_list();
  for (auto job = jobs.begin(); job != jobs.end(); ++job) {
    if (SplitMix64(job->name)() % jobs.size() >= most && job != first && job != last) continue;
    json.begin_list().value(page_label(metrics.names[job->name], longest_job_name));
    json.value(page_label(metrics.section_names[job->section], longest_job_name));
    json.value(job->start_s).value(job->queue_s).value(job->run_s()).end_list();
  }
  json.end_list();
}

// Each instant of the wall time counts once, for the first of these uses that applies to it.
constexpr auto wall_time_uses =
    std::to_array<std::string_view>({"sim_running", "sim_queueing", "other_running", "other_queueing", "nothing"});

void put_wall_time(JsonWriter& json, const Metrics& metrics) {
  struct Change {
    double time_s;
    std::uint8_t use;
    std::int8_t jobs;
  };
  std::vector<Change> changes;
  const auto add = [&](double from_s, double to_s, int use) {
    if (to_s <= from_s) return;
    changes.push_back({from_s, static_cast<std::uint8_t>(use), 1});
    changes.push_back({to_s, static_cast<std::uint8_t>(use), -1});
  };
  for (const CountedJob& job : metrics.jobs) {
    add(job.start_s, job.finish_s, job.is_sim ? 0 : 2);
    add(job.start_s - job.queue_s, job.start_s, job.is_sim ? 1 : 3);
  }
  // Attempts that failed at either end are in no bar of their own, but the time that they took is part of the whole.
  add(metrics.extent.first_s, metrics.extent.last_s, 4);
  std::ranges::sort(changes, {}, &Change::time_s);
  std::array<std::int64_t, wall_time_uses.size()> jobs{};
  jobs.back() = 1;
  std::array<double, wall_time_uses.size()> seconds{};
  for (std::size_t index = 0; index + 1 < changes.size(); ++index) {
    jobs[changes[index].use] += changes[index].jobs;
    const auto use = std::ranges::find_if(jobs, [](std::int64_t count) { return count > 0; }) - jobs.begin();
    seconds[static_cast<std::size_t>(use)] += changes[index + 1].time_s - changes[index].time_s;
  }
  json.key("wall_time_s").begin_object();
  for (std::size_t use = 0; use < seconds.size(); ++use) json.key(wall_time_uses[use]).value(seconds[use]);
  json.end_object();
}

void put_longest_sections(JsonWriter& json, const Metrics& metrics) {
  // A sum that lacks some jobs would read as the whole.
  const auto known_if = [](bool is_known, double sum) { return is_known ? Figure(sum) : std::nullopt; };
  std::vector<SectionSums> sections = metrics.sections;
  std::ranges::stable_sort(sections, std::greater{}, [](auto& sums) { return sums.queue_s + sums.run_s; });
  json.key("section_count").value(sections.size()).key("sections").begin_list();
  for (const SectionSums& sums : sections | std::views::take(most_listed_sections)) {
    json.begin_object().key("name").value(page_label(sums.name, longest_job_name)).key("jobs").value(sums.jobs);
    json.key("queue_s").value(known_if(sums.has_submit_times, sums.queue_s)).key("run_s").value(sums.run_s);
    json.key("core_hours").value(known_if(sums.has_cpus, sums.core_hours));
    json.key("energy_j").value(known_if(sums.has_energy, sums.energy_j)).end_object();
  }
  json.end_list();
}

}  // namespace

void put_job_charts(JsonWriter& json, const Metrics& metrics, std::size_t most_jobs, const std::stop_token& stop) {
  json.begin_object().key("sim_section").value(page_label(metrics.sim_section)).key("sypd").value(metrics.figures.sypd);
  json.key("has_queue_times").value(metrics.circumstances.has_queue_times);
  put_chunk_speeds(json, metrics, most_jobs);
  throw_if_stopped(stop);
  put_timeline(json, metrics, most_jobs);
  throw_if_stopped(stop);
  put_wall_time(json, metrics);
  put_longest_sections(json, metrics);
  json.end_object();
}

}  // namespace rackcast
