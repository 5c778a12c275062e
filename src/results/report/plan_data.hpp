#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/json/json_writer.hpp"
#include "results/period_rows.hpp"

namespace rackcast {

// What a page shows of periods and costs, beyond the summary.
struct PlanData {
  struct FirstRun {
    std::size_t scenario = 0;
    std::span<const PeriodRow> periods;
    std::string_view cost_basis;  // See `cost_basis_of`.
  };

  std::string period;
  std::vector<FirstRun> first_runs;  // The run of each scenario with the first seed.
};

// Adds the members `currency`, `cost_bases` and `periods` to a page, for as many scenarios as it has room for.
void put_plan_data(JsonWriter& json, const PlanData& plan, std::string_view currency);

}  // namespace rackcast
