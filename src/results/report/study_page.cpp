#include "results/report/study_page.hpp"

#include <algorithm>
#include <ranges>
#include <vector>

#include "results/report/page.hpp"
#include "results/report/run_data.hpp"
#include "results/report/shown_runs.hpp"

namespace rackcast {
namespace {

constexpr std::size_t most_bytes_of_cost_bases = 200'000;
constexpr std::size_t most_shown_period_rows = 2000;

void put_figure_labels(JsonWriter& json, std::string_view currency) {
  auto figures = std::ranges::to<std::vector>(summary_columns());
  std::ranges::stable_sort(figures, {}, &SummaryColumn::topic);
  json.key("figures").begin_list();
  for (const SummaryColumn& figure : figures) {
    json.begin_object().key("key").value(figure.name).key("label").value(figure.label);
    json.key("unit").value(figure.unit_in(currency)).key("meaning").value(figure.meaning);
    json.key("less_is_better").value(figure.goal == SummaryColumn::Goal::less).end_object();
  }
  json.end_list().key("negligible_work_lost_share").value(negligible_work_lost_share);
}

// The cost bases and the periods are those of the first scenarios, as many as the page has room for.
void put_cost_bases(JsonWriter& json, const StudyPage& page) {
  json.key("cost_bases").begin_object();
  std::size_t bytes = 0;
  for (const FirstRun& run : page.first_runs) {
    bytes += run.cost_basis.size();
    if (bytes > most_bytes_of_cost_bases) break;
    if (!run.cost_basis.empty()) json.key(std::to_string(run.scenario)).raw(run.cost_basis);
  }
  json.end_object();
}

void put_periods(JsonWriter& json, const StudyPage& page, std::string_view currency) {
  json.key("periods").begin_object().key("noun").value(page.period).key("columns").begin_list();
  for (const PeriodColumn& column : period_columns) {
    const bool is_money = column.figure == &PeriodRow::energy_cost;
    json.begin_object().key("key").value(column.name).key("label").value(column.label);
    json.key("unit").value(is_money ? currency : column.unit).end_object();
  }
  json.end_list().key("rows").begin_object();
  std::size_t rows = 0;
  for (const FirstRun& run : page.first_runs) {
    rows += run.periods.size();
    if (rows > most_shown_period_rows) break;
    json.key(std::to_string(run.scenario)).begin_list();
    for (const PeriodRow& row : run.periods) {
      json.begin_list().value(in_seconds(row.start));
      for (const PeriodColumn& column : period_columns) json.value(row.*column.figure);
      json.end_list();
    }
    json.end_list();
  }
  json.end_object().end_object();
}

}  // namespace

void write_study_page(const StudyPage& page, const std::filesystem::path& file) {
  const Recommendations recommendations(page.study);
  JsonWriter json = begin_page("study", page.title, page.warnings);
  const std::string& currency = page.study.summary().notes.currency;
  json.key("run_count").value(page.study.summary().rows()).key("seed_count").value(page.study.seeds());
  json.key("baseline").value(page_label(page.baseline.label()));
  json.key("is_one_baseline").value(page.baseline.is_one_scenario());
  put_figure_labels(json, currency);
  json.key("currency").value(currency);
  put_cost_bases(json, page);
  if (!page.period.empty()) put_periods(json, page, currency);
  put_group_data(json, page.groups);
  json.key("burdens").list(recommendations.burdens()).key("headlines").begin_object();
  for (const auto& [figure, scenario] : recommendations.headlines()) json.key(figure).value(scenario);
  json.end_object().key("runs").raw(run_data_of(page, recommendations)).key("digests").begin_object();
  for (const auto& [row, charts] : page.charts) json.key(std::to_string(row)).raw(charts);
  json.end_object();
  write_page(std::move(json), file);
}

}  // namespace rackcast
