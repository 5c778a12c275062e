#include "climate/forecast/plan.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <tuple>

#include "base/text.hpp"
#include "climate/metrics/formulas.hpp"
#include "climate/metrics/stoppable_order.hpp"
#include "climate/workflow/words.hpp"

namespace rackcast {
namespace {

constexpr std::int64_t most_retrials = 1000;
constexpr std::size_t most_job_limits = 1000;
constexpr std::size_t most_wrappers = 64;
constexpr std::string_view beyond_a_forecast = "a forecast does not support that";

std::optional<Millis> read_wallclock(const Setting& setting) {
  const std::optional<std::string> text = setting.text();
  if (!text) return std::nullopt;
  const std::vector<std::string_view> parts = split(*text, ':');
  constexpr std::int64_t most_hours_or_minutes = 100'000;
  const auto is_number = [](std::string_view part) {
    return digits_as_integer(part).value_or(INT64_MAX) <= most_hours_or_minutes;
  };
  if (parts.size() < 2 || parts.size() > 3 || !std::ranges::all_of(parts, is_number)) {
    setting.refuse("it must be hours and minutes, as in 02:30");
  }
  const Millis limit = *digits_as_integer(parts[0]) * one_hour + *digits_as_integer(parts[1]) * 60 * one_second;
  if (limit == Millis{0}) setting.refuse("it must be at least 00:01");
  return limit;
}

// Absent or negative is no limit.
std::int64_t read_job_limit(const Setting& setting) {
  const std::int64_t limit = setting.integer(INT32_MIN).value_or(-1);
  if (limit == 0) setting.refuse("then no job could be submitted; a negative number means no limit");
  return limit < 0 ? no_job_limit : limit;
}

class SubmissionPlanner {
 public:
  SubmissionPlanner(const Configuration& configuration, const MetricsOptions& options, const Sinks& sinks)
      : configuration_(configuration), options_(options), warnings_(sinks.warnings), stop_(sinks.stop) {}

  SubmissionPlan make() && {
    plan_.workflow = expand_workflow(configuration_, warnings_, stop_);
    Problems problems;
    problems.attempt([&] {
      const Setting pause = configuration_["CONFIG"]["SAFETYSLEEPTIME"];
      plan_.round = std::max(one_ms, pause.integer(0).value_or(10) * one_second);
    });
    for (const WorkflowSection& section : plan_.workflow.sections) {
      throw_if_stopped(stop_);
      section_named_.emplace(section.name, plan_.sections.size());
      SectionPlan& planned = plan_.sections.emplace_back();
      if (section.first_job < section.end_job) problems.attempt([&] { planned = plan_section(section.name); });
    }
    problems.throw_if_any();
    plan_.platform_count = platform_named_.size();
    for (const Setting& wrapper : configuration_["WRAPPERS"].entries()) {
      if (wrapper.is_map()) problems.attempt([&] { add_wrapper(wrapper); });
      if (wrapper.key() == "JOBS_IN_WRAPPER") wrapper.refuse("it belongs one level down, under a wrapper's name");
    }
    problems.throw_if_any();
    order_wrapped_jobs();
    return std::move(plan_);
  }

 private:
  [[nodiscard]] std::int64_t limit_of(std::string_view section, std::string_view key, std::string_view alias) const {
    const auto either = [&](const Setting& map) { return map[key].or_else(map[alias]); };
    return read_job_limit(either(configuration_.section(section))
                              .or_else(either(configuration_.platform_of(section)))
                              .or_else(either(configuration_["CONFIG"])));
  }

  std::uint32_t limits_of(const std::string& section) {
    const auto platform = platform_named_.emplace(configuration_.platform_name(section), platform_named_.size()).first;
    const JobLimits limits{platform->second, limit_of(section, "TOTALJOBS", "TOTAL_JOBS"),
                           limit_of(section, "MAXWAITINGJOBS", "MAX_WAITING_JOBS")};
    const auto position = static_cast<std::uint32_t>(std::ranges::find(plan_.limits, limits) - plan_.limits.begin());
    if (position == most_job_limits) {
      throw InputError(configuration_["JOBS"].place(),
                       fmt("JOBS has more than {} platforms and job limits", with_thousands(most_job_limits)));
    }
    if (position == plan_.limits.size()) plan_.limits.push_back(limits);
    return position;
  }

