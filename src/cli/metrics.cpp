#include <algorithm>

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
  const std::string rest = fmt("and {} more; --json lists them all\n", with_thousands(static_cast<long long>(hidden)));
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

std::string jobs_listing(const Metrics& metrics, bool of_sim) {
  std::vector<TextRow> rows;
  std::size_t total = 0;
  for (const CountedJob& job : metrics.jobs) {
    if (job.is_sim != of_sim || job.years == 0 || ++total > most_jobs_shown) continue;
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
  return listing(std::move(heading), std::move(rows), total, "lrrrrrrl");
}

std::string left_out_listing(const Metrics& metrics) {
  std::vector<TextRow> rows;
  for (const LeftOutJob& job : metrics.left_out) {
    if (rows.size() == most_jobs_shown) break;
    rows.push_back({std::string(metrics.names[job.name]), std::string(explain(job.reason))});
  }
  return listing({"Left out", "Because"}, std::move(rows), metrics.left_out.size(), "ll");
}

std::string metrics_for_people(const Metrics& metrics) {
  std::vector<TextRow> notes;
  for (const MetricsNote& note : metrics.notes) {
    // The first table gives these reasons in place.
    const bool is_told =
        note.code.starts_with("no_") && !(note.code == "no_energy" && metrics.figures.recorded_energy_j);
    if (!is_told) notes.push_back({"Note: " + note.sentence});
  }
  return experiment_figures_table(metrics) + (notes.empty() ? "" : "\n" + text_table(notes)) +
         sections_listing(metrics) + jobs_listing(metrics, true) + jobs_listing(metrics, false) +
         left_out_listing(metrics);
}

}  // namespace

int run_metrics(const MetricsCommand& command, Console& console) {
  const auto show = [&](const Metrics& metrics) {
    if (!command.prints_json) return console.print(metrics_for_people(metrics));
    write_metrics_json(metrics, [&](std::string_view text) { console.print(text); });
  };
  return console.exit_status_after(command.execute({console.warnings()}, show));
}

}  // namespace rackcast::cli
