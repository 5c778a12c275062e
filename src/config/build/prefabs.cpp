#include "config/build/prefabs.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rackcast {
namespace {

struct PrefabPolicy {
  std::string_view name;
  std::vector<Weigher> weighers;
  bool filters_gpus = false;
  void (*adjust)(FilterPolicy&) = nullptr;
};

const std::vector<PrefabPolicy>& prefab_policies() {
  using enum WeigherKind;
  static const std::vector<PrefabPolicy> all{
      {"Mem", {{ram, 1}}},
      {"MemInv", {{ram, -1}}},
      {"CoreMem", {{core_ram, 1}}},
      {"CoreMemInv", {{core_ram, -1}}},
      {"ActiveServers", {{instance_count, -1}}},
      {"ActiveServersInv", {{instance_count, 1}}},
      {"ProvisionedCores", {{vcpu, 1}}},
      {"ProvisionedCoresInv", {{vcpu, -1}}},
      {"ProvisionedCpuGpuCores", {{vcpu, 1}, {vgpu, 1}}, true},
      {"ProvisionedCpuGpuCoresInv", {{vcpu, -1}, {vgpu, -1}}, true},
      {"Random", {}, false, [](FilterPolicy& policy) { policy.subset_size = unlimited_subset; }},
      {"TaskNumMemorizing", {}, false, make_memorizing},
      {"GpuTaskMemorizing", {}, true, make_memorizing},
      {"Timeshift", {{ram, 1}}, false, [](FilterPolicy& policy) { policy.time_shift.emplace(); }},
  };
  return all;
}

struct FittedLaw {
  std::string_view suffix;
  Law law;
};

constexpr auto fitted_laws = std::to_array<FittedLaw>(
    {{"Exp", Law::exponential}, {"Wbl", Law::weibull}, {"LogN", Law::log_normal}, {"Gam", Law::gamma}});

// Fits from the Failure Trace Archive (Javadi, Kondo, Iosup and Epema, 2013), in hours. For each law: the two
// parameters of the wait, then those of the length.
struct FittedSystem {
  std::string_view name;
  std::array<std::array<double, 4>, fitted_laws.size()> parameters;
};

// clang-format off
constexpr auto fitted_systems = std::to_array<FittedSystem>({
  {"G5k06",       {{{32.41, 0, 7.41, 0},   {0.48, 14.37, 0.35, 0.47},  {1.51, 2.42, -2.0, 2.2},   {0.34, 94.35, 0.19, 39.92}}}},
  {"Lanl05",      {{{1779.99, 0, 5.92, 0}, {0.48, 816.60, 0.58, 2.18}, {5.56, 2.39, 0.05, 1.42},  {0.35, 5102.71, 0.38, 15.44}}}},
  {"Ldns04",      {{{141.06, 0, 8.61, 0},  {0.51, 79.30, 0.63, 5.62},  {3.25, 2.33, 0.91, 1.64},  {0.39, 362.43, 0.51, 16.87}}}},
  {"Microsoft99", {{{67.01, 0, 16.49, 0},  {0.55, 35.30, 0.60, 9.34},  {2.62, 1.84, 1.42, 1.54},  {0.41, 162.19, 0.46, 35.52}}}},
  {"Nd07cpu",     {{{13.73, 0, 4.25, 0},   {0.45, 4.16, 0.51, 0.74},   {0.30, 2.20, -1.02, 1.27}, {0.30, 46.16, 0.28, 15.07}}}},
  {"Overnet03",   {{{2.29, 0, 12.00, 0},   {0.85, 2.04, 0.44, 2.98},   {0.19, 0.98, 0.08, 1.80},  {0.91, 2.53, 0.29, 41.64}}}},
  {"Pl05",        {{{159.49, 0, 49.61, 0}, {0.33, 19.35, 0.36, 5.59},  {1.44, 2.86, 0.40, 2.45},  {0.20, 788.03, 0.21, 237.65}}}},
  {"Skype06",     {{{16.27, 0, 14.31, 0},  {0.64, 10.86, 0.63, 9.48},  {1.60, 1.57, 1.40, 1.73},  {0.53, 30.79, 0.50, 28.53}}}},
  {"Websites02",  {{{11.85, 0, 1.18, 0},   {0.46, 3.68, 0.65, 0.61},   {0.23, 2.02, -1.12, 1.13}, {0.31, 38.67, 0.50, 2.37}}}},
});
// clang-format on

}  // namespace

void make_memorizing(FilterPolicy& policy) {
  policy.weighers = {{WeigherKind::instance_count, -1}};
  policy.subset_size = 1;
  policy.skips = true;
}

std::vector<Choice> prefab_policy_choices() {
  std::vector<Choice> choices;
  for (const PrefabPolicy& prefab : prefab_policies()) choices.emplace_back(prefab.name);
  return choices;
}

std::vector<Choice> prefab_failure_choices() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    for (const FittedSystem& system : fitted_systems) {
      for (const FittedLaw& law : fitted_laws) all.push_back(fmt("{}{}", system.name, law.suffix));
    }
    return all;
  }();
  return {names.begin(), names.end()};
}

FilterPolicy prefab_policy(std::string_view name) {
  const auto prefab = std::ranges::find(prefab_policies(), name, &PrefabPolicy::name);
  invariant(prefab != prefab_policies().end(), "a prefab policy has no definition");
  FilterPolicy policy{.filters = {{FilterKind::vcpu}, {FilterKind::ram}}, .weighers = prefab->weighers};
  if (prefab->filters_gpus) policy.filters.push_back({FilterKind::vgpu});
  if (prefab->adjust != nullptr) prefab->adjust(policy);
  return policy;
}

SampledFailures prefab_failures(std::string_view name) {
  const auto system = std::ranges::find_if(fitted_systems, [&](auto& each) { return name.starts_with(each.name); });
  const auto fit = std::ranges::find_if(fitted_laws, [&](auto& each) { return name.ends_with(each.suffix); });
  invariant(system != fitted_systems.end() && fit != fitted_laws.end(), "a prefab failure model has no definition");
  const std::array<double, 4>& values = system->parameters[static_cast<std::size_t>(fit - fitted_laws.begin())];
  return {{fit->law, values[0], values[1]}, {fit->law, values[2], values[3]}, {Law::uniform, 0, 1}};
}

}  // namespace rackcast
