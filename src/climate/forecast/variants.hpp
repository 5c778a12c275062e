#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "climate/forecast/machine.hpp"
#include "climate/forecast/run_figures.hpp"

namespace rackcast {

// All that the runs of one variant share.
struct Variant {
  std::vector<Override> overrides;  // Those of --set.
  Configuration configuration;
  SubmissionPlan plan;
  Timings timings;
  std::optional<Progress> progress;
  RunAssessor assessor;
  MachineUse machine_use;
  std::size_t runs = 1;
};

struct PreparedVariants {
  std::vector<Variant> variants;
  std::vector<HistoryReading> histories;
};

// Prepares a variant for each combination of --set, so that whatever is wrong with one is refused before any is run.
[[nodiscard]] PreparedVariants prepare_variants(const ForecastRequest& request, const std::optional<Machine>& machine,
                                                const Reporter& reporter);

}  // namespace rackcast
