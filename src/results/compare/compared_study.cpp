#include "results/compare/compared_study.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/text.hpp"
#include "results/compare/amounts.hpp"
#include "results/compare/value_labels.hpp"

namespace rackcast {
namespace {

std::size_t rows_per_scenario(const SummaryTable& summary) {
  const std::vector<std::int64_t>& scenarios = summary.at("scenario").integers;
  const auto seeds = static_cast<std::size_t>(std::ranges::count(scenarios, 0));
  bool is_whole = seeds > 0 && scenarios.size() % seeds == 0;
  for (std::size_t row = 0; is_whole && row < scenarios.size(); ++row) {
    is_whole = std::cmp_equal(scenarios[row], row / seeds);
  }
  if (!is_whole) throw InputError("the summary does not have one row for each scenario and seed, in order");
  return seeds;
}

bool holds_same_cell(const Column& column, std::size_t row, std::size_t other) {
  if (column.is_null(row) || column.is_null(other)) return column.is_null(row) == column.is_null(other);
  if (!column.texts.empty()) return column.texts[row] == column.texts[other];
  return column.reals.empty() ? column.integers[row] == column.integers[other]
                              : column.reals[row] == column.reals[other];
}

void interpret_texts(RunSetting& setting) {
  label_values(setting.values);
  for (RunSettingValue& value : setting.values) value.amount = amount_in(without_quotes(value.text), setting.unit);
}

RunSetting decoded_setting(const Column& column, std::size_t seeds, std::string_view unit) {
  RunSetting setting{.column = &column, .unit = unit};
  std::unordered_map<std::string, std::uint32_t> code_of_text;
  for (std::size_t row = 0; row < column.size(); row += seeds) {
    if (row > 0 && holds_same_cell(column, row, row - seeds)) {
      setting.codes.push_back(setting.codes.back());
      continue;
    }
    // The first letter keeps a null apart from the text "null".
    const bool is_null = column.is_null(row);
    const auto [known, is_new] =
        code_of_text.try_emplace((is_null ? "-" : "+") + setting_text(column, row), code_of_text.size());
    if (is_new) setting.values.push_back({.first_row = row, .is_null = is_null, .text = known->first.substr(1)});
    setting.codes.push_back(known->second);
  }
  interpret_texts(setting);
  return setting;
}

// Summaries of release 0.2.0 do not note their lists. There, a column that goes through all its values again and again
// shows where a list begins and ends. Neighbouring lists without a column become one, which no setting can tell apart.
std::vector<std::size_t> list_sizes_shown_by(std::span<const RunSetting> settings, std::size_t scenarios) {
  std::set<std::size_t> strides{1, scenarios};
  for (const RunSetting& setting : settings) {
    const auto stride = static_cast<std::size_t>(std::ranges::find(setting.codes, 1U) - setting.codes.begin());
    const SweepList list{stride, setting.values.size()};
    bool is_a_list = scenarios % (list.stride * list.size) == 0;
    for (std::size_t scenario = 0; is_a_list && scenario < scenarios; ++scenario) {
      is_a_list = setting.codes[scenario] == list.entry_in(scenario);
    }
    if (is_a_list) strides.insert({list.stride, list.stride * list.size});
  }
  std::vector<std::size_t> sizes;
  for (auto stride = strides.rbegin(); *stride > 1; ++stride) sizes.push_back(*stride / *std::next(stride));
  return sizes;
}

bool make_up(std::span<const std::size_t> list_sizes, std::size_t scenarios) {
  return std::ranges::all_of(list_sizes, [](std::size_t size) { return size > 1; }) &&
         std::reduce(list_sizes.begin(), list_sizes.end(), 1.0, std::multiplies<double>()) ==
             static_cast<double>(scenarios);
}

bool changes_with(const RunSetting& setting, SweepList list) {
  const std::span codes(setting.codes);
  const std::size_t span = list.stride * list.size;
  for (std::size_t first = 0; first < codes.size(); first += span) {
    const auto block = codes.subspan(first, span);
    if (!std::ranges::equal(block.first(span - list.stride), block.subspan(list.stride))) return true;
  }
  return false;
}

bool ends_in_keys(std::string_view path, std::string_view keys) {
  return path == keys || path.ends_with(fmt(".{}", keys));
}

std::string without_positions(std::string path) {
  for (std::size_t open = path.find('['); open != std::string::npos; open = path.find('[')) {
    path.erase(open, std::min(path.find(']', open), path.size()) + 1 - open);
  }
  return path;
}

// A short name must not be that of a figure either, since a condition would take it for the figure.
std::string short_name_of(std::string_view path, std::span<const RunSetting> settings) {
  for (std::size_t dot = path.rfind('.'); dot != std::string::npos && dot > 0; dot = path.rfind('.', dot - 1)) {
    const std::string_view keys = path.substr(dot + 1);
    const auto ends_alike = [&](const RunSetting& other) { return ends_in_keys(other.name(), keys); };
    if (keys != "times" && std::ranges::count_if(settings, ends_alike) == 1 &&
        !std::ranges::contains(summary_columns(), keys, &SummaryColumn::name)) {
      return std::string(keys);
    }
  }
  return std::string(path);
}

// The paths of a named list follow its column of labels, which is the only swept one without a dot.
void mark_parts_of_named_lists(std::span<RunSetting> settings) {
  const auto last_label = std::ranges::find(settings, "checkpoint_model", &RunSetting::name);
  ListSet named = 0;
  for (auto setting = std::min(last_label + 1, settings.end()); setting != settings.end(); ++setting) {
    if (!setting->name().contains('.')) {
      named |= setting->lists;
    } else {
      setting->is_part_of_named_list = setting->lists != 0 && (setting->lists & ~named) == 0;
    }
  }
}

}  // namespace

std::string setting_text(const Column& column, std::size_t row) {
  if (column.is_null(row)) return "null";
  if (column.kind == CellKind::flag) return column.integers[row] != 0 ? "true" : "false";
  return column.text(row);
}

std::string listed_choices(std::string_view written, std::span<const std::string_view> choices) {
  constexpr std::size_t most_listed = 12;
  std::vector<std::string> listed;
  for (const std::string_view choice : choices.first(std::min(choices.size(), most_listed))) {
    listed.push_back(in_quotes(choice));
  }
  return fmt("there are {}{}{}", join(listed, ", "), choices.size() > most_listed ? " and more" : "",
             did_you_mean(nearest_spelling(written, choices).transform(in_quotes)));
}

ComparedStudy::ComparedStudy(const SummaryTable& summary, const UnitOfSetting& unit_of)
    : summary_(&summary), seeds_(rows_per_scenario(summary)), scenarios_(summary.rows() / seeds_) {
  bool is_setting = true;
  for (const Column& column : summary.columns) {
    const bool is_figure = std::ranges::contains(summary_columns(), column.name, &SummaryColumn::name);
    if (is_figure && !column.texts.empty()) {
      throw InputError(fmt("the summary's column {} holds text; it must hold numbers", column.name));
    }
    is_setting = is_setting && !is_figure && column.name != "memory_unit";
    if (!is_setting || column.name == "scenario" || column.name == "seed") continue;
    settings_.push_back(decoded_setting(column, seeds_, unit_of(column.name)));
  }
  std::vector<std::size_t> sizes = summary.notes.list_sizes;
  if (!make_up(sizes, scenarios())) sizes = list_sizes_shown_by(settings_, scenarios());
  if (!make_up(sizes, scenarios())) throw InputError("the summary's scenarios are not all combinations of some lists");
  for (std::size_t stride = scenarios(); const std::size_t size : sizes) lists_.push_back({stride /= size, size});
  for (RunSetting& setting : settings_) {
    setting.short_name = short_name_of(setting.name(), settings_);
    for (std::size_t list = 0; list < lists_.size(); ++list) {
      if (changes_with(setting, lists_[list])) setting.lists |= ListSet{1} << list;
    }
  }
  mark_parts_of_named_lists(settings_);
}

const RunSetting* ComparedStudy::find_setting(std::string_view name) const {
  const std::string keys = to_lower(name);
  std::vector<const RunSetting*> found;
  for (const RunSetting& setting : settings_) {
    const std::string path = to_lower(setting.name());
    if (path == keys) return &setting;
    if (ends_in_keys(path, keys) || ends_in_keys(without_positions(path), keys)) found.push_back(&setting);
  }
  if (found.size() <= 1) return found.empty() ? nullptr : found[0];
  std::vector<std::string_view> names;
  names.reserve(found.size());
  for (const RunSetting* setting : found) names.push_back(setting->short_name);
  throw InputError(fmt("{} names more than one setting of this study: {}", in_quotes(name), join(names, ", ")));
}

const RunSetting& ComparedStudy::setting(std::string_view name) const {
  if (const RunSetting* found = find_setting(name)) return *found;
  std::vector<std::string_view> names;
  names.reserve(settings_.size());
  for (const RunSetting& known : settings_) names.push_back(name.contains('[') ? known.name() : known.short_name);
  throw InputError(fmt("{} names no setting of this study; {}", in_quotes(name), listed_choices(name, names)));
}

std::size_t ComparedStudy::with_first_entries(std::size_t scenario, ListSet lists) const {
  for (std::size_t list = 0; lists != 0; ++list, lists >>= 1U) {
    if ((lists & 1U) != 0) scenario -= lists_[list].entry_in(scenario) * lists_[list].stride;
  }
  return scenario;
}

void ComparedStudy::replace_texts(const std::function<std::string(const std::string&)>& new_text_of) {
  for (RunSetting& setting : settings_) {
    for (RunSettingValue& value : setting.values) value.text = new_text_of(value.text);
    interpret_texts(setting);
  }
}

bool ComparedStudy::has_figure(std::string_view name) const {
  const Column* column = summary_->find(name);
  return column != nullptr && (column->is_present.empty() || std::ranges::contains(column->is_present, 1));
}

std::vector<bool> ComparedStudy::has_unplaceable_tasks() const {
  std::vector<bool> by_row(summary_->rows());
  if (!summary_->notes.unplaceable_rows) return by_row;
  for (const std::size_t row : *summary_->notes.unplaceable_rows) {
    if (row < by_row.size()) by_row[row] = true;
  }
  return by_row;
}

}  // namespace rackcast
