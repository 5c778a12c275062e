#include "climate/metrics/comparison.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "climate/metrics/explanation.hpp"
#include "io/text/csv_writer.hpp"

namespace rackcast {
namespace {

std::set<std::int64_t> runs_with_sim_jobs(const ComparedHistory& compared, const Reporter& reporter) {
  const History history = read_history(compared.path, compared.options, reporter.warnings, reporter.stop);
  if (!history.is_database) {
    throw InputError(Place{history.source}, "--by-run needs Autosubmit's database; no other record has runs");
  }
  const std::optional<NameTable::Id> sim = history.sections.find(to_upper(compared.options.sim_section));
  std::set<std::int64_t> runs;
  for (const JobAttempt& attempt : history.attempts) {
    if (attempt.run && attempt.section == sim && attempt.is_completed) runs.insert(*attempt.run);
  }
  return runs;
}

}  // namespace

std::vector<LabelledMetrics> compare_histories(const std::vector<ComparedHistory>& histories,
                                               const MetricsOptions& options, bool by_run, const Reporter& reporter) {
  const auto metrics_of = [&](const ComparedHistory& compared) {
    return compute_metrics(read_history(compared.path, compared.options, reporter.warnings, reporter.stop), options,
                           reporter.warnings, reporter.stop);
  };
  std::vector<LabelledMetrics> rows;
  for (ComparedHistory compared : histories) {
    if (!by_run) {
      rows.push_back({compared.path, metrics_of(compared)});
      continue;
    }
    const std::size_t rows_before = rows.size();
    for (const std::int64_t run : runs_with_sim_jobs(compared, reporter)) {
      compared.options.run = run;
      Metrics metrics = metrics_of(compared);
      if (metrics.sums.jobs > 0) rows.push_back({fmt("{}#{}", compared.path, run), std::move(metrics)});
    }
    if (rows.size() == rows_before) {
      reporter.warnings.add(
          Place{compared.path},
          fmt("has no run in which a {} job counts, so --by-run gives it no row", to_upper(options.sim_section)));
    }
  }
  return rows;
}

std::vector<SideBySideFigure> side_by_side_figures(const Metrics& metrics) {
  constexpr auto keys =
      std::to_array<std::string_view>({"SY", "Parallelization", "SYPD", "ASYPD", "RSYPD", "CHSY", "JPSY",
                                       "Total_core_hours", "Total_energy", "Total_footprint"});
  const std::vector<ExplainedFigure> explained = explain_figures(metrics);
  std::vector<SideBySideFigure> figures;
  for (const std::string_view key : keys) {
    const ExplainedFigure& figure = *std::ranges::find(explained, key, &ExplainedFigure::key);
    figures.push_back({key, figure.label, figure.unit, figure.value});
  }
  for (const LostTimePart& part : lost_time_parts) {
    const auto seconds = [&](const LostTime& lost) { return lost.*part.seconds; };
    figures.push_back({part.key, part.label, "s", metrics.losses.lost_time.transform(seconds)});
  }
  return figures;
}

std::string side_by_side_csv(const std::vector<LabelledMetrics>& rows) {
  CsvWriter csv;
  csv.cell("label");
  for (const SideBySideFigure& figure : side_by_side_figures({})) csv.cell(figure.key);
  csv.end_row();
  for (const LabelledMetrics& row : rows) {
    csv.cell(row.label);
    for (const SideBySideFigure& figure : side_by_side_figures(row.metrics)) csv.cell(figure.value);
    csv.end_row();
  }
  return csv.text();
}

std::vector<std::string> errors_of(const std::vector<LabelledMetrics>& rows) {
  std::vector<std::string> errors;
  for (const auto& [label, metrics] : rows) {
    if (!metrics.error.empty())
      errors.push_back(rows.size() > 1 ? Place{label}.describe(metrics.error) : metrics.error);
  }
  return errors;
}

}  // namespace rackcast
