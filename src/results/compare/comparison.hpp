#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "results/compare/compared_study.hpp"
#include "results/compare/condition.hpp"
#include "results/compare/statistics.hpp"

namespace rackcast {

// Each figure that charges a run until the horizon, and the one that stands in for it in results without net figures.
struct NetFigure {
  std::string_view name;
  std::string_view plain;
};

inline constexpr auto net_figures = std::to_array<NetFigure>({{"grid_energy_net_kwh", "grid_energy_kwh"},
                                                              {"carbon_net_kg", "carbon_total_kg"},
                                                              {"energy_cost_net", "total_cost"}});

// The column by which runs are compared: `name`, or its plain twin if it is a net figure and the results have none.
[[nodiscard]] std::string_view compared_column(const ComparedStudy& study, std::string_view name);

// A question to a finished study, with names as the user wrote them (docs/reference/compare.md).
struct ComparisonRequest {
  std::vector<std::string> figures;   // If this is empty, the main figures.
  std::vector<std::string> baseline;  // See `BaselineRuns`. If this is empty, that of the experiment, if it has one.
  std::vector<std::string> pooled;    // Settings whose values make one row, as the seeds do.
  std::vector<Condition> conditions;
  std::optional<std::string> best;  // The figure by which one row of each group is kept.
  bool is_highest_best = false;
  std::vector<std::string> groups;  // The settings whose values make a group.
};

struct ComparedFigure {
  const SummaryColumn* column = nullptr;
  std::vector<Estimate> values;       // One for each row.
  std::vector<Estimate> changes_pct;  // One for each row. They are unknown without a baseline.
  ChangeSpread spread;
};

// The answer. It borrows the study.
struct Comparison {
  std::vector<std::size_t> scenarios;  // For each row, the lowest that it pools.
  std::size_t runs_per_row = 1;
  std::vector<const RunSetting*> settings;  // Those that are the same in all runs of a row.
  std::vector<ComparedFigure> figures;
  std::string baseline;  // Its label. It is empty if there is no baseline.
  std::string currency;  // It is empty if the experiment names none.
};

// Works out changes, pools the runs, keeps the rows that meet the conditions and then the best of each group, and finds
// the spread of their changes. There may be no row left.
[[nodiscard]] Comparison compare_runs(const ComparedStudy& study, const ComparisonRequest& request, Warnings& warnings);

}  // namespace rackcast
