#include "climate/forecast/forecast.hpp"

#include <algorithm>
#include <atomic>
#include <ranges>

#include "base/percentile.hpp"
#include "base/text.hpp"
#include "climate/forecast/advice.hpp"
#include "climate/forecast/choice.hpp"
#include "climate/forecast/ranges.hpp"
#include "climate/forecast/variants.hpp"

namespace rackcast {
namespace {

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

// Leaving out only the runs that went beyond a machine's data would favour the fast ones.
bool rests_on_missing_data(const std::vector<RunResult>& results, std::string_view figure) {
  if (figure == "Total_footprint") return std::ranges::any_of(results, &RunResult::outlasts_carbon_trace);
  const bool includes_waits = figure == "ASYPD" || figure == "RSYPD" || figure.ends_with("_days");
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

// The figures that need no run.
VariantForecast outline_of(const Variant& variant, const ForecastRequest& request) {
  VariantForecast made{.overrides = variant.overrides,
                       .jobs = variant.plan.workflow.jobs.size(),
                       .runs = variant.runs,
                       .chunks = std::max<std::int64_t>(
                           0, *read_last_chunk(variant.configuration) - read_first_chunk(variant.configuration) + 1),
                       .pilot_jobs = variant.timings.pilot_jobs,
                       .error = variant.timings.error,
                       .progress = variant.progress};
  const std::optional<std::uint32_t> sim = variant.plan.workflow.section_called(request.metrics.sim_section);
  if (sim && variant.plan.sections[*sim].wallclock > Millis{0}) {
    made.cores = variant.plan.sections[*sim].size.cores;
    made.wallclock_s = variant.plan.sections[*sim].wallclock / one_second;
    made.is_sim_done = !variant.plan.has_work(variant.plan.workflow.sections[*sim]);
    const bool has_history = !request.histories.empty() || request.is_for_remaining;
    made.lacks_recorded_energy = has_history && !request.machine && variant.timings.sections[*sim].power_w == 0;
  }
  for (std::size_t index = 0; index < variant.plan.sections.size(); ++index) {
    const SectionPlan& planned = variant.plan.sections[index];
    const WorkflowSection& section = variant.plan.workflow.sections[index];
    if (planned.queues && planned.lacks_node_size && variant.plan.has_work(section)) {
      made.unrounded_sections.push_back(section.name);
    }
  }
  return made;
}

void add_finish_times(Progress& progress, const Spread& calendar_days) {
  const auto after = [&](double days) { return progress.as_of_s + days * in_seconds(one_day); };
  progress.finish = {after(*calendar_days.low), after(calendar_days.median), after(*calendar_days.high)};
}

class Forecaster {
 public:
  Forecaster(const ForecastRequest& request, ThreadPool& pool, const Reporter& reporter)
      : request_(request), pool_(pool), reporter_(reporter) {
    if (request.machine) machine_.emplace(request, pool, reporter);
  }

  Forecast make() {
    const auto [variants, histories] = prepare_variants(request_, machine_, reporter_);
    for (const Variant& variant : variants) runs_ += variant.runs;
    Forecast forecast{.histories = histories, .calendar_factor = request_.calendar_factor};
    for (const Variant& variant : variants) {
      forecast.variants.push_back(run_variant(variant));
      const std::string& error = variant.assessor.error();
      if (!error.empty() && !std::ranges::contains(forecast.errors, error)) forecast.errors.push_back(error);
    }
    if (std::ranges::none_of(forecast.variants, &VariantForecast::completed)) {
      forecast.errors.emplace_back("no run completed");
    }
    choose_variant(forecast, request_);
    return forecast;
  }

 private:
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
      // A run stops at its first obstacle, so it does not show the limits that later jobs would meet.
      const std::string advice = advice_on_wallclocks(variant.plan, variant.timings, variant.configuration);
      if (!advice.empty()) reporter_.warnings.add(variant_prefix(variant.overrides) + advice);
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
    VariantForecast made = outline_of(variant, request_);
    made.completed = completed.size();
    if (completed.empty()) return made;
    for (std::size_t figure = 0; figure < made.figures.size(); ++figure)
      made.figures[figure] = spread_of(results, figure);
    add_ranges(made);
    if (made.progress) add_finish_times(*made.progress, *made.figures[forecast_figure_called("calendar_days")]);
    // Played once more, so that memory does not grow with the number of runs.
    std::ranges::stable_sort(
        completed, {}, [&](std::size_t run) { return *results[run].figures[forecast_figure_called("wall_days")]; });
    made.median_history =
        history_of_run(variant.plan, play(variant, completed[nearest_rank(50, completed.size())]), reporter_.stop);
    made.median_history->configuration = variant.configuration;
    return made;
  }

  const ForecastRequest& request_;
  ThreadPool& pool_;
  const Reporter& reporter_;
  std::optional<Machine> machine_;
  std::size_t runs_ = 0;
  std::atomic<std::size_t> runs_done_ = 0;
};

}  // namespace

Forecast make_forecast(const ForecastRequest& request, ThreadPool& pool, const Reporter& reporter) {
  return Forecaster(request, pool, reporter).make();
}

std::string needs_of_figure(const Forecast& forecast, std::size_t figure) {
  const ForecastFigure& named = forecast_figures[figure];
  auto lacking = forecast.variants | std::views::filter([&](const VariantForecast& variant) {
                   return variant.completed > 0 && !variant.figures[figure];
                 });
  const bool is_of_sim = figure <= forecast_figure_called("Total_footprint");
  if (!is_of_sim || lacking.empty()) return std::string(named.needs);
  if (std::ranges::all_of(lacking, &VariantForecast::is_sim_done)) return "SIM jobs, but no SIM job is left";
  const bool is_of_energy = named.key == "JPSY" || named.key == "Total_energy" || named.key == "Total_footprint";
  if (is_of_energy && std::ranges::all_of(lacking, &VariantForecast::lacks_recorded_energy)) {
    return fmt("the energy of SIM jobs, which {} does not record",
               lacking.front().progress ? "the experiment's history" : "the history");
  }
  return std::string(named.needs);
}

}  // namespace rackcast
