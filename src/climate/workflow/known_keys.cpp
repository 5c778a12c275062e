#include "climate/workflow/known_keys.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <span>

#include "base/text.hpp"
#include "climate/workflow/overrides.hpp"
#include "climate/workflow/words.hpp"

namespace rackcast {
namespace {

constexpr std::string_view keys_of_submission =
    "RETRIALS DELAY_RETRY_TIME TOTALJOBS TOTAL_JOBS MAXWAITINGJOBS MAX_WAITING_JOBS";
constexpr std::string_view keys_of_resources = "PROCESSORS THREADS TASKS NODES EXCLUSIVE PROCESSORS_PER_NODE WALLCLOCK";
constexpr std::string_view keys_of_splits = "SPLITSIZE SPLITSIZEUNIT SPLITPOLICY";

// Autosubmit does not run without these, so a default in their place would describe no real experiment.
constexpr auto demanded_keys =
    std::to_array<std::string_view>({"DEFAULT", "EXPERIMENT", "JOBS", "EXPID", "HPCARCH", "DATELIST", "MEMBERS",
                                     "NUMCHUNKS", "CHUNKSIZE", "CHUNKSIZEUNIT"});

struct KeysOfMap {
  std::string_view map;
  std::array<std::string_view, 4> groups;
};

constexpr auto keys_of_maps = std::to_array<KeysOfMap>({
    {"DEFAULT", {"EXPID HPCARCH"}},
    {"EXPERIMENT",
     {"DATELIST MEMBERS NUMCHUNKS CHUNKINI CHUNKSIZE CHUNKSIZEUNIT CALENDAR RUN_ONLY_MEMBERS TWO_STEP_START",
      keys_of_splits}},
    {"CONFIG", {"JOB_WALLCLOCK SAFETYSLEEPTIME MAX_PROCESSORS PRESUBMISSION", keys_of_submission}},
    {"JOBS",
     {"RUNNING FREQUENCY DELAY SYNCHRONIZE SPLITS DEPENDENCIES DELETE_WHEN_EDGELESS FOR PLATFORM MAX_WRAPPED "
      "RERUN_ONLY",
      keys_of_splits, keys_of_resources, keys_of_submission}},
    {"PLATFORMS", {"TYPE MAX_WALLCLOCK MAX_PROCESSORS SERIAL_PLATFORM CF PUE", keys_of_resources, keys_of_submission}},
    {"WRAPPERS",
     {"TYPE JOBS_IN_WRAPPER POLICY MIN_WRAPPED MIN_WRAPPED_V MIN_WRAPPED_H MAX_WRAPPED MAX_WRAPPED_V MAX_WRAPPED_H",
      "RETRIALS EXTEND_WALLCLOCK CHECK_TIME_WRAPPER"}},
    {"RERUN", {"RERUN"}},
});

bool is_slip_for(std::string_view written, std::string_view known) {
  const std::size_t most_edits = known.size() < 5 ? 0 : known.size() < 9 ? 1 : 2;
  return written.size() <= known.size() + most_edits && known.size() <= written.size() + most_edits &&
         edit_distance(written, known) <= most_edits;
}

// `keys_left` bounds the work, and with it the number of warnings.
void warn_of_slips_in(const Setting& map, std::span<const std::string_view> known, std::size_t& keys_left,
                      Warnings& warnings) {
  if (!map.is_map() || keys_left == 0) return;
  for (const Setting& entry : map.entries()) {
    if (keys_left == 0) return;
    --keys_left;
    // The command line has a check of its own.
    if (std::ranges::contains(known, entry.key()) || is_from_override(entry)) continue;
    // At the top, only a map can be meant for one of the known maps.
    if (map.path().empty() && !entry.is_map()) continue;
    // In braces, `RUNNING:chunk` is one key.
    const std::string_view written = trim(std::string_view(entry.key()).substr(0, entry.key().find_first_of(":=")));
    const auto meant = std::ranges::find_if(
        known, [&](std::string_view key) { return is_slip_for(written, key) && !map[key].exists(); });
    if (meant == known.end()) continue;
    const std::string message = fmt("{} has no effect; did you mean {}{}?", entry.path(), *meant,
                                    written == entry.key() ? "" : ", a colon and a blank");
    if (std::ranges::contains(demanded_keys, *meant)) throw InputError(entry.place(), message);
    warnings.add(entry.place(), message);
  }
}

}  // namespace

std::vector<std::string_view> known_maps() {
  return keys_of_maps | std::views::transform(&KeysOfMap::map) | std::ranges::to<std::vector>();
}

bool holds_named_maps(std::string_view map) { return map == "JOBS" || map == "PLATFORMS" || map == "WRAPPERS"; }

std::vector<std::string_view> known_keys_of(std::string_view map) {
  std::vector<std::string_view> keys;
  const auto* const found = std::ranges::find(keys_of_maps, map, &KeysOfMap::map);
  if (found == keys_of_maps.end()) return keys;
  for (const std::string_view group : found->groups) std::ranges::copy(words_of(group), std::back_inserter(keys));
  return keys;
}

std::vector<std::string_view> request_keys() {
  std::vector<std::string_view> keys = words_of(keys_of_resources);
  std::ranges::copy(words_of(keys_of_submission), std::back_inserter(keys));
  return keys;
}

void refuse_unmodelled_keys(const Configuration& configuration) {
  for (const Setting& section : configuration["JOBS"].entries()) {
    const Setting growth = section["WCHUNKINC"];
    if (growth.text().value_or("").find_first_not_of("0:") != std::string::npos) {
      growth.refuse(
          "a forecast does not support a WALLCLOCK that grows with each chunk; give the longest as WALLCLOCK");
    }
  }
}

void warn_of_misspelt_keys(const Configuration& configuration, Warnings& warnings) {
  std::size_t keys_left = 10'000;
  warn_of_slips_in(configuration.top(), known_maps(), keys_left, warnings);
  for (const std::string_view name : known_maps()) {
    const Setting map = configuration[name];
    const std::vector<std::string_view> known = known_keys_of(name);
    if (!holds_named_maps(name)) {
      warn_of_slips_in(map, known, keys_left, warnings);
    } else if (map.is_map()) {
      for (const Setting& named : map.entries()) warn_of_slips_in(named, known, keys_left, warnings);
    }
  }
}

void refuse_undescribed_platform(const Configuration& configuration, std::string_view section) {
  const std::string name = configuration.platform_name(section);
  if (name.empty() || name == "LOCAL" || configuration.platform_of(section).exists()) return;
  const std::span<const std::string> described = configuration["PLATFORMS"].keys();
  if (described.empty()) return;
  constexpr std::size_t most_compared = 1000;
  const std::string hint = did_you_mean_among(name, described.first(std::min(described.size(), most_compared)));
  const Setting naming = configuration.section(section)["PLATFORM"].or_else(configuration["DEFAULT"]["HPCARCH"]);
  naming.refuse("PLATFORMS does not describe it" + hint);
}

}  // namespace rackcast
