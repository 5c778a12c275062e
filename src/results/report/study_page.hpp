#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "results/report/page.hpp"
#include "results/summary_table.hpp"

namespace rackcast {

struct SettingLabel {
  std::string label;
  std::string_view unit;
};

struct StudyPage {
  std::string title;
  const SummaryTable& summary;
  std::vector<SettingLabel> settings;       // One for each column of the summary before the figures.
  std::vector<bool> has_unplaceable_tasks;  // By row: whether some task of that run fit no host.
  PageWarnings warnings;
  std::map<std::size_t, std::string_view> charts;  // By row; see `ChartData::text_for`.
  std::string_view baseline = "0";                 // See `Baseline`.
};

// The page of one run or of several. It has under 10 MB, however many there are.
void write_study_page(const StudyPage& page, const std::filesystem::path& file);

}  // namespace rackcast
