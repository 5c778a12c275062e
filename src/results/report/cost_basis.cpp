#include "results/report/cost_basis.hpp"

#include <cstddef>
#include <optional>
#include <ranges>

#include "io/json/json_writer.hpp"
#include "model/periods.hpp"
#include "results/report/page.hpp"

namespace rackcast {

std::string cost_basis_of(const Scenario& scenario) {
  constexpr std::size_t most_listed_assets = 6;
  const Topology& topology = *scenario.topology;
  const std::optional<YearlyWindow> window = yearly_window_of(*scenario.workload.tasks);
  if (topology.assets.empty() || !window) return "";
  double purchase = 0;
  double depreciation = 0;
  double upkeep = 0;
  for (const Asset& asset : topology.assets) {
    purchase += static_cast<double>(asset.count) * asset.purchase_price;
    depreciation += asset.depreciation_per_year();
    upkeep += asset.upkeep_per_year();
  }
  JsonWriter json(JsonWriter::Layout::compact);
  json.begin_object().key("purchase").value(purchase);
  json.key("depreciation_per_year").value(depreciation).key("upkeep_per_year").value(upkeep);
  json.key("is_energy_priced").value(topology.has_tariff(Signal::price));
  json.key("window_from_s").value(in_seconds(scenario.workload.time_zero + window->from));
  json.key("window_s").value(in_seconds(window->length()));
  json.key("has_more_assets").value(topology.assets.size() > most_listed_assets).key("assets").begin_list();
  for (const Asset& asset : topology.assets | std::views::take(most_listed_assets)) {
    json.begin_object().key("name").value(page_label(asset.name, 60));
    json.key("purchase_price").value(asset.purchase_price).key("lifetime_years").value(asset.lifetime_years);
    json.key("yearly_cost").value(asset.yearly_cost).key("speedup").value(asset.speedup).end_object();
  }
  return json.end_list().end_object().text();
}

}  // namespace rackcast
