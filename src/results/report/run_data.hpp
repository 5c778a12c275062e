#pragma once

#include <string>

#include "results/report/shown_runs.hpp"
#include "results/report/study_page.hpp"

namespace rackcast {

// The settings and figures of a study's runs, as the JSON object that web/types.d.ts calls RunData.
//
// The page filters, pairs and ranks the runs itself, so it needs all of them, yet it must stay small enough to send on.
// It gets the first of these that fits: every figure of every run; the main figures of every run to seven digits, and
// the others for a sample; a sample alone.
[[nodiscard]] std::string run_data_of(const StudyPage& page, const Recommendations& recommendations);

}  // namespace rackcast
