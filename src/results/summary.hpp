#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/schedule.hpp"
#include "grid/grid.hpp"
#include "model/scenario.hpp"
#include "replay/replay.hpp"

namespace rackcast {

// One number of a run's summary, which is unset if it is unknown. A double holds every count exactly.
using SummaryValue = std::optional<double>;

// What figures are computed from. Both are defined beside the table of columns.
struct ScheduleFacts;
struct ReplayFacts;

// All that there is to say about one figure. The summary's files, the journal, the report and the bounds of a search
// follow the table of these rows in summary.cpp.
struct SummaryColumn {
  enum class Type { count, amount };
  enum class Presence { always, if_known };                      // Whether a file has the column if no run has a value.
  enum class Topic { carbon, cost, energy, time, work, hosts };  // The report lists figures in this order.
  enum class Goal { less, none };                                // Whether the report calls a lower value better.

  std::string_view name;
  Type type;
  Presence presence;
  Topic topic;
  Goal goal;
  std::string_view label;
  std::string_view unit;
  std::string_view meaning;
  // A figure of the first kind is computed once for all runs that share a schedule.
  std::variant<std::function<SummaryValue(const ScheduleFacts&)>, std::function<SummaryValue(const ReplayFacts&)>>
      compute;
  // For a column after the original ones: whether runs of this scenario have the figure. If this is null, all do.
  // Stored runs lack a later figure, so `--resume` makes those that use it again, and takes over all others.
  bool (*is_used)(const Scenario&) = nullptr;

  // A figure of money is in the experiment's currency, which may be empty.
  [[nodiscard]] std::string_view unit_in(std::string_view currency) const {
    return topic == Topic::cost ? currency : unit;
  }
  [[nodiscard]] bool is_used_in(const Scenario& scenario) const { return is_used == nullptr || is_used(scenario); }
};

// In the order of the files.
[[nodiscard]] std::span<const SummaryColumn> summary_columns();

// The position of a column in `summary_columns`, which must have it.
[[nodiscard]] std::size_t summary_column_index(std::string_view name);

// The names of this many first columns are in the fingerprint of every stored study, so the number never changes.
inline constexpr std::size_t original_summary_columns = 32;

// The exact figures of one run. None of them depends on which tables are exported.
struct RunSummary {
  std::vector<SummaryValue> figures = std::vector<SummaryValue>(summary_columns().size());  // One for each column.

  // Two causes for which tasks are terminated. They are not columns.
  std::int64_t tasks_unplaceable = 0;      // Tasks that fit no host.
  std::int64_t tasks_slowed_to_limit = 0;  // Tasks that reached a time limit that they would have kept at full speed.

  // What the run's tail needs to know of it; see results/tails.hpp.
  Millis time_zero{0};
  double embodied_g_per_ms = 0;

  // The column must be one of `summary_columns`, and so must the name.
  [[nodiscard]] SummaryValue operator[](const SummaryColumn& column) const;
  [[nodiscard]] SummaryValue operator[](std::string_view name) const;
  bool operator==(const RunSummary&) const = default;
};

// Up to this `work_lost_share` nobody needs to be told: recorded demands often exceed a host's capacity by a little.
inline constexpr double negligible_work_lost_share = 0.001;

// The figures that the schedule alone decides, and which all runs that share the schedule have in common.
[[nodiscard]] RunSummary summarise_schedule(const Schedule& schedule, const Scenario& scenario);

// Adds the figures of work, energy, carbon and cost.
void summarise_replay(RunSummary& summary, const Scenario& scenario, const Replay& replay,
                      std::span<const SiteSupply> sites, const Schedule& schedule);

}  // namespace rackcast
