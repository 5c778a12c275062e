#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/reporter.hpp"
#include "climate/metrics/metrics.hpp"

// Several experiments, or the runs of one, side by side.
namespace rackcast {

struct ComparedHistory {
  std::string path;
  HistoryOptions options;
};

struct LabelledMetrics {
  std::string label;  // The path as given, followed by #RUN for one run of a database.
  Metrics metrics;
};

struct HistoryComparison {
  std::vector<LabelledMetrics> rows;
  bool is_single = false;  // One history was asked for as a whole, so it is shown in full and without a label.
};

// One row for each history or, with `by_run`, for each run of its database in which a SIM job counts. Each row has the
// figures that it has alone.
[[nodiscard]] std::vector<LabelledMetrics> compare_histories(const std::vector<ComparedHistory>& histories,
                                                             const MetricsOptions& options, bool by_run,
                                                             const Reporter& reporter);

struct SideBySideFigure {
  std::string_view key;  // As in the JSON.
  std::string_view label;
  std::string_view unit;
  Figure value;
};

// The cells of one row of the table. Every row has the same keys, labels and units.
[[nodiscard]] std::vector<SideBySideFigure> side_by_side_figures(const Metrics& metrics);

[[nodiscard]] std::string side_by_side_csv(const std::vector<LabelledMetrics>& rows);

// The errors of the rows, in spite of which their other figures hold. With several rows, each names its own.
[[nodiscard]] std::vector<std::string> errors_of(const std::vector<LabelledMetrics>& rows);

}  // namespace rackcast
