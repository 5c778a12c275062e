// Every formula of docs/reference/metrics.md, and nothing else.

#include "climate/metrics/formulas.hpp"

#include <array>
#include <cmath>
#include <utility>

namespace rackcast {
namespace {

constexpr double seconds_per_day = 86'400;
constexpr double seconds_per_hour = 3'600;
constexpr double joules_per_mwh = 3.6e9;
// The hours, days, months and years of a year, in the order of `ChunkUnit`.
constexpr std::array<double, 4> units_per_year{8760, 365, 12, 1};

Figure quotient(double dividend, double divisor) {
  return divisor > 0 && std::isfinite(dividend / divisor) ? Figure(dividend / divisor) : std::nullopt;
}

}  // namespace

double simulated_years(ChunkLength length, double share_of_chunk) {
  return static_cast<double>(length.size) / units_per_year[std::to_underlying(length.unit)] * share_of_chunk;
}

void SimSums::add(double job_years, double job_queue_s, double job_run_s, double job_energy_j, double job_cpus) {
  ++jobs;
  years += job_years;
  queue_s += job_queue_s;
  run_s += job_run_s;
  if (job_energy_j > 0) {
    ++jobs_with_energy;
    energy_j += job_energy_j;
    years_with_energy += job_years;
  }
  if (job_cpus > 0) {
    cpu_s += job_cpus * job_run_s;
    years_with_cpus += job_years;
  }
}

Figures figures_of(const SimSums& sums, const Circumstances& given) {
  Figures figures;
  if (sums.jobs == 0) return figures;
  // A workflow without chunks does not say how much time it simulates.
  const auto years_per_day = [&](double seconds) {
    return sums.years > 0 ? quotient(seconds_per_day * sums.years, seconds) : std::nullopt;
  };

  figures.sypd = years_per_day(sums.run_s);
  if (given.has_queue_times) {
    figures.asypd_without_post = years_per_day(sums.queue_s + sums.run_s);
    if (given.post_s) figures.asypd = years_per_day(sums.queue_s + sums.run_s + *given.post_s);
  }
  if (given.span_s) figures.rsypd = years_per_day(*given.span_s);

  if (given.cores) figures.core_hours = *given.cores * sums.run_s / seconds_per_hour;
  if (given.cores) figures.chsy = quotient(*figures.core_hours, sums.years);
  figures.chsy_allocated = quotient(sums.cpu_s / seconds_per_hour, sums.years_with_cpus);

  if (sums.jobs_with_energy > 0) figures.recorded_energy_j = sums.energy_j;
  if (sums.jobs_with_energy == sums.jobs) figures.energy_j = sums.energy_j;
  figures.jpsy = quotient(sums.energy_j, sums.years_with_energy);
  if (figures.energy_j && given.carbon_g_per_mwh && given.pue) {
    figures.footprint_g = quotient(sums.energy_j * *given.carbon_g_per_mwh * *given.pue, joules_per_mwh);
  }
  return figures;
}

}  // namespace rackcast
