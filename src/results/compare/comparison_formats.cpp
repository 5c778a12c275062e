#include "results/compare/comparison_formats.hpp"

#include <cstddef>
#include <optional>
#include <string_view>

#include "base/text.hpp"
#include "io/json/json_writer.hpp"
#include "io/text/csv_writer.hpp"

namespace rackcast {
namespace {

void put_setting_value(JsonWriter& json, const RunSetting& setting, std::size_t scenario) {
  const RunSettingValue& value = setting.value_in(scenario);
  json.key(setting.name());
  if (value.is_null || setting.column->texts.empty()) {
    json.raw(value.text);
  } else {
    json.value(value.text);
  }
}

void put_compared_row(JsonWriter& json, const Comparison& comparison, std::size_t row) {
  json.begin_object().key("scenario").value(comparison.scenarios[row]).key("runs").value(comparison.runs_per_row);
  json.key("settings").begin_object();
  for (const RunSetting* setting : comparison.settings) put_setting_value(json, *setting, comparison.scenarios[row]);
  json.end_object().key("figures").begin_object();
  for (const ComparedFigure& figure : comparison.figures) {
    const Estimate& value = figure.values[row];
    const Estimate& change = figure.changes_pct[row];
    json.key(figure.column->name).begin_object();
    json.key("mean").value(value.mean).key("low").value(value.low).key("high").value(value.high);
    json.key("change_pct").value(change.mean).key("change_low").value(change.low).key("change_high").value(change.high);
    json.end_object();
  }
  json.end_object().end_object();
}

}  // namespace

std::string comparison_json(const Comparison& comparison) {
  // A study can have a million rows, so each takes one line.
  JsonWriter baseline;
  baseline.value(comparison.baseline.empty() ? std::nullopt : std::optional(comparison.baseline));
  std::string text = fmt(R"({{"baseline": {}, "rows": [)", baseline.text());
  for (std::size_t row = 0; row < comparison.scenarios.size(); ++row) {
    JsonWriter line(JsonWriter::Layout::compact);
    put_compared_row(line, comparison, row);
    text.append(row == 0 ? "\n" : ",\n").append(line.text());
  }
  JsonWriter json;
  json.begin_object();
  for (const ComparedFigure& figure : comparison.figures) {
    const ChangeSpread& spread = figure.spread;
    json.key(figure.column->name).begin_object().key("min").value(spread.min).key("p25").value(spread.p25);
    json.key("median").value(spread.median).key("p75").value(spread.p75).key("max").value(spread.max);
    json.key("below_zero").value(spread.below_zero).key("rows").value(spread.rows).end_object();
  }
  text.append("\n], \"spread\": ").append(json.end_object().text()).append("}\n");
  return text;
}

std::string comparison_csv(const Comparison& comparison) {
  const bool has_intervals = comparison.runs_per_row > 1;
  const bool has_changes = !comparison.baseline.empty();
  CsvWriter csv;
  csv.cell("scenario").cell("runs");
  for (const RunSetting* setting : comparison.settings) csv.cell(setting->name());
  for (const ComparedFigure& figure : comparison.figures) {
    const auto heading = [&](std::string_view ending) { return fmt("{}{}", figure.column->name, ending); };
    csv.cell(heading(""));
    if (has_intervals) csv.cell(heading("_low")).cell(heading("_high"));
    if (has_changes) csv.cell(heading("_change_pct"));
    if (has_changes && has_intervals) csv.cell(heading("_change_low")).cell(heading("_change_high"));
  }
  csv.end_row();
  const auto put_estimate = [&](const Estimate& estimate) {
    csv.cell(estimate.mean);
    if (has_intervals) csv.cell(estimate.low).cell(estimate.high);
  };
  for (std::size_t row = 0; row < comparison.scenarios.size(); ++row) {
    csv.cell(comparison.scenarios[row]).cell(comparison.runs_per_row);
    for (const RunSetting* setting : comparison.settings) {
      write_summary_cell(csv, *setting->column, setting->value_in(comparison.scenarios[row]).first_row);
    }
    for (const ComparedFigure& figure : comparison.figures) {
      put_estimate(figure.values[row]);
      if (has_changes) put_estimate(figure.changes_pct[row]);
    }
    csv.end_row();
  }
  return csv.text();
}

}  // namespace rackcast
