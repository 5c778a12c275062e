#include "climate/forecast/advice.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "climate/workflow/words.hpp"

namespace rackcast {
namespace {

constexpr std::string_view keys_of_a_forecast =
    "EXPID HPCARCH DATELIST MEMBERS NUMCHUNKS CHUNKINI CHUNKSIZE CHUNKSIZEUNIT CALENDAR SPLITSIZE SPLITSIZEUNIT "
    "SPLITPOLICY RUNNING FREQUENCY DELAY SYNCHRONIZE SPLITS DEPENDENCIES DELETE_WHEN_EDGELESS FOR PLATFORM PROCESSORS "
    "THREADS TASKS NODES EXCLUSIVE PROCESSORS_PER_NODE WALLCLOCK JOB_WALLCLOCK MAX_WALLCLOCK MAX_PROCESSORS RETRIALS "
    "DELAY_RETRY_TIME SAFETYSLEEPTIME TOTALJOBS TOTAL_JOBS MAXWAITINGJOBS MAX_WAITING_JOBS TYPE JOBS_IN_WRAPPER POLICY "
    "MIN_WRAPPED MIN_WRAPPED_V MIN_WRAPPED_H MAX_WRAPPED MAX_WRAPPED_V MAX_WRAPPED_H CF PUE RERUN RERUN_ONLY "
    "RUN_ONLY_MEMBERS TWO_STEP_START";
constexpr std::string_view maps_of_a_forecast = "DEFAULT EXPERIMENT CONFIG JOBS PLATFORMS WRAPPERS RERUN";

std::string spelling_hint(std::string_view written, std::span<const std::string_view> choices) {
  const auto nearest = nearest_spelling(written, choices);
  return nearest ? fmt(". Did you mean {}?", *nearest) : "";
}

std::string spelling_hint(std::string_view written, const std::set<std::string>& names) {
  return spelling_hint(written, std::vector<std::string_view>(names.begin(), names.end()));
}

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
  const auto warn = [&](std::string_view hint) {
    warnings.add(fmt("--set {} has no effect, unless a placeholder stands for it: a forecast does not read that key{}",
                     varied.key, hint));
  };
  const std::vector<std::string_view> maps = words_of(maps_of_a_forecast);
  const std::vector<std::string_view> keys = words_of(keys_of_a_forecast);
  const std::size_t key_at = path[0] == "JOBS" || path[0] == "PLATFORMS" || path[0] == "WRAPPERS" ? 2 : 1;
  if (!std::ranges::contains(maps, path[0])) {
    warn(spelling_hint(path[0], maps));
  } else if (key_at < path.size() && !std::ranges::contains(keys, path[key_at])) {
    warn(spelling_hint(path[key_at], keys));
  } else if (path[0] == "PLATFORMS" && path.size() > 1 && !names.platforms.contains(std::string(path[1]))) {
    warn(fmt(", since no job runs on {}{}", path[1], spelling_hint(path[1], names.platforms)));
  }
}

}  // namespace

void warn_of_idle_options(const ForecastRequest& request, const NamesInUse& names, Warnings& warnings) {
  for (const VariedKey& varied : request.varied) check_varied_key(varied, names, warnings);
  if (!request.metrics.resources.processors.empty()) warn_of_size("--processors", warnings);
  if (!request.metrics.resources.nodes.empty()) warn_of_size("--nodes", warnings);
  for (const auto& [section, time] : request.run_times) {
    if (section == every_section || names.sections.contains(section)) continue;
    warnings.add(
        fmt("--time names {}, which is no section{}", in_quotes(section), spelling_hint(section, names.sections)));
  }
}

}  // namespace rackcast
