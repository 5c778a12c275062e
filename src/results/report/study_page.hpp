#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "results/compare/baseline.hpp"
#include "results/compare/compared_study.hpp"
#include "results/report/group_data.hpp"
#include "results/report/page.hpp"
#include "results/report/plan_data.hpp"

namespace rackcast {

struct StudyPage {
  std::string title;
  const ComparedStudy& study;
  const BaselineRuns& baseline;
  PageWarnings warnings;
  std::map<std::size_t, std::string_view> charts;  // By row; see `ChartData::text_for`.
  PlanData plan;
  GroupsByScenario groups;
};

// The page of one run or of several. It has under 10 MB, however many there are.
void write_study_page(const StudyPage& page, const std::filesystem::path& file);

}  // namespace rackcast
