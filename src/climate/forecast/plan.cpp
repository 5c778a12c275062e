#include "climate/forecast/plan.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "base/text.hpp"
#include "climate/forecast/wrapper_plans.hpp"
#include "climate/metrics/formulas.hpp"

namespace rackcast {
namespace {

constexpr std::size_t most_job_limits = 1000;

// The section's platform, or the SERIAL_PLATFORM of that for a job of one processor. In upper case.
std::string platform_that_runs(const Configuration& configuration, std::string_view section,
                               const ResourceRequest& given) {
  const Setting serial = configuration.platform_of(section)["SERIAL_PLATFORM"];
  const auto is_at_most_one = [&](std::string_view key, const std::vector<std::int64_t>& option) {
    const std::vector<std::int64_t> counts = configuration.requested_counts(section, key, option);
    return counts.empty() || (counts.size() == 1 && counts[0] <= 1);
  };
  if (!serial.text() || !is_at_most_one("PROCESSORS", given.processors) || !is_at_most_one("NODES", given.nodes)) {
    return configuration.platform_name(section);
  }
  std::string name = to_upper(*serial.text());
  if (name != "LOCAL" && !configuration["PLATFORMS"][name].exists()) {
    serial.refuse("PLATFORMS does not describe that platform");
  }
  return name;
}

bool platform_queues(const Configuration& configuration, std::string_view platform) {
  return platform != "LOCAL" &&
         !equal_ignoring_case(configuration["PLATFORMS"][platform]["TYPE"].text().value_or(""), "ps");
}

class SubmissionPlanner {
 public:
  SubmissionPlanner(const Configuration& configuration, const MetricsOptions& options, const Reporter& reporter)
      : configuration_(configuration), options_(options), warnings_(reporter.warnings), stop_(reporter.stop) {}

  SubmissionPlan make() && {
    plan_.workflow = expand_workflow(configuration_, warnings_, stop_);
    Problems problems;
    problems.attempt([&] {
      const Setting pause = configuration_["CONFIG"]["SAFETYSLEEPTIME"];
      plan_.round = std::max(one_ms, pause.integer(0).value_or(10) * one_second);
      const Setting presubmission = configuration_["CONFIG"]["PRESUBMISSION"];
      if (presubmission.flag().value_or(false)) refuse_as_unmodelled(presubmission);
    });
    for (const WorkflowSection& section : plan_.workflow.sections) {
      throw_if_stopped(stop_);
      SectionPlan& planned = plan_.sections.emplace_back();
      if (section.has_jobs()) problems.attempt([&] { planned = plan_section(section.name); });
    }
    problems.throw_if_any();
    plan_.platform_count = platform_named_.size();
    return std::move(plan_);
  }

 private:
  std::uint32_t limits_of(const std::string& section, const std::string& platform) {
    const auto limit_of = [&](std::string_view key, std::string_view alias) {
      const auto either = [&](const Setting& map) { return map[key].or_else(map[alias]); };
      return read_job_limit(either(configuration_.section(section))
                                .or_else(either(configuration_["PLATFORMS"][platform]))
                                .or_else(either(configuration_["CONFIG"])));
    };
    const JobLimits limits{platform_named_.emplace(platform, platform_named_.size()).first->second,
                           limit_of("TOTALJOBS", "TOTAL_JOBS"), limit_of("MAXWAITINGJOBS", "MAX_WAITING_JOBS")};
    const auto position = static_cast<std::uint32_t>(std::ranges::find(plan_.limits, limits) - plan_.limits.begin());
    if (position == most_job_limits) {
      throw InputError(configuration_["JOBS"].place(),
                       fmt("JOBS has more than {} platforms and job limits", with_thousands(most_job_limits)));
    }
    if (position == plan_.limits.size()) plan_.limits.push_back(limits);
    return position;
  }

