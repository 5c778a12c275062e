#include "climate/forecast/timing_sources.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.hpp"
#include "climate/forecast/ranges.hpp"
#include "climate/workflow/words.hpp"

namespace rackcast {
namespace {

std::shared_ptr<const std::vector<RunSample>> single_sample(const RunSample& sample) {
  return std::make_shared<const std::vector<RunSample>>(1, sample);
}

// A SIM job draws power in proportion to its cores. Nothing is known of how that of other jobs follows their size.
double mean_power_w(const RecordedTimes& recorded, std::optional<std::int64_t> cores) {
  if (recorded.run_with_energy_s == 0) return 0;
  if (recorded.core_s_with_energy == 0 || !cores) return recorded.energy_j / recorded.run_with_energy_s;
  return recorded.energy_j / (recorded.core_s_with_energy / static_cast<double>(*cores));
}

// Users expect a forecast to draw from the history in CONF's own folder, which it does only when asked to.
std::string hint_of_own_history(const ForecastRequest& request, const std::stop_token& stop) {
  const std::optional<std::filesystem::path> folder = experiment_folder_of(request);
  if (!folder || !request.histories.empty() || request.is_for_remaining) return "";
  bool has_completed_job = false;
  Problems().attempt([&] {
    Warnings unheard;
    const History history = read_history(*folder, request.history_options, unheard, stop);
    has_completed_job = std::ranges::any_of(history.attempts, &JobAttempt::is_completed);
  });
  return has_completed_job ? fmt("add --history {} to draw from this experiment's own jobs, or ", folder->string())
                           : "";
}

void refuse_unknown_times(const std::vector<std::string>& without_run_time,
                          const std::vector<std::string>& without_wait, std::string_view hint, Problems& problems) {
  constexpr std::size_t most_named = 200;
  if (!without_run_time.empty()) {
    problems.add(
        fmt("no run time is known for {}; {}give --time {}=10m, --time '*=10m' for all that lack one, or a "
            "--history in which they completed",
            first_names(without_run_time, most_named), hint, without_run_time.front()));
  }
  if (!without_wait.empty()) {
    problems.add(fmt("no queue wait is known for {}; {}give --wait, --machine, or a --history of jobs that queued",
                     first_names(without_wait, most_named), hint));
  }
  problems.throw_if_any();
}

}  // namespace

TimingSources::TimingSources(const ForecastRequest& request, std::vector<History> histories, const Unvaried& unvaried,
                             const Reporter& reporter)
    : request_(request),
      unvaried_(unvaried),
      reporter_(reporter),
      sim_(to_upper(request.metrics.sim_section)),
      pilots_(pilots_of(std::move(histories), request, unvaried, reporter)),
      readings_(readings_of(pilots_, request, unvaried)),
      curve_(scaling_curve_of(pilots_, request, unvaried, reporter)),
      recorded_(pool_recorded_times(pilots_, curve_, request)) {
  const std::optional<Millis> given = given_time_of(sim_);
  if (given && !pilots_.empty() && !request.run_times.contains(sim_)) {
    reporter_.warnings.add(
        Place{pilots_.front().source},
        fmt("no {} job of the history counts, so the model's run time is that of --time '*'; see --sim", sim_));
  }
  if (given && request.startup > Millis{0} && request.startup >= *given) {
    throw InputError(fmt("--time gives {} {} s, and --startup is {} s; it must be below every run time of the model",
                         sim_, in_seconds(*given), in_seconds(request.startup)));
  }
  if (given && request.scaling) {
    reporter_.warnings.add(fmt("--scaling has no effect, since --time gives {} its run time at every size", sim_));
  }
}

const RecordedTimes* TimingSources::recorded_for(const std::string& section) const {
  const auto found = recorded_.find(section);
  return found == recorded_.end() ? nullptr : &found->second;
}

std::optional<Millis> TimingSources::given_time_of(const std::string& section) const {
  auto given = request_.run_times.find(section);
  const bool has_other_source = recorded_.contains(section) || (section == sim_ && request_.scaling);
  if (given == request_.run_times.end() && !has_other_source) given = request_.run_times.find(every_section);
  return given == request_.run_times.end() ? std::nullopt : std::optional(given->second);
}

// What a history's own configuration does not say is taken from that of the forecast.
std::shared_ptr<const std::vector<Millis>> TimingSources::all_waits(const Configuration& configuration) const {
  auto waits = std::make_shared<std::vector<Millis>>();
  if (request_.wait) waits->push_back(*request_.wait);
  for (const auto& [section, recorded] : recorded_) {
    auto end = recorded.waits->begin() + static_cast<std::ptrdiff_t>(recorded.certain_waits);
    if (end != recorded.waits->end() &&
        (!configuration.section(section).exists() || section_queues(configuration, section))) {
      end = recorded.waits->end();
    }
    waits->insert(waits->end(), recorded.waits->begin(), end);
  }
  return waits;
}

double TimingSources::year_s_at(double cores) const {
  if (cores < curve_->fewest_cores() || cores > curve_->most_cores()) {
    const auto shown = [](double count) { return with_thousands(std::llround(count)); };
    reporter_.warnings.add(fmt("the model's speed is measured from {} to {} cores, and is extrapolated to {}",
                               shown(curve_->fewest_cores()), shown(curve_->most_cores()), shown(cores)));
  }
  return curve_->year_s_at(cores);
}

SectionTimings TimingSources::run_times_of(const SubmissionPlan& plan, std::size_t index) const {
  const WorkflowSection& section = plan.workflow.sections[index];
  const Parallelization& size = plan.sections[index].size;
  const RecordedTimes* recorded = recorded_for(section.name);
  const bool is_sim = section.name == sim_;
  SectionTimings made{.startup_ms = is_sim ? in_ms(request_.startup) : 0};
  if (const auto years = years_of_first_job(plan.workflow, section)) {
    made.scale = *years / unvaried_.years_of_section.at(section.name);
  }
  if (recorded != nullptr) made.power_w = mean_power_w(*recorded, size.cores);
  if (const std::optional<Millis> given = given_time_of(section.name)) {
    made.runs = single_sample({in_ms(*given)});
    made.is_for_full_splits = true;
    return made;
  }
  if (recorded != nullptr) made.runs = recorded->runs;
  if (!is_sim || !curve_) return made;
  if (!size.cores) throw InputError(fmt("the model's run time follows its size, which is unknown: {}", size.error));
  const auto cores = static_cast<double>(*size.cores);
  if (recorded == nullptr) {
    const double years = plan.years_of(section.first_job);
    made.year_s = year_s_at(cores);
    if (years > 0) made.runs = single_sample({made.startup_ms + years * made.year_s * 1000, years, made.year_s});
    return made;
  }
  // A job that ran at the planned size keeps its time whatever the curve says, so that needs no warning.
  const auto [smallest, largest] = std::ranges::minmax(*made.runs, {}, &RunSample::cores);
  made.year_s = smallest.year_s;
  if (smallest.cores == cores && largest.cores == cores) return made;
  for (const double measured : {smallest.cores, largest.cores, cores}) made.year_s = year_s_at(measured);
  return made;
}

void TimingSources::judge_sim_times(Timings& timings, const SubmissionPlan& plan, std::size_t index) const {
  const SectionTimings& sim = timings.sections[index];
  if (!sim.runs || given_time_of(sim_)) return;
  const auto cores = static_cast<double>(plan.sections[index].size.cores.value_or(0));
  std::vector<Millis> drawn;
  if (recorded_.contains(sim_)) drawn = possible_run_times(plan, sim, plan.workflow.sections[index]);
  const bool is_pilots_size = !drawn.empty() && std::ranges::contains(*sim.runs, cores, &RunSample::cores);
  timings.follows_size = curve_.has_value();
  timings.pilot_jobs = drawn.size();
  timings.error = relative_error_of(drawn, curve_, cores, is_pilots_size);
}

// Without a curve, nothing tells how a job's run time follows its size.
void TimingSources::refuse_other_size(const Configuration& configuration, const std::string& section,
                                      const Pilot& pilot) const {
  const bool has_own = pilot.configuration && pilot.configuration->section(section).exists();
  const Configuration& recorded = has_own ? *pilot.configuration : unvaried_.configuration;
  if (!recorded.section(section).exists()) return;
  const ResourceRequest planned = given_resources(request_.metrics, section);
  const ResourceRequest as_run = given_resources(options_as_run(recorded, request_.metrics), section);
  for (const auto& [key, option] :
       {std::pair("PROCESSORS", &ResourceRequest::processors), std::pair("NODES", &ResourceRequest::nodes)}) {
    const auto counts_in = [&](const Configuration& files, const ResourceRequest& given) {
      std::vector<std::int64_t> counts = files.requested_counts(section, key, given.*option);
      if (std::ranges::none_of(counts, [](std::int64_t count) { return count > 1; })) counts.clear();
      return counts;
    };
    std::vector<std::int64_t> then;
    // A placeholder without a value does not tell what the jobs had.
    if (!Problems().attempt([&] { then = counts_in(recorded, as_run); })) continue;
    if (then == counts_in(configuration, planned)) continue;
    const std::string written = recorded.counted_resource(section, key).written();
    const std::string cause = fmt(
        "the history's {0} jobs had {1}, and {2}; give --time {0}=T{3} or a history at this size", section,
        written.empty() ? "it unset" : written,
        section == sim_ ? "one size does not tell how the model scales" : "run times do not follow PROCESSORS or NODES",
        section == sim_ ? ", a --scaling table" : "");
    if ((planned.*option).empty()) configuration.resource(section, key).refuse(cause);
    throw InputError(fmt("--{} replaces {}; {}", to_lower(key), recorded.resource(section, key).path(), cause));
  }
}

Timings TimingSources::timings_for(const SubmissionPlan& plan, const Configuration& configuration) const {
  Timings timings{std::vector<SectionTimings>(plan.sections.size())};
  Problems problems;
  std::vector<std::string> without_run_time;
  std::vector<std::string> without_wait;
  const std::shared_ptr<const std::vector<Millis>> common_waits = all_waits(configuration);
  for (std::size_t index = 0; index < plan.sections.size(); ++index) {
    const WorkflowSection& section = plan.workflow.sections[index];
    if (!section.has_jobs()) continue;
    SectionTimings& made = timings.sections[index] = run_times_of(plan, index);
    if (section.name == sim_) judge_sim_times(timings, plan, index);
    if (!plan.has_work(section)) {
      made.runs.reset();
      continue;
    }
    if (!made.runs) without_run_time.push_back(section.name);
    const RecordedTimes* recorded = recorded_for(section.name);
    if (recorded != nullptr && made.runs == recorded->runs) {
      timings.draws_from_history = true;
      for (const Pilot* pilot : recorded->pilots) {
        if (section.name != sim_ || !curve_)
          problems.attempt([&] { refuse_other_size(configuration, section.name, *pilot); });
      }
    }
    if (!plan.sections[index].queues || request_.machine) continue;
    made.waits = recorded != nullptr && !recorded->waits->empty() ? recorded->waits : common_waits;
    if (made.waits->empty()) without_wait.push_back(section.name);
    if (!request_.wait) timings.draws_from_history = true;
  }
  const bool is_complete = without_run_time.empty() && without_wait.empty();
  refuse_unknown_times(without_run_time, without_wait, is_complete ? "" : hint_of_own_history(request_, reporter_.stop),
                       problems);
  return timings;
}

}  // namespace rackcast
