#include "climate/forecast/overruled_sizes.hpp"

#include <algorithm>
#include <array>
#include <stop_token>

#include "base/text.hpp"
#include "climate/forecast/plan.hpp"
#include "climate/metrics/platform.hpp"
#include "climate/workflow/known_keys.hpp"
#include "climate/workflow/overrides.hpp"

namespace rackcast {
namespace {

struct SizeKey {
  std::string_view name;
  std::vector<std::int64_t> ResourceRequest::* option;
};

constexpr auto size_keys = std::to_array<SizeKey>({{"PROCESSORS", &ResourceRequest::processors},
                                                   {"TASKS", &ResourceRequest::tasks},
                                                   {"NODES", &ResourceRequest::nodes}});

struct Overruling {
  std::string cause;
  bool is_by_given_nodes = false;  // The command line gives those NODES too.
};

// What a --set does to the sizes of jobs, over the variants that have been looked at.
struct EffectOnSizes {
  bool may_have_effect = false;
  std::optional<Overruling> overruling;
};

bool names_size_key(std::string_view key) {
  return std::ranges::contains(size_keys, to_upper(key.substr(key.rfind('.') + 1)), &SizeKey::name);
}

// Any key that a forecast does not read itself may stand for a size in a placeholder.
bool may_give_size(const VariedKey& varied) {
  const std::string upper = to_upper(varied.key);
  const std::vector<std::string_view> path = split(upper, '.');
  if (names_size_key(upper) || !std::ranges::contains(known_maps(), path.front())) return true;
  return path.size() == 3 && !std::ranges::contains(known_keys_of(path.front()), path.back());
}

std::optional<Overruling> overruling_nodes(const Configuration& configuration, const std::string& section,
                                           const ResourceRequest& given) {
  const Setting setting = configuration.counted_resource(section, "NODES");
  const std::vector<std::int64_t> nodes = given.nodes.empty() ? setting.counts() : given.nodes;
  if (nodes.empty() || std::ranges::min(nodes) <= 1) return std::nullopt;
  if (!given.nodes.empty()) return Overruling{fmt("--nodes decides the size of {}", section), true};
  const bool is_given = is_from_override(setting);
  const std::string remedy = is_given ? "give only NODES" : fmt("change JOBS.{}.NODES instead", section);
  return Overruling{
      fmt("{} is {}, which decides the size of {}; {}", setting.path(), setting.written(), section, remedy), is_given};
}

void add_effect(EffectOnSizes& effect, const ForecastRequest& request, std::vector<Override> overrides,
                std::size_t position, const std::stop_token& stop) {
  Warnings unheard;
  const Configuration with = read_as_submitted(request, overrides, unheard, stop);
  overrides.erase(overrides.begin() + static_cast<std::ptrdiff_t>(position));
  const Configuration without = read_as_submitted(request, overrides, unheard, stop);
  const Setting jobs = with["JOBS"];
  for (const std::string& section : jobs.keys()) {
    const ResourceRequest given = given_resources(request.metrics, section);
    // With THREADS, a job's PROCESSORS can occupy more cores than its NODES have.
    if (occupied_cores_of(with, section, given) != occupied_cores_of(without, section, given))
      effect.may_have_effect = true;
    for (const SizeKey& key : size_keys) {
      const Setting now = with.counted_resource(section, key.name);
      const Setting before = without.counted_resource(section, key.name);
      if (now.written() == before.written() || now.counts() == before.counts()) continue;
      std::optional<Overruling> overruling;
      if (!(given.*key.option).empty()) {
        overruling = Overruling{fmt("--{} replaces {}; give one", to_lower(key.name), now.path())};
      } else if (key.name != "NODES") {
        overruling = overruling_nodes(with, section, given);
      }
      if (!overruling) effect.may_have_effect = true;
      if (!effect.overruling) effect.overruling = std::move(overruling);
    }
  }
}

void check_varied_size(const ForecastRequest& request, std::size_t position, const Reporter& reporter) {
  const VariedKey& varied = request.varied[position];
  EffectOnSizes effect;
  for (const std::vector<Override>& overrides : combinations_of(request.varied)) {
    // If the files cannot be read without this --set, it has an effect. Other faults are refused later.
    const bool is_read = Problems().attempt([&] { add_effect(effect, request, overrides, position, reporter.stop); });
    if (!is_read || effect.may_have_effect) return;
  }
  // Giving PROCESSORS along with NODES only keeps the two consistent.
  if (!effect.overruling || (effect.overruling->is_by_given_nodes && varied.values.size() == 1)) return;
  if (names_size_key(varied.key)) {
    throw InputError(fmt("--set {} would have no effect, since {}", varied.key, effect.overruling->cause));
  }
  reporter.warnings.add(fmt("--set {} changes the size of no job, since {}", varied.key, effect.overruling->cause));
}

// Returns true if it warns.
bool warn_of_overruled_option(const ForecastRequest& request, const SizeKey& key, const Reporter& reporter) {
  const std::string sim = to_upper(request.metrics.sim_section);
  std::optional<Overruling> overruling;
  Problems().attempt([&] {
    Warnings unheard;
    const Configuration configuration =
        read_as_submitted(request, combinations_of(request.varied).front(), unheard, reporter.stop);
    const ResourceRequest& with = request.metrics.resources;
    ResourceRequest without = with;
    (without.*key.option).clear();
    if (occupied_cores_of(configuration, sim, with) != occupied_cores_of(configuration, sim, without)) return;
    overruling = overruling_nodes(configuration, sim, with);
  });
  if (!overruling || overruling->is_by_given_nodes) return false;
  reporter.warnings.add(fmt("--{} changes the size of no job, since {}", to_lower(key.name), overruling->cause));
  return true;
}

}  // namespace

bool check_overruled_sizes(const ForecastRequest& request, const Reporter& reporter) {
  for (std::size_t position = 0; position < request.varied.size(); ++position) {
    if (may_give_size(request.varied[position])) check_varied_size(request, position, reporter);
  }
  bool are_processors_overruled = false;
  for (const SizeKey& key : size_keys) {
    if (key.name == "NODES" || (request.metrics.resources.*key.option).empty()) continue;
    are_processors_overruled |= warn_of_overruled_option(request, key, reporter) && key.name == "PROCESSORS";
  }
  return are_processors_overruled;
}

}  // namespace rackcast
