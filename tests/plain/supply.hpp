#pragma once

#include <string_view>
#include <vector>

#include "plain/history.hpp"

namespace rackcast::testing::plain {

// How one site is fed during one stretch.
struct Supply {
  double intensity_g_per_kwh = 0, price_per_kwh = 0;
  double grid_j = 0, delivered_j = 0;
  double highest_grid_w = 0;

  // At the end of the stretch.
  double grid_w = 0, delivered_w = 0, charge_j = 0;
  std::string_view battery_state;

  [[nodiscard]] double carbon_g() const { return grid_j / 3.6e6 * intensity_g_per_kwh; }
  [[nodiscard]] double cost() const { return grid_j / 3.6e6 * price_per_kwh; }
};

// By site, then by stretch.
using Supplies = std::vector<std::vector<Supply>>;

[[nodiscard]] Supplies supplies_of(const Scenario& scenario, const History& history);

}  // namespace rackcast::testing::plain
