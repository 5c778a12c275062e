#include "climate/forecast/variants.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "base/text.hpp"
#include "climate/forecast/advice.hpp"
#include "climate/forecast/overruled_sizes.hpp"
#include "climate/forecast/running_experiment.hpp"
#include "climate/forecast/timing_sources.hpp"
#include "climate/workflow/known_keys.hpp"
#include "climate/workflow/overrides.hpp"

namespace rackcast {
namespace {

constexpr std::size_t most_jobs_of_all_variants = 5'000'000;
constexpr std::size_t most_edges_of_all_variants = 2 * most_workflow_edges;
constexpr double most_jobs_of_all_runs = 1e10;

// The least NUMCHUNKS that gives a member so many years.
Override chunks_for_years(const Configuration& configuration, double years) {
  const Setting experiment = configuration["EXPERIMENT"];
  if (is_from_override(experiment["NUMCHUNKS"])) {
    throw InputError("--years and --set both give EXPERIMENT.NUMCHUNKS; give one");
  }
  const std::optional<ChunkLength> length = read_chunk_length(configuration);
  if (!length) experiment["CHUNKSIZEUNIT"].refuse("--years needs chunks that have a length");
  // A quotient such as 0.25 / (1 / 12) must not be rounded up to the next chunk.
  const double chunks = std::max(1.0, std::ceil(years / simulated_years(*length, 1) * (1 - 1e-12)));
  if (chunks > most_workflow_jobs) {
    throw InputError(fmt("--years is {}, which takes more than {}", years, count_of(most_workflow_jobs, "chunk")));
  }
  return {"EXPERIMENT.NUMCHUNKS", std::to_string(read_first_chunk(configuration) - 1 + std::llround(chunks))};
}

struct PlannedVariant {
  Configuration configuration;
  SubmissionPlan plan;
  std::optional<Progress> progress;
  Timings timings;
};

// A WALLCLOCK with a fifth to spare above the longest run time that a SIM job can draw.
std::optional<Override> fitted_wallclock(const PlannedVariant& planned, std::string_view sim_section) {
  using std::chrono::minutes;
  const SubmissionPlan& plan = planned.plan;
  const std::optional<std::uint32_t> sim = plan.workflow.section_called(sim_section);
  if (!sim || !planned.timings.sections[*sim].runs) return std::nullopt;
  const std::string& name = plan.workflow.sections[*sim].name;
  if (is_from_override(planned.configuration.section(name)["WALLCLOCK"])) {
    throw InputError(fmt("--fit-wallclock and --set both give JOBS.{}.WALLCLOCK; give one", name));
  }
  const Millis longest =
      std::ranges::max(possible_run_times(plan, planned.timings.sections[*sim], plan.workflow.sections[*sim]));
  const Setting allowed = planned.configuration["PLATFORMS"][plan.sections[*sim].platform]["MAX_WALLCLOCK"];
  const Millis limit = read_wallclock(allowed).value_or(10 * one_year);
  const Millis wanted = std::min(std::min(longest, limit) * 6, limit * 5);
  const std::int64_t count = std::max<std::int64_t>(1, round_up(wanted, minutes(5)) / minutes(5));
  return Override{"JOBS", fmt(R"({{"{}": {{WALLCLOCK: "{}"}}}})", name, wallclock_text(minutes(count)))};
}

class VariantPreparer {
 public:
  VariantPreparer(const ForecastRequest& request, const std::optional<Machine>& machine, const Reporter& reporter)
      : request_(request), machine_(machine), reporter_(reporter) {
    if (request.is_for_remaining) histories_.push_back(running_.emplace(request, reporter).so_far());
    for (std::size_t index = histories_.size(); index < request.histories.size(); ++index) {
      histories_.push_back(
          read_history(request.histories[index], request.history_options, reporter.warnings, reporter.stop));
    }
  }

  PreparedVariants prepare_all() {
    const bool are_processors_overruled = check_overruled_sizes(request_, reporter_);
    std::vector<Variant> variants;
    for (const std::vector<Override>& overrides : combinations_of(request_.varied))
      variants.push_back(prepare(overrides));
    const bool follows_size =
        std::ranges::all_of(variants, [](const Variant& variant) { return variant.timings.follows_size; });
    warn_of_idle_options(request_, names_, follows_size, are_processors_overruled, reporter_.warnings);
    return {std::move(variants), sources_->readings()};
  }

 private:
  // The jobs so far are told by their numbers, which would mean other periods in chunks of another length.
  void refuse_other_chunks(std::span<const Override> overrides, const Workflow& workflow) const {
    const auto has_other_length = [&](const WorkflowSection& section) {
      const std::optional<double> years = years_of_first_job(workflow, section);
      return years && *years != unvaried_->years_of_section.at(section.name);
    };
    if (std::ranges::any_of(overrides, sets_chunk_length) || std::ranges::any_of(workflow.sections, has_other_length)) {
      throw InputError(
          "--set gives the length of the chunks or their splits, but --remaining goes on with the chunks that have "
          "run");
    }
  }

