#include "climate/forecast/run_figures.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace rackcast {
namespace {

// The core-hours of attempts, which are unknown if the cores of any are.
class CoreHours {
 public:
  void add(std::optional<std::int64_t> cores, double seconds) {
    is_known_ = is_known_ && cores;
    core_s_ += static_cast<double>(cores.value_or(0)) * seconds;
  }
  [[nodiscard]] Figure total() const { return is_known_ ? Figure(core_s_ / 3600) : std::nullopt; }

 private:
  double core_s_ = 0;
  bool is_known_ = true;
};

}  // namespace

RunAssessor::RunAssessor(const SubmissionPlan& plan, const Configuration& configuration, const ForecastRequest& request,
                         Warnings& warnings)
    : sim_(plan.workflow.section_called(request.metrics.sim_section)),
      post_(plan.workflow.section_called(request.metrics.post_section)),
      end_(plan.workflow.section_called("TRANSFER")),
      calendar_factor_(request.calendar_factor) {
  const MetricsOptions& options = request.metrics;
  if (!end_) end_ = plan.workflow.section_called("CLEAN");
  if (!sim_) {
    warnings.add(fmt("there is no section {}, so most figures are unknown; name the model's section with --sim",
                     in_quotes(options.sim_section)));
    return;
  }
  const PlatformInfo platform = sim_platform(configuration, options);
  given_ = {.carbon_g_per_mwh = platform.carbon_g_per_mwh, .pue = platform.pue};
  const Parallelization& size = plan.sections[*sim_].size;
  if (size.cores) given_.cores = static_cast<double>(*size.cores);
  error_ = size.error;
}

RunFigures RunAssessor::figures_of_run(const SubmissionPlan& plan, const PlayedRun& run) const {
  SimSums sums;
  Millis post_time{0};
  double post_jobs = 0;
  Millis first_start = never;
  std::optional<Millis> last_finish;
  CoreHours billed;
  CoreHours occupied;
  double carbon_g = 0;
  for (std::size_t index = 0; index < run.attempts.size(); ++index) {
    const PlayedAttempt& attempt = run.attempts[index];
    const std::uint32_t section = plan.workflow.jobs[attempt.job].section;
    const Millis run_time = attempt.finish - attempt.start;
    if (const SectionPlan& planned = plan.sections[section]; planned.queues) {
      // What a running job used before time 0 is already spent.
      const double to_pay_s = in_seconds(attempt.finish - std::max(attempt.start, Millis{0}));
      billed.add(planned.size.cores, to_pay_s);
      occupied.add(planned.occupied_cores, to_pay_s);
    }
    if (attempt.end != AttemptEnd::completed) continue;
    if (section == sim_ && run_time > Millis{0}) {
      sums.add(plan.years_of(attempt.job), in_seconds(attempt.queue), in_seconds(run_time), attempt.energy_j, 0);
      first_start = std::min(first_start, attempt.start);
      if (!run.carbon_g.empty()) carbon_g += run.carbon_g[index];
    }
    if (section == post_) {
      post_time = later_by(post_time, attempt.queue + run_time);
      ++post_jobs;
    }
    if (section == end_) last_finish = attempt.finish;
  }
  Circumstances circumstances = given_;
  if (post_jobs > 0) circumstances.post_s = in_seconds(post_time) / post_jobs;
  if (last_finish) circumstances.span_s = in_seconds(*last_finish - first_start);
  Figures figures = figures_of(sums, circumstances);
  if (!run.carbon_g.empty() && figures.energy_j && plan.sections[*sim_].queues) figures.footprint_g = carbon_g;
  const double wall_days = run.attempts.empty() ? 0 : in_ms(run.attempts.back().finish) / in_ms(one_day);
  return {figures.sypd,   figures.asypd,      figures.rsypd,    figures.chsy,
          figures.jpsy,   figures.core_hours, figures.energy_j, figures.footprint_g,
          billed.total(), occupied.total(),   wall_days,        wall_days * calendar_factor_};
}

History history_of_run(const SubmissionPlan& plan, const PlayedRun& run, const std::stop_token& stop) {
  const Workflow& workflow = plan.workflow;
  std::vector<std::int64_t> dates(1);  // A job without a date has 0.
  for (const std::string& date : workflow.dates) dates.push_back(date_digits(*parse_start_date(date)));
  History history{.source = "the forecast"};
  history.attempts.reserve(run.attempts.size());
  for (const PlayedAttempt& attempt : run.attempts) {
    throw_if_stopped(stop);
    if (attempt.end == AttemptEnd::repeated) continue;
    const WorkflowJob& job = workflow.jobs[attempt.job];
    history.attempts.push_back(
        {.name = history.names.add(workflow.job_name(attempt.job)),
         .section = history.sections.add(workflow.sections[job.section].name),
         .member =
             job.member == 0 ? 0 : history.members.add(workflow.members[static_cast<std::size_t>(job.member - 1)]),
         .wrapper = attempt.is_wrapped ? attempt.batch_number + 1 : 0,
         .date = dates[static_cast<std::size_t>(job.date)],
         .chunk = job.chunk,
         .split = job.split,
         .splits = job.splits,
         .share_of_chunk = job.share_of_chunk,
         .submit_s = in_seconds(attempt.submit),
         .start_s = in_seconds(attempt.start),
         .finish_s = in_seconds(attempt.finish),
         .cpus = plan.of(attempt.job).size.cores.value_or(0),
         .energy_j = attempt.energy_j,
         .is_completed = attempt.end == AttemptEnd::completed,
         .is_last = attempt.end == AttemptEnd::completed});
  }
  return history;
}

}  // namespace rackcast
