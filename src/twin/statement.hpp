#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "twin/policy_fit.hpp"
#include "twin/wait_errors.hpp"

namespace rackcast {

enum class TwinVerdict : std::uint8_t { good, rough, poor };

// The test tasks that share a user, a class or a stretch of time, with their waits in the twin.
struct TestedGroup {
  std::string name;
  Millis start{0};  // Of a stretch, since 1970.
  WaitSums sums;
};

// How far a twin can be trusted, as measured on tasks whose waits played no part in making it.
struct TwinStatement {
  TaskSplit split;
  FittedPolicy fitted;
  JudgedWaits recorded;
  JudgedWaits twin;
  JudgedWaits fifo;  // The site's partitions alone, without priorities or limits.
  JudgedWaits past;  // No simulation: each task waits as long as the fit tasks of its class did.
  // The least and the greatest bias when backfill cycles are a few seconds further apart, which should change nothing.
  std::array<double, 2> spread{};
  TwinVerdict verdict = TwinVerdict::poor;

  Millis stretch = one_day;  // The length of each group in `by_time`.
  std::vector<TestedGroup> by_time;
  std::vector<TestedGroup> by_class;
  std::vector<TestedGroup> by_user;  // Empty if no test task has a user.
};

// The four ways to tell the waits, as twin.json, the text and the page list them.
struct StatementRow {
  std::string_view key;
  std::string_view label;
  JudgedWaits TwinStatement::* waits;
};

inline constexpr auto statement_rows = std::to_array<StatementRow>({
    {"recorded", "Recorded", &TwinStatement::recorded},
    {"twin", "Twin", &TwinStatement::twin},
    {"fifo", "First come, with backfill", &TwinStatement::fifo},
    {"past", "As in the fit period", &TwinStatement::past},
});

[[nodiscard]] TwinStatement test_twin(TaskSplit split, FittedPolicy fitted, SiteRuns& runs);

}  // namespace rackcast
