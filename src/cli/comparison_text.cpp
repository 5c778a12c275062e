#include "cli/comparison_text.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "cli/text_table.hpp"

namespace rackcast::cli {
namespace {

// The labels of one column mostly differ at their ends, so a long label loses its beginning.
std::string shortened_label(const RunSettingValue& value) {
  constexpr std::size_t widest_label = 36;
  const std::string& text = value.label;
  if (value.is_null) return "-";
  if (text.size() <= widest_label) return text;
  std::size_t first = text.size() - widest_label + 3;
  while (first < text.size() && !starts_character(text[first])) ++first;
  return "..." + text.substr(first);
}

// If two labels would become one, all stay whole.
std::vector<std::string> printed_labels(const RunSetting& setting) {
  std::vector<std::string> labels(setting.values.size());
  std::ranges::transform(setting.values, labels.begin(), shortened_label);
  std::vector<std::string> sorted = labels;
  std::ranges::sort(sorted);
  const bool lose_keys = std::ranges::any_of(setting.values, [](auto& value) { return value.text.starts_with('{'); });
  if (!lose_keys && std::ranges::adjacent_find(sorted) == sorted.end()) return labels;
  std::ranges::transform(setting.values, labels.begin(), [](auto& value) { return value.is_null ? "-" : value.label; });
  return labels;
}

std::string percent_text(std::optional<double> change) {
  if (!change) return "-";
  if (*change == 0) return "0%";
  return std::abs(*change) < 0.01 ? fmt("{:+.1g}%", *change) : fmt("{:+.2f}%", *change);
}

std::string mean_text(const Estimate& estimate, std::string_view ending) {
  if (!estimate.mean) return "-";
  const double margin = estimate.high.value_or(*estimate.mean) - *estimate.mean;
  return fmt("{}{}{}", readable(*estimate.mean), margin > 0 ? fmt(" ± {}", readable(margin)) : "", ending);
}

std::string change_text(const Estimate& change) {
  const double margin = change.high ? *change.high - *change.mean : 0;
  return margin > 0 ? fmt("{} ± {:.2f}", percent_text(change.mean), margin) : percent_text(change.mean);
}

std::string span_text(double seconds) {
  const auto [unit, size] = seconds >= 3 * 86'400 ? std::pair("d", 86'400)
                            : seconds >= 3600     ? std::pair("h", 3600)
                                                  : std::pair("s", 1);
  return fmt("{} {}", readable(seconds / size), unit);
}

std::string span_line(const ComparedStudy& study) {
  if (!study.has_net_figures()) return "These results have no net figures, so each run is charged until its own end.\n";
  const Column& spans = study.summary().at("accounted_s");
  double shortest = spans.number(0);
  double longest = shortest;
  for (std::size_t row = 0; row < spans.size(); ++row) {
    shortest = std::min(shortest, spans.number(row));
    longest = std::max(longest, spans.number(row));
  }
  if (shortest == longest) return fmt("Net figures charge every run for the same {}.\n", span_text(longest));
  return fmt("Net figures charge the runs for {} to {}; see accounted_s.\n", span_text(shortest), span_text(longest));
}

bool is_yearly(const ComparedFigure& figure) { return figure.column->name.contains("_per_year"); }

bool is_net(const ComparedFigure& figure) {
  return std::ranges::contains(net_figures, figure.column->name, &NetFigure::name);
}

}  // namespace

std::string currency_after(const SummaryColumn& figure, std::string_view currency) {
  return figure.topic == SummaryColumn::Topic::cost && !currency.empty() ? fmt(" {}", currency) : "";
}

std::string compared_rows_text(const Comparison& comparison, std::size_t count) {
  std::vector<TextRow> rows(count + 1);
  std::string alignment;
  const auto add = [&](std::string_view heading, char side, const auto& text_of) {
    rows[0].emplace_back(heading);
    alignment += side;
    for (std::size_t row = 0; row < count; ++row) rows[row + 1].push_back(text_of(row));
  };
  add("scenario", 'r', [&](std::size_t row) { return std::to_string(comparison.scenarios[row]); });
  for (const RunSetting* setting : comparison.settings) {
    if (setting->lists == 0 || setting->is_part_of_named_list) continue;
    const std::vector<std::string> labels = printed_labels(*setting);
    add(setting->short_name, setting->column->kind == CellKind::number ? 'r' : 'l',
        [&](std::size_t row) { return labels[setting->codes[comparison.scenarios[row]]]; });
  }
  for (const ComparedFigure& figure : comparison.figures) {
    const std::string ending = currency_after(*figure.column, comparison.currency);
    add(figure.column->name, 'r', [&](std::size_t row) { return mean_text(figure.values[row], ending); });
    if (figure.spread.rows == 0) continue;
    add("change", 'r', [&](std::size_t row) { return change_text(figure.changes_pct[row]); });
  }
  return text_table(rows, alignment);
}

std::string spread_text(const Comparison& comparison) {
  std::vector<TextRow> rows{{"change of", "lowest", "25%", "median", "75%", "highest", "below 0"}};
  for (const ComparedFigure& figure : comparison.figures) {
    const ChangeSpread& spread = figure.spread;
    if (spread.rows == 0) continue;
    rows.push_back({std::string(figure.column->name), percent_text(spread.min), percent_text(spread.p25),
                    percent_text(spread.median), percent_text(spread.p75), percent_text(spread.max),
                    fmt("{} of {}", with_thousands(spread.below_zero), with_thousands(spread.rows))});
  }
  return rows.size() == 1 ? "" : "\n" + text_table(rows, "lrrrrrr");
}

std::string terms_text(const ComparedStudy& study, const Comparison& comparison) {
  std::string text = "\n";
  if (comparison.runs_per_row > 1) {
    text += fmt("Each row is the mean of {}, ± its 95% interval.\n", count_of(comparison.runs_per_row, "run"));
  }
  if (!comparison.baseline.empty()) text += fmt("Changes are against {}.\n", printable(comparison.baseline));
  if (std::ranges::none_of(comparison.figures, is_yearly)) return text + span_line(study);
  text += "Yearly figures are scaled from the time in which tasks are submitted.\n";
  return std::ranges::any_of(comparison.figures, is_net) ? text + span_line(study) : text;
}

}  // namespace rackcast::cli
