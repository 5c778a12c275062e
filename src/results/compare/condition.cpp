#include "results/compare/condition.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "base/text.hpp"
#include "results/compare/amounts.hpp"

namespace rackcast {
namespace {

constexpr auto relation_signs = std::to_array<std::string_view>({"<", "<=", ">", ">=", "=", "!="});
constexpr std::string_view letters_of_signs = "<>=!";

}  // namespace

std::string_view sign_of(Relation relation) { return relation_signs[static_cast<std::size_t>(relation)]; }

Relation opposite_of(Relation relation) {
  using enum Relation;
  return std::array{at_least, greater, at_most, less, unequal, equal}[static_cast<std::size_t>(relation)];
}

std::string Condition::text() const { return fmt("{}{}{}", name, sign_of(relation), value); }

Condition parse_condition(std::string_view text) {
  const std::size_t first = std::min(text.find_first_of(letters_of_signs), text.size());
  const std::size_t end = std::min(text.find_first_not_of(letters_of_signs, first), text.size());
  const auto sign = std::ranges::find(relation_signs, text.substr(first, end - first));
  const std::string_view name = trim(text.substr(0, first));
  const std::string_view value = trim(text.substr(end));
  if (sign == relation_signs.end() || name.empty() || value.empty()) {
    throw InputError(
        "it must be a name, one of < <= > >= = !=, and a value, all in quotes, such as 'wait_p95_s<=10min'");
  }
  return {std::string(name), static_cast<Relation>(sign - relation_signs.begin()), std::string(without_quotes(value))};
}

bool Bound::holds_for(std::optional<double> number) const {
  if (!number || std::isnan(*number)) return false;
  const bool is_below = *number < limit;
  const bool is_above = *number > limit;
  const bool is_equal = !is_below && !is_above;
  return std::array{is_below, !is_above, is_above, !is_below, is_equal, !is_equal}[static_cast<std::size_t>(relation)];
}

bool Bound::holds_within_rounding(std::optional<double> number) const {
  return holds_for(number && std::abs(*number - limit) <= 1e-12 * std::abs(limit) ? limit : number);
}

Bound bound_of(const Condition& condition, std::string_view unit) {
  if (const std::optional<double> limit = amount_in(condition.value, unit)) return {condition.relation, *limit};
  std::string rule = fmt("a number of {}, or one with a unit of that kind", unit);
  if (unit.empty()) rule = "a plain number";
  if (unit == "share") rule = "a share, such as 0.05 or 5%";
  throw InputError(fmt("its value {} must be {}", in_quotes(condition.value), rule));
}

const SummaryColumn* find_figure(std::string_view name) {
  const auto found = std::ranges::find_if(
      summary_columns(), [&](const SummaryColumn& column) { return equal_ignoring_case(column.name, name); });
  return found == summary_columns().end() ? nullptr : &*found;
}

const SummaryColumn& figure_called(std::string_view name) {
  if (const SummaryColumn* figure = find_figure(name)) return *figure;
  std::vector<std::string_view> names;
  for (const SummaryColumn& column : summary_columns()) names.push_back(column.name);
  const std::string hint = did_you_mean(name, names);
  throw InputError(fmt("{} is no figure of the summary{}", in_quotes(name),
                       hint.empty() ? fmt("; those are {}", join(names, ", ")) : hint));
}

std::vector<bool> values_that_meet(const Condition& condition, const RunSetting& setting) {
  const bool is_equality = condition.relation == Relation::equal || condition.relation == Relation::unequal;
  const bool holds_amounts = std::ranges::any_of(setting.values, [](auto& value) { return value.amount.has_value(); });
  const auto is_named = [&](const RunSettingValue& value) {
    return value.label == condition.value || value.text == condition.value;
  };
  std::vector<bool> meets;
  // A value is its amount where it has one, so that "2 kW" and 2000 are equal. Labels such as "07" and "7" are not.
  const bool goes_by_name = setting.unit.empty() || !amount_in(condition.value, setting.unit);
  if (is_equality && goes_by_name && std::ranges::any_of(setting.values, is_named)) {
    for (const RunSettingValue& value : setting.values) {
      meets.push_back(is_named(value) == (condition.relation == Relation::equal));
    }
    return meets;
  }
  if (is_equality && (!holds_amounts || !amount_in(condition.value, setting.unit))) {
    throw InputError(lack_of_value(condition.value, setting));
  }
  if (!holds_amounts) throw InputError(fmt("{} holds text, which only = and != compare", setting.short_name));
  const Bound bound = bound_of(condition, setting.unit);
  for (const RunSettingValue& value : setting.values) {
    meets.push_back(value.amount ? bound.holds_within_rounding(value.amount) : bound.relation == Relation::unequal);
  }
  return meets;
}

std::string lack_of_value(std::string_view value, const RunSetting& setting) {
  std::vector<std::string_view> labels;
  labels.reserve(setting.values.size());
  for (const RunSettingValue& known : setting.values) labels.push_back(known.label);
  return fmt("no run has {} as its {}; {}", in_quotes(value), setting.name(), listed_choices(value, labels));
}

}  // namespace rackcast
