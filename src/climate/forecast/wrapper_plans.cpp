#include "climate/forecast/wrapper_plans.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <ranges>
#include <tuple>

#include "base/reporter.hpp"
#include "base/text.hpp"
#include "climate/workflow/words.hpp"

namespace rackcast {
namespace {

constexpr std::size_t most_wrappers = 64;

// Nothing for a wrapper that is switched off.
std::optional<WrapperType> read_wrapper_type(const Setting& wrapper) {
  constexpr std::array<std::string_view, 5> types{"vertical", "horizontal", "vertical-horizontal",
                                                  "horizontal-vertical", "none"};
  const Setting type = wrapper["TYPE"];
  if (!type.is_set() && wrapper.entries().empty()) return std::nullopt;
  const std::optional<std::size_t> position = type.choice(types);
  if (!position) type.refuse(fmt("a wrapper needs it: {}", join(types, ", ")));
  return types[*position] == "none" ? std::nullopt : std::optional(static_cast<WrapperType>(*position));
}

// A wrapper's request and limits follow from its jobs and its platform alone.
void refuse_own_resources(const Setting& wrapper) {
  for (const std::string_view key :
       words_of("PLATFORM PROCESSORS NODES TASKS THREADS EXCLUSIVE WALLCLOCK MAX_WALLCLOCK "
                "MAX_PROCESSORS TOTALJOBS MAXWAITINGJOBS DELAY_RETRY_TIME")) {
    if (wrapper[key].is_set() && !wrapper[key].is_map()) refuse_as_unmodelled(wrapper[key]);
  }
}

class WrapperPlanner {
 public:
  WrapperPlanner(SubmissionPlan& plan, const Configuration& configuration, const MetricsOptions& options,
                 const Reporter& reporter)
      : plan_(plan),
        configuration_(configuration),
        options_(options),
        warnings_(reporter.warnings),
        stop_(reporter.stop),
        is_listed_(plan.sections.size()) {
    for (std::size_t index = 0; index < plan.sections.size(); ++index) section_named_.emplace(name_at(index), index);
  }

  void add_all() {
    Problems problems;
    for (const Setting& wrapper : configuration_["WRAPPERS"].entries()) {
      if (wrapper.is_map()) problems.attempt([&] { add_wrapper(wrapper); });
      if (wrapper.key() == "JOBS_IN_WRAPPER") wrapper.refuse("it belongs one level down, under a wrapper's name");
    }
    if (!plan_.wrappers.empty()) problems.attempt([&] { check_keys_for_all(configuration_["WRAPPERS"]); });
    problems.throw_if_any();
    order_wrapped_jobs();
  }

 private:
  [[nodiscard]] const std::string& name_at(std::size_t section) const { return plan_.workflow.sections[section].name; }

  [[nodiscard]] Setting inherited(const Setting& wrapper, std::string_view key) const {
    return wrapper[key].or_else(configuration_["WRAPPERS"][key]);
  }

  void check_keys_for_all(const Setting& wrappers) const {
    refuse_own_resources(wrappers);
    for (const std::string_view key : {"RETRIALS", "EXTEND_WALLCLOCK"}) {
      if (wrappers[key].is_text()) wrappers[key].refuse("it belongs one level down, under a wrapper's name");
    }
    if (const Setting check = wrappers["CHECK_TIME_WRAPPER"]; check.integer(0).value_or(0) * one_second > plan_.round) {
      check.refuse("a forecast looks at wrappers in every round, so it supports at most CONFIG.SAFETYSLEEPTIME");
    }
  }

  // A key that ends in _V or _H wins over the general one, which a mixed wrapper does not use.
  void read_sizes(const Setting& wrapper, std::size_t jobs, WrapperPlan& rules) const {
    const auto key = [&](std::string_view name) { return inherited(wrapper, name); };
    const auto fewest = [](const Setting& setting, std::int64_t usual) {
      return static_cast<std::size_t>(std::max<std::int64_t>(1, setting.integer(0).value_or(usual)));
    };
    const auto most = [](const Setting& setting) { return static_cast<std::size_t>(read_job_limit(setting)); };
    const Setting least = key("MIN_WRAPPED");
    const Setting greatest = key("MAX_WRAPPED");
    if (rules.type == WrapperType::vertical) {
      rules.fewest_jobs = fewest(key("MIN_WRAPPED_V").or_else(least), 2);
      rules.most_in_turn = most(key("MAX_WRAPPED_V").or_else(greatest));
    } else if (rules.type == WrapperType::horizontal) {
      rules.fewest_jobs = fewest(key("MIN_WRAPPED_H").or_else(least), 2);
      rules.most_abreast = most(key("MAX_WRAPPED_H").or_else(greatest));
    } else {
      if (fewest(least, 2) > 2 && !(key("MIN_WRAPPED_V").is_set() && key("MIN_WRAPPED_H").is_set())) {
        least.refuse(fmt("{} needs MIN_WRAPPED_V and MIN_WRAPPED_H in its place", wrapper.path()));
      }
      if (most(greatest) < jobs && !(key("MAX_WRAPPED_V").is_set() && key("MAX_WRAPPED_H").is_set())) {
        greatest.refuse(fmt("{} needs MAX_WRAPPED_V and MAX_WRAPPED_H in its place", wrapper.path()));
      }
      rules.fewest_jobs = std::min<std::size_t>(fewest(least, 2), 2);
      rules.fewest_in_turn = fewest(key("MIN_WRAPPED_V"), 1);
      rules.fewest_abreast = fewest(key("MIN_WRAPPED_H"), 1);
      rules.most_in_turn = most(key("MAX_WRAPPED_V"));
      rules.most_abreast = most(key("MAX_WRAPPED_H"));
    }
  }

