#include "results/report/shown_runs.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

#include "base/random.hpp"

namespace rackcast {
namespace {

void mark_extremes(const Column& figure, std::vector<bool>& is_shown) {
  std::optional<std::size_t> lowest;
  std::optional<std::size_t> highest;
  for (std::size_t row = 0; row < is_shown.size(); ++row) {
    if (figure.is_null(row)) continue;
    if (!lowest || figure.number(row) < figure.number(*lowest)) lowest = row;
    if (!highest || figure.number(row) > figure.number(*highest)) highest = row;
  }
  if (lowest && highest) is_shown[*lowest] = is_shown[*highest] = true;
}

void mark_unbeaten(const Column& one, const Column& other, std::size_t most, std::vector<bool>& is_shown) {
  std::vector<std::tuple<double, double, std::size_t>> points;
  for (std::size_t row = 0; row < is_shown.size(); ++row) {
    if (one.is_null(row) || other.is_null(row) || std::isnan(one.number(row) + other.number(row))) continue;
    points.emplace_back(one.number(row), other.number(row), row);
  }
  std::ranges::sort(points);
  std::vector<std::size_t> front;
  double lowest = std::numeric_limits<double>::infinity();
  for (const auto& [first, second, row] : points) {
    if (second < lowest) front.push_back(row);
    lowest = std::min(lowest, second);
  }
  const std::size_t kept = std::min(front.size(), most);
  for (std::size_t index = 0; index < kept; ++index) is_shown[front[index * front.size() / kept]] = true;
}

// By a hash: every nth scenario would miss some values of a sweep altogether.
void mark_sample(std::size_t seeds, std::size_t room, std::vector<bool>& is_shown) {
  const std::size_t together = seeds <= room / 20 ? seeds : 1;
  for (std::size_t row = 0; row < is_shown.size(); ++row) {
    if (SplitMix64(row / together)() % is_shown.size() < room) is_shown[row] = true;
  }
}

}  // namespace

std::vector<std::size_t> choose_shown_runs(const SummaryTable& summary, const Baseline& baseline,
                                           std::span<const std::size_t> required, std::size_t room) {
  std::vector<bool> is_shown(summary.rows(), summary.rows() <= room);
  if (summary.rows() > room) {
    for (const std::size_t row : required) is_shown[row] = true;
    for (const SummaryColumn& figure : summary_columns()) {
      const Column* column = summary.find(figure.name);
      if (column != nullptr) mark_extremes(*column, is_shown);
    }
    for (const std::string_view burden : {"carbon_total_kg", "total_cost", "grid_energy_kwh"}) {
      for (const std::string_view waiting : {"wait_p95_s", "wait_mean_s"}) {
        const Column* column = summary.find(burden);
        if (column != nullptr) mark_unbeaten(*column, summary.at(waiting), room / 10, is_shown);
      }
    }
    mark_sample(rows_per_scenario(summary), baseline.is_one_scenario() ? room : room / 2, is_shown);
    for (std::size_t row = 0; row < is_shown.size(); ++row) {
      if (is_shown[row]) is_shown[baseline.row_for(row)] = true;
    }
  }
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < is_shown.size(); ++row) {
    if (is_shown[row]) rows.push_back(row);
  }
  return rows;
}

}  // namespace rackcast
