#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace rackcast {

// Equal hosts, batteries or plants, and what each one of them costs to own.
struct Asset {
  std::string name;
  std::int64_t count = 1;
  double purchase_price = 0;
  double lifetime_years = 0;  // Above 0 if the purchase price is.
  double yearly_cost = 0;
  std::optional<double> speedup;  // No cost depends on it, but a report names it among its assumptions.

  // Both are for all of them together. The purchase price is spread evenly over the lifetime.
  [[nodiscard]] double depreciation_per_year() const {
    return purchase_price > 0 ? static_cast<double>(count) * purchase_price / lifetime_years : 0;
  }
  [[nodiscard]] double upkeep_per_year() const { return static_cast<double>(count) * yearly_cost; }
  bool operator==(const Asset&) const = default;
};

}  // namespace rackcast
