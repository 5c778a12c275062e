#include "results/report/study_page.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "base/text.hpp"
#include "results/report/shown_runs.hpp"

namespace rackcast {
namespace {

constexpr std::size_t most_shown_runs = 10'000;
constexpr std::size_t most_bytes_of_runs = 5'000'000;

// Each distinct value once, and for each run its number.
void put_setting(JsonWriter& json, const Column& column, const SettingLabel& words, std::span<const std::size_t> rows) {
  json.begin_object().key("name").value(column.name).key("label").value(words.label).key("unit").value(words.unit);
  json.key("is_number").value(column.kind == CellKind::number);
  std::unordered_map<std::string, std::size_t> codes_by_text;
  std::unordered_map<std::string, std::size_t> uses_of_label;
  std::vector<std::size_t> codes;
  json.key("values").begin_list();
  for (const std::size_t row : rows) {
    const auto [known, is_new] = codes_by_text.try_emplace(setting_text(column, row), codes_by_text.size());
    codes.push_back(known->second);
    if (!is_new) continue;
    // Different values can have one label, such as files of one name in two folders.
    std::string label = page_label(known->first);
    if (const std::size_t uses = ++uses_of_label[label]; uses > 1) label += fmt(" #{}", uses);
    json.value(column.is_null(row) ? std::nullopt : std::optional(label));
  }
  json.end_list().key("codes").begin_list();
  for (const std::size_t code : codes | std::views::take(codes_by_text.size() > 1 ? codes.size() : 1)) json.value(code);
  json.end_list().end_object();
}

// With every digit. One value stands for all if they are equal.
void put_figure_column(JsonWriter& json, const Column& column, std::span<const std::size_t> rows) {
  const auto value_at = [&](std::size_t row) {
    return column.is_null(row) ? std::nullopt : std::optional(column.number(row));
  };
  const bool is_constant = std::ranges::all_of(rows, [&](auto row) { return value_at(row) == value_at(rows[0]); });
  json.key(column.name).begin_list();
  for (const std::size_t row : is_constant ? rows.first(1) : rows) json.value(value_at(row));
  json.end_list();
}

std::string runs_json(const StudyPage& page, const Baseline& baseline, std::span<const std::size_t> rows) {
  JsonWriter json(JsonWriter::Layout::compact);
  json.begin_object().key("count").value(rows.size()).key("settings").begin_list();
  for (std::size_t index = 0; index < page.settings.size(); ++index) {
    put_setting(json, page.summary.columns[index], page.settings[index], rows);
  }
  json.end_list().key("figures").begin_object();
  for (const SummaryColumn& figure : summary_columns()) {
    if (const Column* column = page.summary.find(figure.name)) put_figure_column(json, *column, rows);
  }
  json.end_object().key("baselines").begin_list();
  for (const std::size_t row : rows) json.value(std::ranges::lower_bound(rows, baseline.row_for(row)) - rows.begin());
  return json.end_list().end_object().text();
}

void put_figure_labels(JsonWriter& json) {
  auto figures = std::ranges::to<std::vector>(summary_columns());
  std::ranges::stable_sort(figures, {}, &SummaryColumn::topic);
  json.key("figures").begin_list();
  for (const SummaryColumn& figure : figures) {
    json.begin_object().key("key").value(figure.name).key("label").value(figure.label).key("unit").value(figure.unit);
    json.key("meaning").value(figure.meaning).key("less_is_better").value(figure.goal == SummaryColumn::Goal::less);
    json.end_object();
  }
  json.end_list().key("negligible_work_lost_share").value(negligible_work_lost_share);
}

void refuse_figures_that_are_text(const SummaryTable& summary) {
  for (const SummaryColumn& figure : summary_columns()) {
    const Column* column = summary.find(figure.name);
    if (column != nullptr && !column->texts.empty()) {
      throw InputError(fmt("the summary's column {} holds text; it must hold numbers", figure.name));
    }
  }
}

}  // namespace

void write_study_page(const StudyPage& page, const std::filesystem::path& file) {
  refuse_figures_that_are_text(page.summary);
  const std::size_t seeds = rows_per_scenario(page.summary);
  const Baseline baseline(page.summary, page.baseline);
  const auto charted = std::ranges::to<std::vector>(std::views::keys(page.charts));
  std::vector<std::size_t> rows;
  std::string runs;
  for (std::size_t room = most_shown_runs;; room /= 2) {
    rows = choose_shown_runs(page.summary, baseline, charted, room);
    runs = runs_json(page, baseline, rows);
    // A "<" takes six bytes in the page.
    const auto bytes = runs.size() + (5 * static_cast<std::size_t>(std::ranges::count(runs, '<')));
    if (bytes <= most_bytes_of_runs || room == 0) break;
  }
  JsonWriter json = begin_page("study", page.title, page.warnings);
  json.key("run_count").value(page.summary.rows()).key("seed_count").value(seeds);
  json.key("baseline").value(page_label(baseline.label()));
  json.key("is_one_baseline").value(baseline.is_one_scenario());
  put_figure_labels(json);
  json.key("runs").raw(runs).key("digests").begin_object();
  for (const auto& [row, charts] : page.charts) {
    json.key(std::to_string(std::ranges::lower_bound(rows, row) - rows.begin())).raw(charts);
  }
  json.end_object();
  write_page(std::move(json), file);
}

}  // namespace rackcast