  void warn_of_long_wallclock(const Setting& wallclock, const Setting& longest) const {
    // Either is refused where it is needed.
    Problems unread;
    unread.attempt([&] {
      if (read_wallclock(wallclock).value_or(Millis{0}) <= read_wallclock(longest).value_or(never)) return;
      warnings_.add(wallclock.place(),
                    fmt("{} is {}, but {} is {}; the forecast runs jobs that the machine would reject",
                        wallclock.path(), wallclock.written(), longest.path(), longest.written()));
    });
  }

  SectionPlan plan_section(const std::string& name) {
    const Setting config = configuration_["CONFIG"];
    const Setting delay = configuration_.resource(name, "DELAY_RETRY_TIME").or_else(config["DELAY_RETRY_TIME"]);
    if (delay.is_set() && delay.written() != "0" && delay.written() != "-1") delay.refuse(beyond_a_forecast);
    const Setting longest = configuration_.platform_of(name)["MAX_WALLCLOCK"];
    const Setting wallclock =
        configuration_.resource(name, "WALLCLOCK").or_else(longest).or_else(config["JOB_WALLCLOCK"]);
    if (section_queues(configuration_, name)) warn_of_long_wallclock(wallclock, longest);
    const Setting retrials = configuration_.resource(name, "RETRIALS").or_else(config["RETRIALS"]);
    return {.queues = section_queues(configuration_, name),
            .limits = limits_of(name),
            .wallclock = read_wallclock(wallclock).value_or(one_day),
            .retrials = retrials.integer(0, most_retrials).value_or(0),
            .size = estimate_parallelization(configuration_, name, given_resources(options_, name))};
  }

  [[nodiscard]] std::optional<WrapperPlan> wrapper_rules(const Setting& wrapper) const {
    constexpr std::array<std::string_view, 3> types{"vertical", "horizontal", "none"};
    const Setting type = wrapper["TYPE"];
    const std::string written = to_lower(type.written());
    if (written == "vertical-horizontal" || written == "horizontal-vertical") type.refuse(beyond_a_forecast);
    if (!type.is_set() && wrapper.entries().empty()) return std::nullopt;
    const std::optional<std::size_t> kind = type.choice(types);
    if (!kind) type.refuse("a wrapper needs it: vertical, horizontal or none");
    if (*kind == 2) return std::nullopt;

    const auto inherited = [&](std::string_view key) { return wrapper[key].or_else(configuration_["WRAPPERS"][key]); };
    if (!equal_ignoring_case(inherited("POLICY").text().value_or("flexible"), "flexible")) {
      inherited("POLICY").refuse("a forecast supports only flexible");
    }
    for (const std::string_view key : {"MIN_WRAPPED", "MIN_WRAPPED_V", "MIN_WRAPPED_H"}) {
      if (inherited(key).integer(0) > 2) inherited(key).refuse("a forecast supports at most 2");
    }
    const std::int64_t most = std::min(read_job_limit(inherited("MAX_WRAPPED")),
                                       read_job_limit(inherited(*kind == 0 ? "MAX_WRAPPED_V" : "MAX_WRAPPED_H")));
    return WrapperPlan{.is_vertical = *kind == 0,
                       .fewest_jobs = static_cast<std::size_t>(inherited("MIN_WRAPPED").integer(0).value_or(2)),
                       .most_jobs = static_cast<std::size_t>(most)};
  }

  // For the first few slips only, since each is compared with every section.
  std::string hint_for(std::string_view section) {
    constexpr std::size_t most_hints = 10;
    return ++hints_ > most_hints ? "" : did_you_mean_among(section, std::views::keys(section_named_));
  }

  std::vector<std::size_t> wrapped_sections(const Setting& listed) {
    if (!listed.is_set()) listed.refuse("a wrapper needs the sections whose jobs it packs");
    std::vector<std::size_t> sections;
    for (const Setting& item : listed.items()) {
      const std::string text = to_upper(item.text().value_or(""));
      for (const std::string_view name : words_of(text, " \t\n,&[]'")) {
        const auto found = section_named_.find(name);
        if (found == section_named_.end()) {
          warnings_.add(listed.place(),
                        fmt("{} names {}, which is no section{}", listed.path(), in_quotes(name), hint_for(name)));
        } else if (plan_.sections[found->second].wrapper) {
          listed.refuse(fmt("{} is in another wrapper too", name));
        } else if (const WorkflowSection& section = plan_.workflow.sections[found->second];
                   section.first_job < section.end_job) {
          sections.push_back(found->second);
        }
      }
    }
    return sections;
  }

