#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "results/report/page.hpp"
#include "results/summary_table.hpp"

namespace rackcast {

struct StudyPage {
  std::string title;
  const SummaryTable& summary;
  PageWarnings warnings;
  std::map<std::size_t, std::string_view> digests;  // By row; see `ChartData::text_for`.
  std::string_view baseline = "0";                  // See `Baseline`.
};

// The page of one run or of several. It has under 10 MB, however many there are.
void write_study_page(const StudyPage& page, const std::filesystem::path& file);

}  // namespace rackcast
