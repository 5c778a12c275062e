#include "results/report/plan_data.hpp"

namespace rackcast {
namespace {

constexpr std::size_t most_bytes_of_cost_bases = 200'000;
constexpr std::size_t most_shown_period_rows = 2000;

void put_cost_bases(JsonWriter& json, const PlanData& plan) {
  json.key("cost_bases").begin_object();
  std::size_t bytes = 0;
  for (const PlanData::FirstRun& run : plan.first_runs) {
    bytes += run.cost_basis.size();
    if (bytes > most_bytes_of_cost_bases) break;
    if (!run.cost_basis.empty()) json.key(std::to_string(run.scenario)).raw(run.cost_basis);
  }
  json.end_object();
}

void put_periods(JsonWriter& json, const PlanData& plan, std::string_view currency) {
  json.key("periods").begin_object().key("noun").value(plan.period).key("columns").begin_list();
  for (const PeriodColumn& column : period_columns) {
    const bool is_money = column.figure == &PeriodRow::energy_cost;
    json.begin_object().key("key").value(column.name).key("label").value(column.label);
    json.key("unit").value(is_money ? currency : column.unit).end_object();
  }
  json.end_list().key("rows").begin_object();
  std::size_t rows = 0;
  for (const PlanData::FirstRun& run : plan.first_runs) {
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

void put_plan_data(JsonWriter& json, const PlanData& plan, std::string_view currency) {
  json.key("currency").value(currency);
  put_cost_bases(json, plan);
  if (!plan.period.empty()) put_periods(json, plan, currency);
}

}  // namespace rackcast
