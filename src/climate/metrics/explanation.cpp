#include "climate/metrics/explanation.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"

namespace rackcast {
namespace {

std::string why_no_job(const Metrics& metrics, std::string_view section, std::string_view option) {
  std::vector<std::string_view> others;
  others.reserve(metrics.sections.size());
  for (const SectionSums& sums : metrics.sections) others.push_back(sums.name);
  const auto nearest = nearest_spelling(section, others);
  const std::string hint = nearest ? fmt("did you mean {} {}?", option, *nearest) : fmt("see {}", option);
  return fmt("no {} job counts ({})", section, hint);
}

std::string why_no_rsypd(const Metrics& metrics) {
  if (metrics.circumstances.span_s) {
    return fmt("the last {} job did not end after the first {} job started", metrics.end_section, metrics.sim_section);
  }
  return metrics.end_section == "CLEAN" ? "no TRANSFER or CLEAN job has completed" : "no TRANSFER job has completed";
}

std::string why_no_factors(const Metrics& metrics) {
  if (!metrics.platform.carbon_g_per_mwh && !metrics.platform.pue) return "CF and PUE are unknown (see --cf and --pue)";
  if (!metrics.platform.carbon_g_per_mwh) return "CF is unknown (see --cf)";
  return metrics.platform.pue ? "CF times PUE is too large" : "PUE is unknown (see --pue)";
}

void add_notes_on_figures(const Metrics& metrics, std::vector<MetricsNote>& notes) {
  std::size_t without_energy = 0;
  std::set<std::int64_t> runs;
  for (const CountedJob& job : metrics.jobs) {
    if (!metrics.considers(job)) continue;
    if (job.energy_j == 0) ++without_energy;
    if (job.run) runs.insert(*job.run);
  }
  if (!metrics.circumstances.post_s) {
    notes.push_back({"no_post", fmt("ASYPD is unknown: {}.", why_no_job(metrics, metrics.post_section, "--post"))});
  }
  if (!metrics.figures.rsypd) {
    notes.push_back({"no_end", fmt("RSYPD is unknown: {}.", why_no_rsypd(metrics))});
  } else if (metrics.end_section == "CLEAN") {
    notes.push_back({"end_is_clean", "The workflow has no TRANSFER job, so RSYPD ends at the last CLEAN job."});
  }
  if (without_energy > 0) {
    const std::string jobs = count_of(metrics.sums.jobs, metrics.sim_section + " job");
    notes.push_back(
        {"no_energy", fmt("No energy is recorded for {} of {}; JPSY and the recorded energy leave such jobs out.",
                          with_thousands(without_energy), jobs)});
  }
  if (metrics.figures.recorded_energy_j && (!metrics.platform.carbon_g_per_mwh || !metrics.platform.pue)) {
    notes.push_back({"no_carbon", fmt("The footprint is unknown: {}.", why_no_factors(metrics))});
  }
  if (runs.size() > 1) {
    notes.push_back({"several_runs", fmt("The {} jobs come from {} runs, so RSYPD includes the pauses between them.",
                                         metrics.sim_section, runs.size())});
  }
}

}  // namespace

std::vector<MetricsNote> notes_on(const Metrics& metrics, std::size_t hidden_wrappers) {
  std::vector<MetricsNote> notes;
  if (metrics.sums.jobs == 0) {
    notes.push_back({"no_sim", fmt("There are no metrics: {}.", why_no_job(metrics, metrics.sim_section, "--sim"))});
  } else {
    add_notes_on_figures(metrics, notes);
  }
  const auto outliers = static_cast<std::size_t>(std::ranges::count_if(metrics.jobs, &CountedJob::is_outlier));
  if (outliers > 0) {
    const CountedJob& first = *std::ranges::find_if(metrics.jobs, &CountedJob::is_outlier);
    notes.push_back(
        {"outliers", fmt("{} ran far longer or shorter than the rest ({}{}); outliers {}.",
                         count_of(outliers, metrics.sim_section + " job"), in_quotes(metrics.names[first.name]),
                         outliers > 1 ? " and others" : "",
                         metrics.drops_outliers ? "are left out" : "count unless --drop-outliers is given")});
  }
  if (hidden_wrappers > 0) {
    notes.push_back({"wrapper_hidden", fmt("The jobs inside {} are missing, because Slurm does not see them; "
                                           "Autosubmit's database has them.",
                                           count_of(hidden_wrappers, "wrapper"))});
  }
  return notes;
}

std::vector<ExplainedFigure> explain_figures(const Metrics& metrics) {
  const Figures& figures = metrics.figures;
  const std::string& sim = metrics.sim_section;
  const std::string no_sim = why_no_job(metrics, sim, "--sim");
  const auto unless_no_sim = [&](const std::string& reason) { return metrics.sums.jobs == 0 ? no_sim : reason; };
  const std::string no_post = why_no_job(metrics, metrics.post_section, "--post");
  const std::string no_cores = metrics.error.empty() ? unless_no_sim("the cores are unknown (see --processors)")
                                                     : "the size of a node is unknown (see --processors-per-node)";
  const std::string no_energy = unless_no_sim(fmt("no {} job has a recorded energy", sim));
  const std::string no_total = figures.recorded_energy_j ? fmt("some {} jobs have no recorded energy", sim) : no_energy;
  const bool has_queue_times = metrics.circumstances.has_queue_times || metrics.sums.jobs == 0;
  const std::string no_queue = unless_no_sim(fmt("no {} job has a submit time", sim));
  std::vector<ExplainedFigure> explained{
      {"SYPD", "SYPD", figures.sypd, "years/day", fmt("simulated years per day that {} runs", sim), no_sim},
      {"ASYPD", "ASYPD", figures.asypd, "years/day", fmt("with queueing and one mean {} job", metrics.post_section),
       has_queue_times ? unless_no_sim(no_post) : no_queue},
      {"RSYPD", "RSYPD", figures.rsypd, "years/day",
       fmt("from the first {} start to the last {} end", sim, metrics.end_section),
       unless_no_sim(why_no_rsypd(metrics))},
      {"CHSY", "CHSY", figures.chsy, "core h/year", "core hours per simulated year", unless_no_sim(no_cores)},
      {"JPSY", "JPSY", figures.jpsy, "J/year", "joules per simulated year", no_energy},
      {"SY", "Simulated", metrics.sums.years, "years", fmt("by {}", count_of(metrics.sums.jobs, sim + " job"))},
      {"Parallelization", "Parallelization", metrics.circumstances.cores, "cores", fmt("of one {} job", sim), no_cores},
      {"ASYPD_without_post", "ASYPD without POST", figures.asypd_without_post, "years/day", "with queueing only",
       no_queue},
      {"CHSY_allocated", "CHSY allocated", figures.chsy_allocated, "core h/year",
       "with the CPUs that the scheduler handed out", unless_no_sim(fmt("no {} job has recorded CPUs", sim))},
      {"Total_core_hours", "Core hours", figures.core_hours, "core h", fmt("of the {} jobs", sim),
       unless_no_sim(no_cores)},
      {"Total_energy", "Energy", figures.energy_j, "J", fmt("of all {} jobs", sim), no_total},
      {"Recorded_energy", "Recorded energy", figures.recorded_energy_j, "J",
       fmt("of the {} jobs that have a reading", sim), no_energy},
      {"Total_footprint", "Footprint", figures.footprint_g, "g CO2", "the energy of all times CF and PUE",
       figures.energy_j ? why_no_factors(metrics) : no_total},
      {"total_sim_run_time", "Run time", metrics.sums.run_s, "s", fmt("of the {} jobs", sim)},
      {"total_sim_queue_time", "Queue time", has_queue_times ? Figure(metrics.sums.queue_s) : std::nullopt, "s",
       fmt("of the {} jobs", sim), no_queue},
      {"post_jobs_total_time_average", "POST time", metrics.circumstances.post_s, "s",
       fmt("mean queue and run time of the {} jobs", metrics.post_section), no_post}};
  for (ExplainedFigure& figure : explained) {
    if (figure.value) figure.why_missing.clear();
  }
  return explained;
}

std::string_view code_of(LeftOutReason reason) {
  if (reason == LeftOutReason::not_in_workflow) return "not_in_workflow";
  return reason == LeftOutReason::no_run_time ? "no_run_time" : "outlier";
}

std::string_view explain(LeftOutReason reason) {
  if (reason == LeftOutReason::not_in_workflow) return "its date, member or chunk is not in the configuration";
  return reason == LeftOutReason::no_run_time ? "it has no run time" : "it is an outlier";
}

}  // namespace rackcast