  [[nodiscard]] WrapperPlan read_rules(const Setting& wrapper, WrapperType type,
                                       const std::vector<std::size_t>& sections) const {
    constexpr std::array<std::string_view, 3> policies{"flexible", "mixed", "strict"};
    constexpr std::int64_t most_extra_wallclocks = 1000;
    refuse_own_resources(wrapper);
    WrapperPlan rules{.path = wrapper.path(),
                      .type = type,
                      .policy = static_cast<WrapperPolicy>(inherited(wrapper, "POLICY").choice(policies).value_or(0)),
                      .extra_wallclocks = wrapper["EXTEND_WALLCLOCK"].integer(0, most_extra_wallclocks).value_or(0)};
    std::size_t jobs = 0;
    for (const std::size_t index : sections) {
      jobs += plan_.workflow.sections[index].end_job - plan_.workflow.sections[index].first_job;
    }
    read_sizes(wrapper, jobs, rules);
    return rules;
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
        } else if (is_listed_[found->second]) {
          listed.refuse(fmt("{} is in another wrapper too", name));
        } else if (const WorkflowSection& section = plan_.workflow.sections[found->second];
                   section.has_jobs() && !std::ranges::contains(sections, found->second)) {
          sections.push_back(found->second);
        }
      }
    }
    return sections;
  }

  // A job that says how it lies on nodes counts with all their cores against MAX_PROCESSORS.
  [[nodiscard]] std::int64_t processors_in_wrapper(std::size_t section, const Setting& limit) const {
    const Parallelization& size = plan_.sections[section].size;
    const ResourceRequest given = given_resources(options_, name_at(section));
    const auto is_set = [&](std::string_view key, const std::vector<std::int64_t>& option) {
      return std::ranges::any_of(configuration_.requested_counts(name_at(section), key, option), std::identity());
    };
    if (!is_set("TASKS", given.tasks) && !is_set("NODES", given.nodes)) return size.processors;
    if (!size.cores) limit.refuse(fmt("how many jobs that holds is unknown: {}", size.error));
    return *size.cores;
  }

  void add_section(const Setting& wrapper, std::size_t index, std::uint32_t position) {
    SectionPlan& section = plan_.sections[index];
    WrapperPlan& made = plan_.wrappers[position];
    const Setting platform = configuration_["PLATFORMS"][section.platform];
    section.wrapper = position;
    const Setting own_limit = configuration_.section(name_at(index))["MAX_WRAPPED"];
    section.most_in_pack = read_job_limit(own_limit);
    if (made.is_mixed() && section.most_in_pack != no_job_limit) {
      own_limit.refuse(fmt("{} needs MAX_WRAPPED_V and MAX_WRAPPED_H in its place", wrapper.path()));
    }
    if (made.type != WrapperType::vertical) {
      const Setting limit = platform["MAX_PROCESSORS"].or_else(configuration_["CONFIG"]["MAX_PROCESSORS"]);
      made.most_processors = read_job_limit(limit);
      if (made.most_processors != no_job_limit) section.processors_in_pack = processors_in_wrapper(index, limit);
    }
    made.longest = read_wallclock(platform["MAX_WALLCLOCK"]).value_or(2 * one_hour);
    if (made.type != WrapperType::horizontal && 2 * section.wallclock > made.longest) {
      warnings_.add(wrapper.place(), fmt("{} cannot hold two {} jobs in turn: twice their WALLCLOCK is more than {}",
                                         wrapper.path(), name_at(index), platform["MAX_WALLCLOCK"].path()));
    }
  }

  void add_wrapper(const Setting& wrapper) {
    const std::optional<WrapperType> type = read_wrapper_type(wrapper);
    if (!type) return;
    const std::vector<std::size_t> sections = wrapped_sections(wrapper["JOBS_IN_WRAPPER"]);
    const WrapperPlan rules = read_rules(wrapper, *type, sections);
    std::map<std::string, std::uint32_t> wrapper_of_platform;
    for (const std::size_t index : sections) {
      is_listed_[index] = true;
      SectionPlan& section = plan_.sections[index];
      section.retrials = read_retrials(wrapper["RETRIALS"]).value_or(section.retrials);
      const Setting platform_type = configuration_["PLATFORMS"][section.platform]["TYPE"];
      if (!section.queues || equal_ignoring_case(platform_type.text().value_or(""), "ecaccess")) {
        warnings_.add(wrapper.place(), fmt("{} does not pack the jobs of {}, since their platform {} takes no wrappers",
                                           wrapper.path(), name_at(index), section.platform));
        continue;
      }
      const auto [found, is_new] = wrapper_of_platform.emplace(section.platform, plan_.wrappers.size());
      if (is_new && plan_.wrappers.size() == most_wrappers) {
        wrapper.refuse(fmt("there may be at most {} wrappers", most_wrappers));
      }
      if (is_new) plan_.wrappers.push_back(rules);
      add_section(wrapper, index, found->second);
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
      if (wrapper.type != WrapperType::horizontal) {
        throw_if_stopped(stop_);
        std::ranges::stable_sort(wrapper.jobs, {}, [&](JobIndex index) {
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

  SubmissionPlan& plan_;
  const Configuration& configuration_;
  const MetricsOptions& options_;
  Warnings& warnings_;
  const std::stop_token& stop_;
  std::map<std::string, std::size_t, std::less<>> section_named_;
  std::vector<bool> is_listed_;  // For each section, whether a wrapper has named it.
  std::size_t hints_ = 0;
};

}  // namespace

void plan_wrappers(SubmissionPlan& plan, const Configuration& configuration, const MetricsOptions& options,
                   const Reporter& reporter) {
  WrapperPlanner(plan, configuration, options, reporter).add_all();
}

}  // namespace rackcast
