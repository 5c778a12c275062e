#include "climate/forecast/forecast.hpp"

#include <algorithm>
#include <atomic>

#include "base/percentile.hpp"
#include "base/text.hpp"
#include "climate/forecast/advice.hpp"
#include "climate/forecast/machine.hpp"
#include "climate/forecast/run_figures.hpp"
#include "climate/workflow/known_keys.hpp"

namespace rackcast {
namespace {

constexpr std::size_t most_jobs_of_all_variants = 5'000'000;
constexpr std::size_t most_edges_of_all_variants = 2 * most_workflow_edges;
constexpr double most_jobs_of_all_runs = 1e10;

// All that the runs of one variant share.
struct Variant {
  std::vector<Override> overrides;
  Configuration configuration;
  SubmissionPlan plan;
  Timings timings;
  RunAssessor assessor;
  MachineUse machine_use;
  std::size_t runs = 1;
};

struct RunResult {
  RunFigures figures;
  std::string obstacle;
  bool outlasts_load = false;
  bool outlasts_carbon_trace = false;
};

// "with A=1, B=2: ", to begin a message about one of several variants.
std::string variant_prefix(const std::vector<Override>& overrides) {
  std::vector<std::string> parts;
  parts.reserve(overrides.size());
  for (const Override& given : overrides) parts.push_back(fmt("{}={}", given.key, given.value));
  return parts.empty() ? "" : fmt("with {}: ", join(parts, ", "));
}

bool sets_chunk_length(const Override& given) {
  const std::string key = to_upper(given.key);
  return key.contains(".CHUNKSIZE") || key.ends_with(".SPLITS") || key.contains(".SPLITSIZE");
}

// Leaving out only the runs that went beyond a machine's data would favour the fast ones.
bool rests_on_missing_data(const std::vector<RunResult>& results, std::string_view figure) {
  if (figure == "Total_footprint") return std::ranges::any_of(results, &RunResult::outlasts_carbon_trace);
  const bool includes_waits = figure == "ASYPD" || figure == "RSYPD" || figure == "wall_days";
  return includes_waits && std::ranges::any_of(results, &RunResult::outlasts_load);
}

std::optional<Spread> spread_of(const std::vector<RunResult>& results, std::size_t figure) {
  if (rests_on_missing_data(results, forecast_figures[figure].key)) return std::nullopt;
  std::vector<double> values;
  for (const RunResult& result : results) {
    if (result.figures[figure]) values.push_back(*result.figures[figure]);
  }
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values);
  const auto at = [&](std::size_t percent) { return values[nearest_rank(percent, values.size())]; };
  return Spread{at(5), at(50), at(95)};
}

class Forecaster {
 public:
  Forecaster(const ForecastRequest& request, ThreadPool& pool, const Reporter& reporter)
      : request_(request), pool_(pool), reporter_(reporter), sources_(request, reporter) {
    if (request.machine) machine_.emplace(request, pool, reporter);
  }

  Forecast make() {
    for (std::vector<Override>& overrides : combinations_of(request_.varied)) add_variant(std::move(overrides));
    warn_of_idle_options(request_, names_, reporter_.warnings);
    Forecast forecast;
    for (const Variant& variant : variants_) {
      forecast.variants.push_back(run_variant(variant));
      const std::string& error = variant.assessor.error();
      if (!error.empty() && !std::ranges::contains(forecast.errors, error)) forecast.errors.push_back(error);
    }
    if (std::ranges::none_of(forecast.variants, &VariantForecast::completed)) {
      forecast.errors.emplace_back("no run completed");
    }
    return forecast;
  }

 private:
  // A given run time holds for the chunks of the files, whatever --set makes of them.
  void note_unvaried_chunks(std::vector<Override> others) {
    Warnings unheard;
    Problems mended_by_overrides;
    const auto expanded = [&](std::span<const Override> overrides) {
      return expand_workflow(read_configuration(request_.configuration, unheard, overrides, reporter_.stop), unheard,
                             reporter_.stop);
    };
    mended_by_overrides.attempt(
        [&] { sources_.note_unvaried(read_configuration(request_.configuration, unheard, {}, reporter_.stop)); });
    bool is_whole = false;
    mended_by_overrides.attempt([&] {
      const Workflow workflow = expanded({});
      sources_.note_chunk_lengths(workflow);
      is_whole = std::ranges::all_of(
          workflow.sections, [](const WorkflowSection& section) { return section.first_job < section.end_job; });
    });
    if (is_whole) return;
    // The files may need --set to expand at all, or to give a section its first job.
    std::erase_if(others, sets_chunk_length);
    mended_by_overrides.attempt([&] { sources_.note_chunk_lengths(expanded(others)); });
  }

  [[nodiscard]] std::size_t runs_for(const Timings& timings) const {
    constexpr std::size_t usual_runs = 200;
    constexpr std::size_t usual_runs_on_a_machine = 20;
    if (request_.runs) return static_cast<std::size_t>(*request_.runs);
    if (!timings.draws_from_history && !(machine_ && machine_->has_chance())) return 1;
    return machine_ ? usual_runs_on_a_machine : usual_runs;
  }

  void count_work(const Workflow& workflow, std::size_t runs) {
    jobs_ += workflow.jobs.size();
    edges_ += workflow.parents.links.size();
    runs_ += runs;
    jobs_of_runs_ += static_cast<double>(runs * (workflow.jobs.size() + (machine_ ? machine_->other_tasks() : 0)));
    if (jobs_ > most_jobs_of_all_variants || edges_ > most_edges_of_all_variants) {
      throw InputError(fmt("the variants have more than {} or {} together; compare fewer at a time",
                           count_of(most_jobs_of_all_variants, "job"), count_of(most_edges_of_all_variants, "edge")));
    }
    if (jobs_of_runs_ > most_jobs_of_all_runs) {
      throw InputError(fmt("the runs would play more than {} jobs together; give fewer --runs",
                           with_thousands(static_cast<long long>(most_jobs_of_all_runs))));
    }
  }