  void add_wrapper(const Setting& wrapper) {
    const std::optional<WrapperPlan> rules = wrapper_rules(wrapper);
    if (!rules) return;
    std::map<std::uint32_t, std::uint32_t> wrapper_of_platform;
    for (const std::size_t index : wrapped_sections(wrapper["JOBS_IN_WRAPPER"])) {
      SectionPlan& section = plan_.sections[index];
      const auto [found, is_new] =
          wrapper_of_platform.emplace(plan_.limits[section.limits].platform, plan_.wrappers.size());
      section.wrapper = found->second;
      const Setting platform = configuration_.platform_of(plan_.workflow.sections[index].name);
      if (is_new) {
        if (plan_.wrappers.size() == most_wrappers)
          wrapper.refuse(fmt("there may be at most {} wrappers", most_wrappers));
        WrapperPlan& made = plan_.wrappers.emplace_back(*rules);
        if (made.is_vertical) made.longest = read_wallclock(platform["MAX_WALLCLOCK"]).value_or(2 * one_hour);
        if (!made.is_vertical) made.most_processors = read_job_limit(platform["MAX_PROCESSORS"]);
      }
      if (2 * section.wallclock > plan_.wrappers[found->second].longest) {
        warnings_.add(wrapper.place(),
                      fmt("{} cannot hold two {} jobs: twice their WALLCLOCK is more than {}", wrapper.path(),
                          plan_.workflow.sections[index].name, platform["MAX_WALLCLOCK"].path()));
      }
    }
  }

  void order_wrapped_jobs() {
    if (plan_.wrappers.empty()) return;
    const Workflow& workflow = plan_.workflow;
    for (JobIndex job = 0; job < workflow.jobs.size(); ++job) {
      if (const auto wrapper = plan_.of(job).wrapper) plan_.wrappers[*wrapper].jobs.push_back(job);
    }
    plan_.rank_in_wrapper.resize(workflow.jobs.size());
    for (WrapperPlan& wrapper : plan_.wrappers) {
      if (wrapper.is_vertical) {
        std::ranges::stable_sort(wrapper.jobs, LessUnlessStopped{stop_}, [&](JobIndex index) {
          const WorkflowJob& job = workflow.jobs[index];
          return std::tuple(job.date, job.member, job.chunk, workflow.depths[index]);
        });
      } else {
        std::ranges::stable_sort(wrapper.jobs, std::greater(),
                                 [&](JobIndex job) { return workflow.jobs[job].section; });
      }
      for (std::uint32_t rank = 0; rank < wrapper.jobs.size(); ++rank) plan_.rank_in_wrapper[wrapper.jobs[rank]] = rank;
    }
  }

  const Configuration& configuration_;
  const MetricsOptions& options_;
  Warnings& warnings_;
  const std::stop_token& stop_;
  SubmissionPlan plan_;
  std::map<std::string, std::size_t, std::less<>> section_named_;
  std::map<std::string, std::uint32_t> platform_named_;
  std::size_t hints_ = 0;
};

}  // namespace

double SubmissionPlan::years_of(JobIndex job) const {
  return simulated_years(workflow.chunk_length, std::max(1, workflow.jobs[job].splits));
}

SubmissionPlan plan_submission(const Configuration& configuration, const MetricsOptions& options, const Sinks& sinks) {
  return SubmissionPlanner(configuration, options, sinks).make();
}

bool section_queues(const Configuration& configuration, std::string_view section) {
  return configuration.platform_name(section) != "LOCAL" &&
         !equal_ignoring_case(configuration.platform_of(section)["TYPE"].text().value_or(""), "ps");
}

ResourceRequest given_resources(const MetricsOptions& options, std::string_view section) {
  if (equal_ignoring_case(section, options.sim_section)) return options.resources;
  ResourceRequest given{.processors_per_node = options.resources.processors_per_node};
  if (given.processors_per_node.size() > 1) given.processors_per_node.clear();
  return given;
}

}  // namespace rackcast
