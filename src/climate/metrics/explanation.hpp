#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "climate/metrics/metrics.hpp"

namespace rackcast {

// One figure of an experiment, in words for people.
struct ExplainedFigure {
  std::string_view key;  // As in the JSON.
  std::string_view label;
  Figure value;
  std::string_view unit;
  std::string meaning;
  std::string why_missing;  // Empty if there is a value.
};

// Every figure of the experiment, the five metrics first.
[[nodiscard]] std::vector<ExplainedFigure> explain_figures(const Metrics& metrics);

[[nodiscard]] std::vector<MetricsNote> notes_on(const Metrics& metrics, std::size_t hidden_wrappers);

[[nodiscard]] std::string_view code_of(LeftOutReason reason);
[[nodiscard]] std::string_view explain(LeftOutReason reason);

}  // namespace rackcast
