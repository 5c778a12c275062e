#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "results/compare/baseline.hpp"
#include "results/compare/compared_study.hpp"
#include "results/period_rows.hpp"
#include "results/report/group_data.hpp"
#include "results/report/page.hpp"

namespace rackcast {

// What a page shows of a scenario's run with the first seed, beyond the summary.
struct FirstRun {
  std::size_t scenario = 0;
  std::span<const PeriodRow> periods;
  std::string_view cost_basis;  // See `cost_basis_of`.
};

struct StudyPage {
  std::string title;
  const ComparedStudy& study;
  const BaselineRuns& baseline;
  PageWarnings warnings;
  std::map<std::size_t, std::string_view> charts;  // By row; see `ChartData::text_for`.
  std::string period;                              // The name of the experiment's period, or empty if it has none.
  std::vector<FirstRun> first_runs;
  GroupsByScenario groups;
};

// Writes the page of one run or of several. It stays under 10 MB, however many runs there are.
void write_study_page(const StudyPage& page, const std::filesystem::path& file);

}  // namespace rackcast
