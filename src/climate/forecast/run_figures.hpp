#pragma once

#include <array>
#include <optional>

#include "climate/forecast/forecast.hpp"
#include "climate/forecast/submission.hpp"

namespace rackcast {

// In the order of `forecast_figures`.
using RunFigures = std::array<Figure, forecast_figures.size()>;

// Turns the runs of one variant into figures, by the formulas of a real history.
class RunAssessor {
 public:
  RunAssessor(const SubmissionPlan& plan, const Configuration& configuration, const ForecastRequest& request,
              Warnings& warnings);

  // Of the parallelization; the other figures hold.
  [[nodiscard]] const std::string& error() const { return error_; }
  // For a run that completed.
  [[nodiscard]] RunFigures figures_of_run(const SubmissionPlan& plan, const PlayedRun& run) const;

 private:
  std::optional<std::uint32_t> sim_;
  std::optional<std::uint32_t> post_;
  std::optional<std::uint32_t> end_;  // TRANSFER, or else CLEAN.
  double calendar_factor_;
  Circumstances given_;
  std::string error_;
};

// The run as Autosubmit would have recorded it, with time 0 at the start of the workflow.
[[nodiscard]] History history_of_run(const SubmissionPlan& plan, const PlayedRun& run, const std::stop_token& stop);

}  // namespace rackcast
