#include "results/report/shown_runs.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <ranges>
#include <set>
#include <tuple>

#include "base/random.hpp"
#include "results/compare/comparison.hpp"
#include "results/compare/statistics.hpp"

namespace rackcast {
namespace {

constexpr std::size_t most_headlines = 4;
constexpr std::size_t most_featured_unbeaten = 10;

void add_extreme_scenarios(const Column& figure, std::size_t seeds, std::vector<std::size_t>& scenarios) {
  std::optional<std::size_t> lowest;
  std::optional<std::size_t> highest;
  for (std::size_t row = 0; row < figure.size(); ++row) {
    if (figure.is_null(row)) continue;
    if (!lowest || figure.number(row) < figure.number(*lowest)) lowest = row;
    if (!highest || figure.number(row) > figure.number(*highest)) highest = row;
  }
  if (lowest && highest) scenarios.insert(scenarios.end(), {*lowest / seeds, *highest / seeds});
}

}  // namespace

Recommendations::Recommendations(const ComparedStudy& study)
    : summary_(study.summary()), seeds_(study.seeds()), is_unplaceable_(study.scenarios()) {
  const std::vector<bool> has_unplaceable_tasks = study.has_unplaceable_tasks();
  for (std::size_t row = 0; row < summary_.rows(); ++row) {
    if (has_unplaceable_tasks[row]) is_unplaceable_[row / seeds_] = true;
  }
  for (const std::string_view net : {"carbon_net_kg", "energy_cost_net", "grid_energy_net_kwh"}) {
    if (const std::string_view figure = compared_column(study, net); study.has_figure(figure))
      burdens_.push_back(figure);
  }
}

std::vector<double> Recommendations::means_of(std::string_view figure) const {
  std::vector<double> means(is_unplaceable_.size(), std::numeric_limits<double>::quiet_NaN());
  const Column* column = summary_.find(figure);
  Estimator estimate;
  std::vector<double> values;
  for (std::size_t scenario = 0; column != nullptr && scenario < means.size(); ++scenario) {
    values.clear();
    for (std::size_t row = scenario * seeds_; row < (scenario + 1) * seeds_; ++row) {
      if (!column->is_null(row)) values.push_back(column->number(row));
    }
    if (!is_unplaceable_[scenario]) means[scenario] = estimate(values).mean.value_or(means[scenario]);
  }
  return means;
}

std::vector<std::pair<std::string_view, std::size_t>> Recommendations::headlines() const {
  std::vector<std::string_view> figures = burdens_;
  figures.insert(figures.end(), {"wait_p95_s", "peak_power_kw"});
  std::vector<std::pair<std::string_view, std::size_t>> found;
  for (const std::string_view figure : figures) {
    const std::vector<double> means = means_of(figure);
    std::optional<std::size_t> lowest;
    for (std::size_t scenario = 0; scenario < means.size(); ++scenario) {
      if (!std::isnan(means[scenario]) && (!lowest || is_clearly_below(means[scenario], means[*lowest])))
        lowest = scenario;
    }
    if (lowest && found.size() < most_headlines) found.emplace_back(figure, *lowest);
  }
  return found;
}

std::vector<std::size_t> Recommendations::unbeaten(std::string_view burden, std::string_view wait) const {
  const std::vector<double> waits = means_of(wait);
  const std::vector<double> amounts = means_of(burden);
  std::vector<std::tuple<double, double, std::size_t>> points;
  for (std::size_t scenario = 0; scenario < waits.size(); ++scenario) {
    if (!std::isnan(waits[scenario] + amounts[scenario]))
      points.emplace_back(waits[scenario], amounts[scenario], scenario);
  }
  std::ranges::sort(points);
  std::vector<std::size_t> front;
  for (const std::size_t scenario : points | std::views::elements<2>) {
    if (front.empty() || is_clearly_below(amounts[scenario], amounts[front.back()])) front.push_back(scenario);
  }
  return front;
}

std::vector<std::size_t> Recommendations::featured_runs() const {
  std::set<std::size_t> rows;
  for (const auto& [figure, scenario] : headlines()) rows.insert(scenario * seeds_);
  if (!burdens_.empty()) {
    const std::vector<std::size_t> front = unbeaten(burdens_[0], "wait_p95_s");
    for (const std::size_t scenario : front | std::views::take(most_featured_unbeaten)) rows.insert(scenario * seeds_);
  }
  return {rows.begin(), rows.end()};
}

std::vector<std::size_t> sample_scenarios(const ComparedStudy& study, const BaselineRuns& baseline,
                                          const Recommendations& recommendations, std::vector<std::size_t> wanted,
                                          std::size_t room) {
  for (const SummaryColumn& figure : summary_columns()) {
    if (const Column* column = study.summary().find(figure.name)) add_extreme_scenarios(*column, study.seeds(), wanted);
  }
  for (const std::string_view burden : recommendations.burdens()) {
    const std::vector<std::size_t> front = recommendations.unbeaten(burden, "wait_p95_s");
    const std::size_t kept = std::min(front.size(), room / 10);
    for (std::size_t index = 0; index < kept; ++index) wanted.push_back(front[index * front.size() / kept]);
  }
  // The sample is drawn at random, because every nth scenario would miss some values of a sweep altogether.
  SplitMix64 random(0);
  for (std::size_t draw = 0; draw < room; ++draw) wanted.push_back(random() % study.scenarios());
  std::set<std::size_t> chosen;
  for (const std::size_t scenario : wanted) {
    if (chosen.size() + 2 > room) break;
    chosen.insert({scenario, baseline.scenario_for(scenario).value_or(scenario)});
  }
  return {chosen.begin(), chosen.end()};
}

}  // namespace rackcast
