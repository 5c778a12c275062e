#include "climate/forecast/advice.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "climate/workflow/words.hpp"

namespace rackcast {
namespace {

void warn_of_size(std::string_view option, Warnings& warnings) {
  warnings.add(
      fmt("{} changes the core-hours but not the run times, which do not follow PROCESSORS or NODES; give "
          "those for the new size with --time or, for the model, with --scaling or pilots at two sizes",
          option));
}

void check_varied_key(const VariedKey& varied, const NamesInUse& names, std::string_view scaled_section,
                      Warnings& warnings) {
  const std::string upper = to_upper(varied.key);
  const std::vector<std::string_view> path = split(upper, '.');
  const bool is_scaled =
      !scaled_section.empty() && (path.size() != 3 || path[0] != "JOBS" || path[1] == scaled_section);
  if (!is_scaled && (path.back() == "PROCESSORS" || path.back() == "NODES"))
    warn_of_size("--set " + varied.key, warnings);
  if (path[0] == "PLATFORMS" && path.size() > 1 && !names.platforms.contains(std::string(path[1]))) {
    throw InputError(fmt("--set {} would have no effect, since no job runs on {}{}", varied.key, in_quotes(path[1]),
                         did_you_mean_among(path[1], names.platforms)));
  }
}

// Each way in which a history can come to record more CPUs than are counted, with its remedy.
std::vector<std::string> causes_of_more_cpus(const HistoryReading& reading, const SectionPlan& planned,
                                             const ForecastRequest& request) {
  std::vector<std::string> causes;
  if (planned.lacks_node_size) {
    causes.emplace_back(
        "the size of a node is unknown, so jobs are not rounded up to whole nodes: give --processors-per-node");
  }
  if (reading.cores_from == ReadFrom::conf) {
    causes.emplace_back(
        "if they ran at another size than that of the configuration, give the files with which they ran, and change "
        "the size with --set");
  }
  if (!request.threads_per_core) {
    causes.emplace_back("if the scheduler counts each hardware thread as a CPU, say so with --threads-per-core");
  }
  return causes;
}

}  // namespace

void warn_of_idle_options(const ForecastRequest& request, const NamesInUse& names, bool follows_size,
                          bool are_processors_overruled, Warnings& warnings) {
  const std::string scaled_section = follows_size ? to_upper(request.metrics.sim_section) : "";
  for (const VariedKey& varied : request.varied) check_varied_key(varied, names, scaled_section, warnings);
  if (!follows_size && !are_processors_overruled && !request.metrics.resources.processors.empty()) {
    warn_of_size("--processors", warnings);
  }
  if (!follows_size && !request.metrics.resources.nodes.empty()) warn_of_size("--nodes", warnings);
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

void warn_of_unbilled_cores(const SubmissionPlan& plan, Warnings& warnings) {
  constexpr std::size_t most_named = 20;
  std::vector<std::string> larger;
  std::vector<std::string> unknown;
  for (std::size_t index = 0; index < plan.sections.size(); ++index) {
    const SectionPlan& planned = plan.sections[index];
    const WorkflowSection& section = plan.workflow.sections[index];
    if (!planned.queues || !plan.has_work(section)) continue;
    if (!planned.occupied_cores) {
      unknown.push_back(section.name);
    } else if (planned.occupied_cores > planned.size.cores) {
      larger.push_back(section.name);
    }
  }
  if (!larger.empty()) {
    warnings.add(
        fmt("the jobs of {} occupy more cores than Billed_core_hours counts, which leaves out THREADS and "
            "EXCLUSIVE; take Occupied_core_hours for a proposal",
            first_names(std::move(larger), most_named)));
  }
  if (!unknown.empty()) {
    warnings.add(
        fmt("Occupied_core_hours is unknown, since the cores of {} are; give --processors-per-node, and values "
            "for their THREADS and EXCLUSIVE if these are placeholders",
            first_names(std::move(unknown), most_named)));
  }
}

void warn_of_more_recorded_cpus(const SubmissionPlan& plan, const Timings& timings,
                                std::span<const HistoryReading> readings, const ForecastRequest& request,
                                Warnings& warnings) {
  const std::optional<std::uint32_t> sim = plan.workflow.section_called(request.metrics.sim_section);
  if (!sim || !timings.sections[*sim].runs || timings.pilot_jobs == 0) return;
  const SectionPlan& planned = plan.sections[*sim];
  if (!planned.occupied_cores || !planned.size.cores) return;
  const std::int64_t threads = request.threads_per_core.value_or(1);
  const HistoryReading* warned = nullptr;
  for (const HistoryReading& reading : readings) {
    if (!reading.cores || (warned != nullptr && warned->source == reading.source)) continue;
    // A pilot of another size is judged by what would be counted at its own.
    const double counted =
        *reading.cores * static_cast<double>(*planned.occupied_cores) / static_cast<double>(*planned.size.cores);
    if (static_cast<double>(reading.most_cpus) <= most_cpus_per_core * counted * static_cast<double>(threads)) continue;
    std::vector<std::string> parts = causes_of_more_cpus(reading, planned, request);
    parts.insert(parts.begin(),
                 fmt("the model's jobs recorded {} where Occupied_core_hours counts {}, so the true "
                     "cost may be higher",
                     recorded_cpus_text(reading.most_cpus, threads), count_of(std::llround(counted), "core")));
    warnings.add(Place{reading.source}, join(parts, "; "));
    warned = &reading;
  }
}

std::string advice_on_wallclocks(const SubmissionPlan& plan, const Timings& timings,
                                 const Configuration& configuration) {
  constexpr std::size_t most_named = 200;
  std::vector<std::string> needs;
  std::vector<std::string> options;
  std::vector<std::string> beyond_platform;
  for (std::size_t index = 0; index < plan.sections.size(); ++index) {
    if (!timings.sections[index].runs) continue;
    const WorkflowSection& section = plan.workflow.sections[index];
    const SectionPlan& planned = plan.sections[index];
    const Millis longest = std::ranges::max(possible_run_times(plan, timings.sections[index], section));
    if (longest <= planned.wallclock) continue;
    const std::string needed = wallclock_text(longest);
    needs.push_back(fmt("{} needs up to {} and has {}", section.name, needed, wallclock_text(planned.wallclock)));
    const Setting allowed = configuration["PLATFORMS"][planned.platform]["MAX_WALLCLOCK"];
    if (planned.queues && longest > read_wallclock(allowed).value_or(never)) {
      beyond_platform.push_back(section.name);
    } else if (options.size() < most_named) {
      options.push_back(fmt("--set JOBS.{}.WALLCLOCK={}", section.name, needed));
    }
  }
  if (needs.empty()) return "";
  std::string advice = fmt("the WALLCLOCK is too short for {}: ", count_of(needs.size(), "section"));
  advice += first_names(std::move(needs), most_named);
  if (!options.empty()) advice += fmt("; give at least {}", join(options, " "));
  if (!beyond_platform.empty()) {
    advice += fmt("; the platform's MAX_WALLCLOCK is too short for {}, so choose shorter chunks or more cores",
                  first_names(std::move(beyond_platform), most_named));
  }
  return advice;
}

}  // namespace rackcast