  void add_variant(std::vector<Override> overrides) {
    throw_if_stopped(reporter_.stop);
    const Configuration configuration =
        read_configuration(request_.configuration, reporter_.warnings, overrides, reporter_.stop)
            .as_submitted(request_.metrics.sim_section, request_.metrics.resources.processors_per_node,
                          reporter_.warnings);
    refuse_unmodelled_keys(configuration);
    SubmissionPlan plan = plan_submission(configuration, request_.metrics, reporter_);
    // Only now, so that files beyond a limit are refused at their first reading.
    if (variants_.empty() && !overrides.empty()) note_unvaried_chunks(overrides);
    sources_.note_chunk_lengths(plan.workflow);
    Timings timings = sources_.timings_for(plan, configuration);
    const std::size_t runs = runs_for(timings);
    count_work(plan.workflow, runs);
    for (const WorkflowSection& section : plan.workflow.sections) {
      names_.sections.insert(section.name);
      if (section.first_job < section.end_job) names_.platforms.insert(configuration.platform_name(section.name));
    }
    for (const SectionPlan& section : plan.sections) {
      if (!section.platform.empty()) names_.platforms.insert(section.platform);
    }
    warn_of_unbilled_cores(plan, configuration, request_.metrics, reporter_.warnings);
    refuse_undescribed_platforms(plan, configuration);
    RunAssessor assessor(plan, configuration, request_.metrics, reporter_.warnings);
    MachineUse use = machine_ ? machine_->use_by(plan, configuration) : MachineUse{};
    variants_.push_back({std::move(overrides), configuration, std::move(plan), std::move(timings), std::move(assessor),
                         std::move(use), runs});
  }

  [[nodiscard]] PlayedRun play(const Variant& variant, std::size_t run) const {
    throw_if_stopped(reporter_.stop);
    Draws draws(variant.plan, variant.timings, request_.seed, run);
    return machine_ ? machine_->play(variant.plan, variant.timings, variant.machine_use, draws, run)
                    : play_with_waits(variant.plan, variant.timings, draws, reporter_.stop);
  }

  void warn_of(const Variant& variant, const std::vector<RunResult>& results) const {
    const auto has_stopped = [](const RunResult& result) { return !result.obstacle.empty(); };
    const std::string of_all = count_of(results.size(), "run");
    if (const auto first = std::ranges::find_if(results, has_stopped); first != results.end()) {
      reporter_.warnings.add(fmt("{}{} of {} did not complete, and the figures leave {} out; in the first, {}",
                                 variant_prefix(variant.overrides), std::ranges::count_if(results, has_stopped), of_all,
                                 results.size() == 1 ? "it" : "those", first->obstacle));
    }
    if (const auto late = std::ranges::count_if(results, &RunResult::outlasts_load); late > 0) {
      reporter_.warnings.add(
          fmt("{}in {} of {} the workflow outlasts the other users' load, so its last waits are unknown, and with them "
              "ASYPD, RSYPD and the duration; give a longer load or an earlier --start",
              variant_prefix(variant.overrides), late, of_all));
    }
  }

  VariantForecast run_variant(const Variant& variant) {
    std::vector<RunResult> results(variant.runs);
    pool_.for_each(results.size(), [&](std::size_t run) {
      const PlayedRun played = play(variant, run);
      results[run] = {.obstacle = played.obstacle,
                      .outlasts_load = played.outlasts_load,
                      .outlasts_carbon_trace = played.outlasts_carbon_trace};
      if (played.obstacle.empty()) results[run].figures = variant.assessor.figures_of_run(variant.plan, played);
      reporter_.progress(static_cast<double>(++runs_done_) / static_cast<double>(runs_));
    });
    warn_of(variant, results);
    std::vector<std::size_t> completed;
    for (std::size_t run = 0; run < results.size(); ++run) {
      if (results[run].obstacle.empty()) completed.push_back(run);
    }
    VariantForecast made{variant.overrides, variant.plan.workflow.jobs.size(), variant.runs, completed.size()};
    if (completed.empty()) return made;
    for (std::size_t figure = 0; figure < made.figures.size(); ++figure)
      made.figures[figure] = spread_of(results, figure);
    // Played once more, so that memory does not grow with the number of runs.
    static_assert(forecast_figures.back().key == "wall_days");
    std::ranges::stable_sort(completed, {}, [&](std::size_t run) { return *results[run].figures.back(); });
    made.median_history =
        history_of_run(variant.plan, play(variant, completed[nearest_rank(50, completed.size())]), reporter_.stop);
    made.median_history->configuration = variant.configuration;
    return made;
  }

  const ForecastRequest& request_;
  ThreadPool& pool_;
  const Reporter& reporter_;
  TimingSources sources_;
  std::optional<Machine> machine_;
  std::vector<Variant> variants_;
  NamesInUse names_;
  std::size_t jobs_ = 0;
  std::size_t edges_ = 0;
  std::size_t runs_ = 0;
  double jobs_of_runs_ = 0;
  std::atomic<std::size_t> runs_done_ = 0;
};

}  // namespace

Forecast make_forecast(const ForecastRequest& request, ThreadPool& pool, const Reporter& reporter) {
  return Forecaster(request, pool, reporter).make();
}

}  // namespace rackcast