  // A batch queue lets no job run for longer than its MAX_WALLCLOCK.
  [[nodiscard]] Millis wallclock_of(const std::string& section, const Setting& platform, bool queues) const {
    const Setting longest = platform["MAX_WALLCLOCK"];
    const Setting wallclock = configuration_.resource(section, "WALLCLOCK")
                                  .or_else(longest)
                                  .or_else(configuration_["CONFIG"]["JOB_WALLCLOCK"]);
    const Millis asked = read_wallclock(wallclock).value_or(one_day);
    const Millis allowed = queues ? read_wallclock(longest).value_or(never) : never;
    if (asked > allowed) {
      warnings_.add(wallclock.place(), fmt("{} is {}, but {} is {}, which is therefore the limit of these jobs",
                                           wallclock.path(), wallclock.written(), longest.path(), longest.written()));
    }
    return std::min(asked, allowed);
  }

  [[nodiscard]] bool lacks_node_size(const std::string& section, const ResourceRequest& given,
                                     std::int64_t occupied_cores) const {
    const std::vector<std::int64_t> sizes =
        configuration_.requested_counts(section, "PROCESSORS_PER_NODE", given.processors_per_node);
    if (!sizes.empty() && !std::ranges::contains(sizes, 0)) return false;
    return occupied_cores > 1 || configuration_.resource(section, "EXCLUSIVE").flag().value_or(false);
  }

  SectionPlan plan_section(const std::string& name) {
    const ResourceRequest given = given_resources(options_, name);
    const std::string platform_name = platform_that_runs(configuration_, name, given);
    const Setting platform = configuration_["PLATFORMS"][platform_name];
    if (const Setting delay = platform["DELAY_RETRY_TIME"]; read_retry_delay(delay).first > Millis{0}) {
      delay.refuse("it belongs under CONFIG or a section of JOBS");
    }
    if (const Setting retrials = platform["RETRIALS"]; retrials.is_set()) {
      warnings_.add(retrials.place(), fmt("{} has no effect in Autosubmit, which reads it under CONFIG, a section of "
                                          "JOBS or a wrapper",
                                          retrials.path()));
    }
    const auto own_or_general = [&](std::string_view key) {
      return configuration_.section(name)[key].or_else(configuration_["CONFIG"][key]);
    };
    const bool queues = platform_queues(configuration_, platform_name);
    const std::optional<std::int64_t> occupied = occupied_cores_of(configuration_, name, given);
    return {.queues = queues,
            .limits = limits_of(name, platform_name),
            .wallclock = wallclock_of(name, platform, queues),
            .retrials = read_retrials(own_or_general("RETRIALS")).value_or(0),
            .retry_delay = read_retry_delay(own_or_general("DELAY_RETRY_TIME")),
            .size = estimate_parallelization(configuration_, name, given),
            .occupied_cores = occupied,
            .lacks_node_size = occupied && lacks_node_size(name, given, *occupied),
            .platform = platform_name};
  }

  const Configuration& configuration_;
  const MetricsOptions& options_;
  Warnings& warnings_;
  const std::stop_token& stop_;
  SubmissionPlan plan_;
  std::map<std::string, std::uint32_t> platform_named_;
};

}  // namespace

bool SubmissionPlan::has_work(const WorkflowSection& section) const {
  return !std::ranges::all_of(std::views::iota(section.first_job, section.end_job),
                              [&](JobIndex job) { return is_done(job); });
}

double SubmissionPlan::years_of(JobIndex job) const {
  return simulated_years(workflow.chunk_length, workflow.jobs[job].share_of_chunk);
}

SubmissionPlan plan_submission(const Configuration& configuration, const MetricsOptions& options,
                               const Reporter& reporter) {
  SubmissionPlan plan = SubmissionPlanner(configuration, options, reporter).make();
  plan_wrappers(plan, configuration, options, reporter);
  return plan;
}

bool section_queues(const Configuration& configuration, std::string_view section) {
  return platform_queues(configuration, platform_that_runs(configuration, section, {}));
}

ResourceRequest given_resources(const MetricsOptions& options, std::string_view section) {
  if (equal_ignoring_case(section, options.sim_section)) return options.resources;
  ResourceRequest given{.processors_per_node = options.resources.processors_per_node};
  if (given.processors_per_node.size() > 1) given.processors_per_node.clear();
  return given;
}

}  // namespace rackcast
