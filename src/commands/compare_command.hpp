#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/reporter.hpp"
#include "commands/option.hpp"
#include "results/compare/comparison.hpp"

namespace rackcast {

struct CompareCommand {
  std::filesystem::path results;
  ComparisonRequest request;
  std::optional<std::string> best_highest;
  bool prints_csv = false;
  bool prints_json = false;

  [[nodiscard]] OptionTable options();
  // Calls `show` once, and returns an error if no row is left.
  [[nodiscard]] std::vector<std::string> execute(
      const Reporter& reporter, const std::function<void(const ComparedStudy&, const Comparison&)>& show) const;
};

}  // namespace rackcast