  PlannedVariant plan_with(const std::vector<Override>& overrides, Warnings& warnings) {
    const Configuration configuration = read_as_submitted(request_, overrides, warnings, reporter_.stop);
    refuse_unmodelled_keys(configuration);
    const Reporter reporter{.warnings = warnings, .stop = reporter_.stop};
    PlannedVariant planned{configuration, plan_submission(configuration, request_.metrics, reporter)};
    // This comes only now, so that files beyond a limit are refused at their first reading.
    if (!unvaried_) {
      unvaried_ = read_unvaried(request_, overrides, configuration, planned.plan.workflow, reporter_.stop);
      if (running_) running_->note_unvaried(*unvaried_);
    }
    unvaried_->note_chunk_lengths(planned.plan.workflow);
    if (running_) {
      refuse_other_chunks(overrides, planned.plan.workflow);
      planned.progress = running_->start_plan(planned.plan);
    }
    if (!sources_) sources_.emplace(request_, std::move(histories_), *unvaried_, reporter_);
    planned.timings = sources_->timings_for(planned.plan, configuration);
    return planned;
  }

  // --years and --fit-wallclock act as further overrides, so that placeholders and wrappers see their values.
  PlannedVariant plan_variant(std::vector<Override> overrides) {
    Warnings unheard;
    if (request_.years) {
      const Configuration configuration = read_as_submitted(request_, overrides, unheard, reporter_.stop);
      overrides.push_back(chunks_for_years(configuration, *request_.years));
    }
    if (request_.fits_wallclock) {
      const auto fitted = fitted_wallclock(plan_with(overrides, unheard), request_.metrics.sim_section);
      if (fitted) overrides.push_back(*fitted);
    }
    return plan_with(overrides, reporter_.warnings);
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
    jobs_of_runs_ += static_cast<double>(runs * (workflow.jobs.size() + (machine_ ? machine_->other_tasks() : 0)));
    if (jobs_ > most_jobs_of_all_variants || edges_ > most_edges_of_all_variants) {
      throw InputError(fmt("the variants have more than {} or {} together; compare fewer at a time",
                           count_of(most_jobs_of_all_variants, "job"), count_of(most_edges_of_all_variants, "edge")));
    }
    if (jobs_of_runs_ > most_jobs_of_all_runs) {
      throw InputError(fmt("the runs would play more than {} jobs together; give fewer --runs",
                           with_thousands(std::llround(most_jobs_of_all_runs))));
    }
  }

  Variant prepare(const std::vector<Override>& overrides) {
    throw_if_stopped(reporter_.stop);
    auto [configuration, plan, progress, timings] = plan_variant(overrides);
    const std::size_t runs = runs_for(timings);
    count_work(plan.workflow, runs);
    for (std::size_t index = 0; index < plan.sections.size(); ++index) {
      const WorkflowSection& section = plan.workflow.sections[index];
      names_.sections.insert(section.name);
      if (!section.has_jobs()) continue;
      refuse_undescribed_platform(configuration, section.name);
      names_.platforms.insert(configuration.platform_name(section.name));
      if (!plan.sections[index].platform.empty()) names_.platforms.insert(plan.sections[index].platform);
    }
    RunAssessor assessor(plan, configuration, request_, reporter_.warnings);
    MachineUse use = machine_ ? machine_->use_by(plan, configuration) : MachineUse{};
    // A machine knows the size of its nodes even where the configuration does not.
    for (std::size_t index = 0; index < use.requests.size(); ++index) {
      const NodeRequest& request = use.requests[index];
      SectionPlan& section = plan.sections[index];
      section.occupied_cores = std::max(section.occupied_cores.value_or(0), request.nodes * request.cores_per_node);
      section.lacks_node_size = false;
    }
    warn_of_unbilled_cores(plan, reporter_.warnings);
    warn_of_more_recorded_cpus(plan, timings, sources_->readings(), request_, reporter_.warnings);
    return {overrides, configuration,       std::move(plan), std::move(timings),
            progress,  std::move(assessor), std::move(use),  runs};
  }

  const ForecastRequest& request_;
  const std::optional<Machine>& machine_;
  const Reporter& reporter_;
  std::optional<RunningExperiment> running_;
  std::vector<History> histories_;  // Until `sources_` takes them.
  // These two need the first variant.
  std::optional<Unvaried> unvaried_;
  std::optional<TimingSources> sources_;
  NamesInUse names_;
  std::size_t jobs_ = 0;
  std::size_t edges_ = 0;
  double jobs_of_runs_ = 0;
};

}  // namespace

PreparedVariants prepare_variants(const ForecastRequest& request, const std::optional<Machine>& machine,
                                  const Reporter& reporter) {
  return VariantPreparer(request, machine, reporter).prepare_all();
}

}  // namespace rackcast
