#pragma once

#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "results/compare/baseline.hpp"
#include "results/compare/compared_study.hpp"

namespace rackcast {

// Which scenarios a study's page recommends. They are judged by their means over the seeds. One in which some task fit
// no host does less work than the others, and is never recommended.
class Recommendations {
 public:
  explicit Recommendations(const ComparedStudy& study);

  // The columns of carbon, cost and energy that some run has: the net ones, or else the plain ones.
  [[nodiscard]] const std::vector<std::string_view>& burdens() const { return burdens_; }
  // For the figure of each headline card, the first scenario with its lowest mean.
  [[nodiscard]] std::vector<std::pair<std::string_view, std::size_t>> headlines() const;
  // The scenarios that no other beats on both figures, from the shortest wait on. Of equal ones, only the first.
  [[nodiscard]] std::vector<std::size_t> unbeaten(std::string_view burden, std::string_view wait) const;
  // The rows that must have charts over time, in order: the first seed of each headline's scenario, and of the first
  // ten that are unbeaten in the chart that the page opens with.
  [[nodiscard]] std::vector<std::size_t> featured_runs() const;

  [[nodiscard]] const std::vector<bool>& unplaceable_by_scenario() const { return is_unplaceable_; }

 private:
  // NaN for a scenario that lacks the figure, or cannot be recommended.
  [[nodiscard]] std::vector<double> means_of(std::string_view figure) const;

  const SummaryTable& summary_;
  std::size_t seeds_;
  std::vector<bool> is_unplaceable_;
  std::vector<std::string_view> burdens_;
};

// The scenarios whose every figure a page holds, if it has room for only `room` of them, in order. As far as they fit,
// they are: `wanted`, those with each figure's lowest and highest value, the unbeaten ones and a fair sample, each with
// its baseline.
[[nodiscard]] std::vector<std::size_t> sample_scenarios(const ComparedStudy& study, const BaselineRuns& baseline,
                                                        const Recommendations& recommendations,
                                                        std::vector<std::size_t> wanted, std::size_t room);

}  // namespace rackcast
