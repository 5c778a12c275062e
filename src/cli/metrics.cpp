#include <algorithm>
#include <ranges>
#include <tuple>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/text_table.hpp"
#include "climate/metrics/explanation.hpp"
#include "climate/metrics/metrics_json.hpp"

namespace rackcast::cli {
namespace {

constexpr std::size_t most_jobs_shown = 50;

std::string figure_cell(Figure figure) { return figure ? readable(*figure) : "-"; }
std::string sum_cell(double sum) { return sum > 0 ? readable(sum) : "-"; }

std::string experiment_figures_table(const Metrics& metrics) {
  std::vector<TextRow> rows;
  for (const ExplainedFigure& figure : explain_figures(metrics)) {
    rows.push_back({std::string(figure.label), figure_cell(figure.value), std::string(figure.unit),
                    figure.value ? figure.meaning : "unknown: " + figure.why_missing});
  }
  const PlatformInfo& platform = metrics.platform;
  if (platform.carbon_g_per_mwh) rows.push_back({"CF", readable(*platform.carbon_g_per_mwh), "g CO2/MWh"});
  if (platform.pue) rows.push_back({"PUE", readable(*platform.pue)});
  if (!platform.name.empty()) rows.push_back({"Platform", "", "", platform.name});
  return text_table(rows, "lrll");
}

// A table without rows is left out. `total` also counts the rows that are not shown.
std::string listing(TextRow heading, std::vector<TextRow> rows, std::size_t total, std::string_view alignment) {
  if (rows.empty()) return "";
  const std::size_t hidden = total - rows.size();
  rows.insert(rows.begin(), std::move(heading));
  const std::string rest = fmt("and {} more; --json lists them all\n", with_thousands(hidden));
  return "\n" + text_table(rows, alignment) + (hidden > 0 ? rest : "");
}

std::string sections_listing(const Metrics& metrics) {
  std::vector<TextRow> rows;
  for (const SectionSums& section : metrics.sections) {
    if (rows.size() == most_jobs_shown) break;
    rows.push_back({section.name, readable(static_cast<double>(section.jobs)), readable(section.queue_s),
                    readable(section.run_s), sum_cell(section.core_hours), sum_cell(section.energy_j)});
  }
  return listing({"Section", "Jobs", "Queue (s)", "Run (s)", "Allocated (core h)", "Energy (J)"}, std::move(rows),
                 metrics.sections.size(), "lrrrrr");
}

// The jobs that a list shows, in the order of their chunks. Equal jobs stay in the order of their names.
template <class Job>
std::vector<const Job*> first_by_chunk(const std::vector<const Job*>& jobs) {
  std::vector<const Job*> first(std::min(jobs.size(), most_jobs_shown));
  const auto order = [](const Job* job) { return std::tuple(job->chunk, job->split, job); };
  std::ranges::partial_sort_copy(jobs, first, {}, order, order);
  return first;
}

std::string jobs_listing(const Metrics& metrics, bool of_sim) {
  std::vector<const CountedJob*> jobs;
  for (const CountedJob& job : metrics.jobs) {
    if (job.is_sim == of_sim && job.years > 0) jobs.push_back(&job);
  }
  std::vector<TextRow> rows;
  for (const CountedJob* shown : first_by_chunk(jobs)) {
    const CountedJob& job = *shown;
    const Figures figures = metrics.figures_of_job(job);
    TextRow& row =
        rows.emplace_back(TextRow{std::string(metrics.names[job.name]), readable(job.queue_s), readable(job.run_s()),
                                  figure_cell(figures.sypd), figure_cell(figures.asypd)});
    if (of_sim)
      row.insert(row.end(), {figure_cell(figures.chsy), figure_cell(figures.jpsy), job.is_outlier ? "outlier" : ""});
  }
  TextRow heading{of_sim ? metrics.sim_section + " job" : "Other job with a chunk", "Queue (s)", "Run (s)", "SYPD",
                  "ASYPD"};
  if (of_sim) heading.insert(heading.end(), {"CHSY", "JPSY"});
  return listing(std::move(heading), std::move(rows), jobs.size(), "lrrrrrrl");
}

std::string left_out_listing(const Metrics& metrics) {
  std::vector<const LeftOutJob*> jobs;
  jobs.reserve(metrics.left_out.size());
  for (const LeftOutJob& job : metrics.left_out) jobs.push_back(&job);
  std::vector<TextRow> rows;
  for (const LeftOutJob* job : first_by_chunk(jobs)) {
    rows.push_back({std::string(metrics.names[job->name]), std::string(explain(job->reason))});
  }
  return listing({"Left out", "Because"}, std::move(rows), metrics.left_out.size(), "ll");
}

std::string whole_listing(TextRow heading, std::vector<TextRow> rows) {
  const std::size_t total = rows.size();
  return listing(std::move(heading), std::move(rows), total, "lrrr");
}

std::string losses_listing(const Metrics& metrics) {
  const Losses& losses = metrics.losses;
  const auto name_of_job = [&](std::size_t job) { return std::string(metrics.names[metrics.jobs[job].name]); };
  std::vector<TextRow> shares;
  for (const LostTimePart& part : lost_time_parts | std::views::drop(1)) {
    if (!losses.lost_time || losses.lost_time->span_s <= 0) break;
    const double seconds = *losses.lost_time.*part.seconds;
    shares.push_back(
        {std::string(part.label), readable(seconds), fmt("{:.1f}%", 100 * seconds / losses.lost_time->span_s)});
  }
  std::vector<TextRow> worst;
  for (const PathStep& step : losses.worst_steps()) {
    worst.push_back({name_of_job(step.job), readable(step.queue_s), readable(step.failed_s), readable(step.idle_s)});
  }
  std::vector<TextRow> slowest;
  for (const std::size_t position : losses.slowest) {
    const CountedJob& job = metrics.jobs[position];
    slowest.push_back({name_of_job(position), readable(job.run_s()), figure_cell(metrics.figures_of_job(job).sypd)});
  }
  const WastedAttempts& wasted = losses.wasted;
  const std::string cost = wasted.core_hours ? fmt(" and {} core hours", readable(*wasted.core_hours)) : "";
  return whole_listing({"Critical path", "Time (s)", "Share"}, std::move(shares)) +
         whole_listing({"Lost most on that path", "Queue (s)", "Failed (s)", "Idle (s)"}, std::move(worst)) +
         (wasted.attempts == 0 ? "\nNo attempt is recorded as wasted.\n"
                               : fmt("\nWasted: {} that failed or ran again, with {} s of run time{}.\n",
                                     count_of(wasted.attempts, "attempt"), readable(wasted.run_s), cost)) +
         whole_listing({"Slowest", "Run (s)", "SYPD"}, std::move(slowest));
}

// A column that is unknown in every row is left out.
std::string comparison_for_people(const std::vector<LabelledMetrics>& compared) {
  std::vector<TextRow> rows{{"Experiment"}, {""}};
  std::vector<std::vector<SideBySideFigure>> figures;
  for (const auto& [label, metrics] : compared) {
    rows.push_back({label});
    figures.push_back(side_by_side_figures(metrics));
  }
  const std::vector<SideBySideFigure> columns = side_by_side_figures({});
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (std::ranges::none_of(figures, [&](auto& row) { return row[column].value.has_value(); })) continue;
    rows[0].emplace_back(columns[column].label);
    rows[1].emplace_back(columns[column].unit);
    for (std::size_t row = 0; row < figures.size(); ++row)
      rows[row + 2].push_back(figure_cell(figures[row][column].value));
  }
  return text_table(rows, "l" + std::string(columns.size(), 'r'));
}

std::string metrics_for_people(const Metrics& metrics) {
  std::vector<TextRow> notes;
  for (const MetricsNote& note : metrics.notes) {
    // The first table gives these reasons in place.
    const bool is_told =
        note.code.starts_with("no_") && !(note.code == "no_energy" && metrics.figures.recorded_energy_j);
    if (!is_told) notes.push_back({"Note: " + note.sentence});
  }
  return experiment_figures_table(metrics) + (notes.empty() ? "" : "\n" + text_table(notes)) + losses_listing(metrics) +
         sections_listing(metrics) + jobs_listing(metrics, true) + jobs_listing(metrics, false) +
         left_out_listing(metrics);
}

}  // namespace

int run_metrics(const MetricsCommand& command, Console& console) {
  const auto show = [&](const HistoryComparison& comparison) {
    const std::vector<LabelledMetrics>& rows = comparison.rows;
    if (command.prints_json) return write_metrics_json(comparison, [&](std::string_view text) { console.print(text); });
    if (command.prints_csv) return console.print(side_by_side_csv(rows));
    console.print(comparison.is_single ? metrics_for_people(rows.front().metrics) : comparison_for_people(rows));
  };
  return console.exit_status_after(command.execute({console.warnings()}, show));
}

}  // namespace rackcast::cli
