#include "results/report/baseline.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/number_text.hpp"
#include "base/text.hpp"

namespace rackcast {
namespace {

bool has_setting(const Column& column, std::size_t row, std::string_view value) {
  const std::string text = setting_text(column, row);
  if (text == value || text == fmt("\"{}\"", value)) return true;
  const std::optional<double> number = whole_text_as<double>(value);
  return number && number == whole_text_as<double>(text);
}

std::string listed_choices(std::string_view written, const std::vector<std::string>& choices) {
  constexpr std::size_t most_listed = 12;
  const std::vector<std::string_view> views(choices.begin(), choices.end());
  std::vector<std::string> listed;
  for (const std::string& choice : std::span(choices).first(std::min(choices.size(), most_listed))) {
    listed.push_back(fmt("\"{}\"", choice));
  }
  const auto nearest = nearest_spelling(written, views);
  return fmt("there are {}{}{}", join(listed, ", "), choices.size() > most_listed ? " and more" : "",
             nearest ? fmt("; did you mean \"{}\"?", *nearest) : "");
}

// By its whole path, or by last keys that no other has.
const Column& baseline_column(const SummaryTable& summary, std::string_view path) {
  std::vector<std::string> names;
  std::vector<const Column*> ending_so;
  for (const Column* column = &summary.at("seed") + 1; column < &summary.at("hosts"); ++column) {
    if (column->name == path) return *column;
    if (column->name.ends_with(fmt(".{}", path))) ending_so.push_back(column);
    names.push_back(column->name);
  }
  if (ending_so.size() == 1) return *ending_so[0];
  throw InputError(fmt("the baseline's path {} names {} setting of this study; {}", in_quotes(path),
                       ending_so.empty() ? "no" : "more than one", listed_choices(path, names)));
}

}  // namespace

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

std::string setting_text(const Column& column, std::size_t row) {
  if (column.is_null(row)) return "null";
  if (column.kind == CellKind::flag) return column.integers[row] != 0 ? "true" : "false";
  return column.text(row);
}

Baseline::Baseline(const SummaryTable& summary, std::string_view written) {
  if (const std::size_t sign = written.find('='); sign != std::string_view::npos) {
    choose_value(baseline_column(summary, trim(written.substr(0, sign))), trim(written.substr(sign + 1)));
    return;
  }
  stride_ = rows_per_scenario(summary);
  values_ = summary.rows() / stride_;
  position_ = whole_text_as<std::size_t>(trim(written)).value_or(values_);
  if (position_ >= values_) {
    throw InputError(
        fmt("the baseline is {}; it must be a scenario from 0 to {}, or PATH=VALUE", in_quotes(written), values_ - 1));
  }
  label_ = fmt("scenario {}", position_);
  is_one_scenario_ = true;
}

void Baseline::choose_value(const Column& column, std::string_view value) {
  const std::size_t rows = column.size();
  std::vector<std::string> values{setting_text(column, 0)};
  while (stride_ < rows && setting_text(column, stride_) == values[0]) ++stride_;
  for (std::size_t row = stride_; row < rows && setting_text(column, row) != values[0]; row += stride_) {
    values.push_back(setting_text(column, row));
  }
  values_ = values.size();
  bool is_a_list = rows % (stride_ * values_) == 0;
  for (std::size_t row = 0; is_a_list && row < rows; ++row) {
    is_a_list = setting_text(column, row) == values[(row / stride_) % values_];
  }
  std::vector<std::size_t> matches;
  for (std::size_t position = 0; position < values_; ++position) {
    if (has_setting(column, position * stride_, value)) matches.push_back(position);
  }
  if (!is_a_list || matches.size() > 1) {
    throw InputError(
        fmt("{} has the same label for different settings, so it cannot pair the runs; give a swept path "
            "or a scenario as the baseline",
            column.name));
  }
  if (matches.empty()) {
    throw InputError(fmt("no run has {} as its {}; {}", in_quotes(value), column.name, listed_choices(value, values)));
  }
  position_ = matches[0];
  label_ = fmt("{} = {}", column.name, values[position_]);
}

}  // namespace rackcast
