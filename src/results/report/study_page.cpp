#include "results/report/study_page.hpp"

#include <algorithm>
#include <ranges>
#include <vector>

#include "results/report/page.hpp"
#include "results/report/run_data.hpp"
#include "results/report/shown_runs.hpp"

namespace rackcast {
namespace {

void put_figure_labels(JsonWriter& json, std::string_view currency) {
  auto figures = std::ranges::to<std::vector>(summary_columns());
  std::ranges::stable_sort(figures, {}, &SummaryColumn::topic);
  json.key("figures").begin_list();
  for (const SummaryColumn& figure : figures) {
    json.begin_object()
        .key("key")
        .value(figure.name)
        .key("label")
        .value(figure.label)
        .key("unit")
        .value(figure.unit_in(currency));
    json.key("meaning").value(figure.meaning).key("less_is_better").value(figure.goal == SummaryColumn::Goal::less);
    json.end_object();
  }
  json.end_list().key("negligible_work_lost_share").value(negligible_work_lost_share);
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
  put_plan_data(json, page.plan, currency);
  put_group_data(json, page.groups);
  json.key("burdens").begin_list();
  for (const std::string_view burden : recommendations.burdens()) json.value(burden);
  json.end_list().key("headlines").begin_object();
  for (const auto& [figure, scenario] : recommendations.headlines()) json.key(figure).value(scenario);
  json.end_object().key("runs").raw(run_data_of(page, recommendations)).key("digests").begin_object();
  for (const auto& [row, charts] : page.charts) json.key(std::to_string(row)).raw(charts);
  json.end_object();
  write_page(std::move(json), file);
}

}  // namespace rackcast
