#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "plain/history.hpp"

namespace rackcast::testing::plain {

// How one site is fed during one stretch.
struct Supply {
  double intensity_g_per_kwh = 0, price_per_kwh = 0, export_price_per_kwh = 0;
  double load_j = 0, grid_j = 0, delivered_j = 0, lost_j = 0;
  double generated_j = 0, exported_j = 0, curtailed_j = 0, plants_embodied_g = 0;
  double stored_j = 0, intake_from_grid_j = 0;
  double highest_grid_w = 0;
  std::optional<double> budget_w;
  double over_budget_w = 0, over_budget_j = 0;

  // At the end of the stretch.
  double grid_w = 0, delivered_w = 0, charge_j = 0;
  std::string_view battery_state;

  [[nodiscard]] double carbon_g() const { return grid_j / 3.6e6 * intensity_g_per_kwh; }
  [[nodiscard]] double cost() const { return (grid_j * price_per_kwh - exported_j * export_price_per_kwh) / 3.6e6; }
};

// By site, then by stretch.
using Supplies = std::vector<std::vector<Supply>>;

[[nodiscard]] Supplies supplies_of(const Scenario& scenario, const History& history);

}  // namespace rackcast::testing::plain
