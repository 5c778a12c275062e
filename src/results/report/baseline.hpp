#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "results/summary_table.hpp"

namespace rackcast {

// The rows of one scenario: one for each seed.
[[nodiscard]] std::size_t rows_per_scenario(const SummaryTable& summary);

// The run that each run is compared with. It has the same seed.
class Baseline {
 public:
  // `written` is a scenario's number, or PATH=VALUE for the run that differs only in having that value.
  Baseline(const SummaryTable& summary, std::string_view written);

  [[nodiscard]] std::size_t row_for(std::size_t row) const {
    return row - ((row / stride_) % values_ * stride_) + (position_ * stride_);
  }
  // "scenario 3", or PATH=VALUE with the whole path.
  [[nodiscard]] const std::string& label() const { return label_; }
  [[nodiscard]] bool is_one_scenario() const { return is_one_scenario_; }

 private:
  void choose_value(const Column& column, std::string_view value);

  // The rows are a product of lists, so one list goes through its `values_` in stretches of `stride_` rows. Labels
  // cannot pair runs: some settings have none, and some follow another.
  std::size_t stride_ = 1;
  std::size_t values_ = 1;
  std::size_t position_ = 0;
  std::string label_;
  bool is_one_scenario_ = false;
};

// A setting as people write it: "true", "null", "12.5".
[[nodiscard]] std::string setting_text(const Column& column, std::size_t row);

}  // namespace rackcast
