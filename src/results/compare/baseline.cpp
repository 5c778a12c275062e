#include "results/compare/baseline.hpp"

#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "base/number_text.hpp"
#include "base/text.hpp"
#include "results/compare/condition.hpp"

namespace rackcast {
namespace {

// One SETTING=VALUE of a baseline.
struct GivenSetting {
  const RunSetting* setting;
  std::vector<bool> is_given;  // For each value of the setting.
  std::size_t first_code;      // That of the first value which is given.
};

GivenSetting given_setting(const ComparedStudy& study, std::string_view written) {
  Condition condition;
  if (!Problems().attempt([&] { condition = parse_condition(written); }) || condition.relation != Relation::equal) {
    throw InputError(fmt("the baseline is {}; it must be one scenario from 0 to {}, or SETTING=VALUE",
                         in_quotes(written), study.scenarios() - 1));
  }
  const RunSetting& setting = study.setting(condition.name);
  const std::vector<bool> is_given = values_that_meet(condition, setting);
  const auto first = static_cast<std::size_t>(std::ranges::find(is_given, true) - is_given.begin());
  if (first == is_given.size()) throw InputError(lack_of_value(condition.value, setting));
  return {&setting, is_given, first};
}

// The candidate that differs from the scenario in the fewest lists. A value mostly has one candidate. But a charging
// speed of 0 that is a multiple of a capacity of 0 has one for each factor, and then that of the same factor is meant.
std::size_t nearest_candidate(const ComparedStudy& study, std::size_t scenario, std::span<const std::size_t> candidates,
                              std::string_view label) {
  if (candidates.size() == 1) return candidates[0];
  const auto distance_to = [&](std::size_t other) {
    return std::ranges::count_if(study.lists(),
                                 [&](SweepList list) { return list.entry_in(scenario) != list.entry_in(other); });
  };
  const auto nearest = std::ranges::min_element(candidates, {}, distance_to);
  const auto rival = std::ranges::find(nearest + 1, candidates.end(), distance_to(*nearest), distance_to);
  if (rival == candidates.end()) return *nearest;
  throw InputError(
      fmt("the scenarios {} and {} both have {}, so either could be the baseline of scenario {}; give a setting "
          "that tells them apart, such as the name of their list",
          *nearest, *rival, label, scenario));
}

}  // namespace

BaselineRuns::BaselineRuns(const ComparedStudy& study, std::span<const std::string> written)
    : seeds_(study.seeds()), scenarios_(study.scenarios()) {
  const auto number = written.size() == 1 ? whole_text_as<std::size_t>(trim(written[0])) : std::nullopt;
  if (number && *number < study.scenarios()) {
    std::ranges::fill(scenarios_, number);
    return;
  }
  std::vector<GivenSetting> given;
  ListSet lists = 0;
  for (const std::string& text : written) {
    lists |= given.emplace_back(given_setting(study, text)).setting->lists;
    given_.emplace_back(given.back().setting, given.back().first_code);
  }
  const std::string named = label();
  // Scenarios are alike if they differ only in the lists of the given settings.
  std::unordered_map<std::size_t, std::vector<std::size_t>> candidates_by_first_alike;
  for (std::size_t scenario = 0; scenario < scenarios_.size(); ++scenario) {
    if (std::ranges::all_of(given, [&](auto& one) -> bool { return one.is_given[one.setting->codes[scenario]]; })) {
      candidates_by_first_alike[study.with_first_entries(scenario, lists)].push_back(scenario);
    }
  }
  if (candidates_by_first_alike.empty()) throw InputError(fmt("no run has all of {}", named));
  for (std::size_t scenario = 0; scenario < scenarios_.size(); ++scenario) {
    const auto found = candidates_by_first_alike.find(study.with_first_entries(scenario, lists));
    if (found == candidates_by_first_alike.end()) continue;
    scenarios_[scenario] = nearest_candidate(study, scenario, found->second, named);
  }
}

std::string BaselineRuns::label() const {
  if (is_one_scenario()) return fmt("scenario {}", scenarios_[0].value_or(0));
  std::string text;
  for (const auto& [setting, code] : given_) {
    text += fmt("{}{} = {}", text.empty() ? "" : ", ", setting->name(), setting->values[code].label);
  }
  return text;
}

}  // namespace rackcast
