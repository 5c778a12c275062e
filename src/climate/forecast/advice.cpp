#include "climate/forecast/advice.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "climate/workflow/known_keys.hpp"
#include "climate/workflow/words.hpp"

namespace rackcast {
namespace {

void warn_of_size(std::string_view option, Warnings& warnings) {
  warnings.add(
      fmt("{} changes the core-hours but not the run times, which do not follow PROCESSORS or NODES; give "
          "those for the new size with --time",
          option));
}

void check_varied_key(const VariedKey& varied, const NamesInUse& names, Warnings& warnings) {
  const std::string upper = to_upper(varied.key);
  const std::vector<std::string_view> path = split(upper, '.');
  if (path.back() == "PROCESSORS" || path.back() == "NODES") warn_of_size("--set " + varied.key, warnings);
  if (path[0] == "PLATFORMS" && path.size() > 1 && !names.platforms.contains(std::string(path[1]))) {
    throw InputError(fmt("--set {} would have no effect, since no job runs on {}{}", varied.key, in_quotes(path[1]),
                         did_you_mean_among(path[1], names.platforms)));
  }
}

bool occupies_more_than_billed(const Parallelization& size, const Configuration& configuration,
                               const std::string& section, const ResourceRequest& given) {
  if (!size.cores) return true;
  bool occupies_more = false;
  // A forecast needs none of these values, so one that cannot be read tells nothing.
  Problems unread;
  unread.attempt([&] {
    const std::vector<std::int64_t> threads = configuration.resource(section, "THREADS").counts();
    occupies_more = !threads.empty() && std::ranges::min(threads) > *size.cores / size.processors;
    if (occupies_more || !configuration.resource(section, "EXCLUSIVE").flag().value_or(false)) return;
    const std::vector<std::int64_t> node_sizes = given.processors_per_node.empty()
                                                     ? configuration.resource(section, "PROCESSORS_PER_NODE").counts()
                                                     : given.processors_per_node;
    occupies_more = !node_sizes.empty() && *size.cores < node_sizes.front();
  });
  return occupies_more;
}

}  // namespace

void warn_of_idle_options(const ForecastRequest& request, const NamesInUse& names, Warnings& warnings) {
  for (const VariedKey& varied : request.varied) check_varied_key(varied, names, warnings);
  if (!request.metrics.resources.processors.empty()) warn_of_size("--processors", warnings);
  if (!request.metrics.resources.nodes.empty()) warn_of_size("--nodes", warnings);
  for (const auto& [section, time] : request.run_times) {
    if (section == every_section || names.sections.contains(section)) continue;
    const std::string hint = did_you_mean_among(section, names.sections);
    const std::string message = fmt("--time names {}, which is no section{}", in_quotes(section), hint);
    // After a slip, the section that was meant would take another time. One list may serve several workflows, though.
    const auto is_meant = [&](const std::string& name) {
      return !request.run_times.contains(name) && !did_you_mean_among(section, std::set{name}).empty();
    };
    if (std::ranges::any_of(names.sections, is_meant)) throw InputError(message);
    warnings.add(message);
  }
}

void warn_of_unbilled_cores(const SubmissionPlan& plan, const Configuration& configuration,
                            const MetricsOptions& options, Warnings& warnings) {
  constexpr std::size_t most_named = 20;
  std::vector<std::string> names;
  for (std::size_t index = 0; index < plan.sections.size() && names.size() <= most_named; ++index) {
    const WorkflowSection& section = plan.workflow.sections[index];
    if (!plan.sections[index].queues || section.first_job == section.end_job) continue;
    if (occupies_more_than_billed(plan.sections[index].size, configuration, section.name,
                                  given_resources(options, section.name))) {
      names.push_back(section.name);
    }
  }
  if (names.empty()) return;
  warnings.add(
      fmt("the jobs of {} occupy more cores than the core-hours count, which leave out THREADS and EXCLUSIVE, and know "
          "whole nodes only from PROCESSORS_PER_NODE",
          first_names(std::move(names), most_named)));
}

void refuse_undescribed_platforms(const SubmissionPlan& plan, const Configuration& configuration) {
  std::set<std::string> seen;
  for (const WorkflowSection& section : plan.workflow.sections) {
    if (section.first_job < section.end_job && seen.insert(configuration.platform_name(section.name)).second) {
      refuse_undescribed_platform(configuration, section.name);
    }
  }
}

}  // namespace rackcast
