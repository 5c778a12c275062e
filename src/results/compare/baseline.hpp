#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "results/compare/compared_study.hpp"

namespace rackcast {

// The run that each run is compared with. It has the same seed. This borrows the study.
class BaselineRuns {
 public:
  // `written` is one scenario's number, or texts SETTING=VALUE for the run that has those values and is otherwise
  // alike. It must not be empty.
  BaselineRuns(const ComparedStudy& study, std::span<const std::string> written);

  // Both are empty if no run is alike and has the values.
  [[nodiscard]] std::optional<std::size_t> scenario_for(std::size_t scenario) const { return scenarios_[scenario]; }
  [[nodiscard]] std::optional<std::size_t> row_for(std::size_t row) const {
    return scenario_for(row / seeds_).transform([&](std::size_t found) { return (found * seeds_) + (row % seeds_); });
  }
  // "scenario 3", or each SETTING = VALUE with the whole path.
  [[nodiscard]] std::string label() const;
  [[nodiscard]] bool is_one_scenario() const { return given_.empty(); }

 private:
  std::size_t seeds_;
  std::vector<std::optional<std::size_t>> scenarios_;
  std::vector<std::pair<const RunSetting*, std::size_t>> given_;  // Each given setting, and the code of its value.
};

}  // namespace rackcast
