#include "twin/verdict_text.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/text.hpp"

namespace rackcast {
namespace {

std::string missing_inputs_note(const Twin& twin) {
  std::vector<std::string> lacks;
  if (!twin.missing_dumps.empty()) {
    lacks.push_back(fmt("The twin was made without {}.", join(twin.missing_dumps, ", ")));
  }
  if (!twin.log.absent_columns.empty()) {
    lacks.push_back(fmt("The log lacks the column{} {}.", twin.log.absent_columns.size() == 1 ? "" : "s",
                        join(twin.log.absent_columns, ", ")));
  }
  lacks.emplace_back(lacks.empty() ? "No dump or column is missing, so look for holds, cancelled jobs, or a change of "
                                     "slurm.conf during the log."
                                   : "What is missing may explain the error.");
  return join(lacks, " ");
}

}  // namespace

std::string_view verdict_name(TwinVerdict verdict) {
  static constexpr auto names = std::to_array<std::string_view>({"good", "rough", "poor"});
  return names[std::to_underlying(verdict)];
}

std::string not_modelled_note(const SlurmSite& site) {
  return fmt("These settings are not modelled: {}.", join(site.not_modelled, ", "));
}

std::string verdict_sentences(const TwinStatement& statement) {
  static constexpr auto advice = std::to_array<std::string_view>(
      {"Trust its what-ifs for groups of jobs, but not for one job.",
       "Trust the direction of a what-if, but not its size.", "Do not trust its what-ifs."});
  const JudgedWaits& twin = statement.twin;
  return fmt("The twin is {}. On {}, its mean wait is {:.1f}% too {}, and it is {:.1f}% off by partition and size. {}",
             verdict_name(statement.verdict), count_of(statement.split.test.size(), "held-out job"),
             std::abs(twin.bias), twin.bias > 0 ? "long" : "short", twin.error_class,
             advice[std::to_underlying(statement.verdict)]);
}

std::vector<std::string> statement_notes(const Twin& twin, const TwinStatement& statement) {
  std::vector<std::string> notes;
  if (statement.verdict != TwinVerdict::good) notes.push_back(missing_inputs_note(twin));
  if (std::ranges::contains(statement.fitted.changes, recorded_priority_change)) {
    notes.emplace_back(
        "The twin orders jobs by the priorities in the log (recorded_priority). So the test used the test jobs' own "
        "priorities, and the twin answers no question about priority weights.");
  }
  if (statement.fitted.inferred_limits > 0) {
    notes.push_back(
        fmt("The twin caps the running jobs or cores of {} (inferred_limits). The caps stand for limits and "
            "chains of jobs that the site's files do not show.",
            count_of(statement.fitted.inferred_limits, "user")));
  }
  const auto [least, greatest] = statement.spread;
  if (greatest - least >= 0.05) {
    notes.push_back(
        fmt("Chance alone moves the bias between {:+.1f}% and {:+.1f}%. So a what-if shows nothing unless it moves the "
            "mean wait by more than {:.1f}% of the recorded one.",
            least, greatest, greatest - least));
  }
  if (!twin.site.not_modelled.empty()) notes.push_back(not_modelled_note(twin.site));
  return notes;
}

}  // namespace rackcast
