#pragma once

#include <set>
#include <span>
#include <string>

#include "base/reporter.hpp"
#include "climate/forecast/history_readings.hpp"
#include "climate/forecast/plan.hpp"
#include "climate/forecast/request.hpp"
#include "climate/forecast/timings.hpp"

namespace rackcast {

// The names that some variant has, in upper case.
struct NamesInUse {
  std::set<std::string> sections;
  std::set<std::string> platforms;  // Of those sections.
};

// Warns of each option that cannot have the effect that its user probably expects. A --set for a platform on which
// no job runs is refused, and so is a --time for a misspelt section. `follows_size` tells whether SIM's run time
// follows its size.
void warn_of_idle_options(const ForecastRequest& request, const NamesInUse& names, bool follows_size,
                          bool are_processors_overruled, Warnings& warnings);

// Names the sections whose jobs occupy more cores than the billed core-hours count, or cores that are unknown.
void warn_of_unbilled_cores(const SubmissionPlan& plan, Warnings& warnings);

// Warns if the scheduler gave the pilots' SIM jobs more CPUs than even the occupied core-hours count.
void warn_of_more_recorded_cpus(const SubmissionPlan& plan, const Timings& timings,
                                std::span<const HistoryReading> readings, const ForecastRequest& request,
                                Warnings& warnings);

// Names every section whose jobs can outlast their time limit, with the time that they need and the way to give it.
// The result is empty if there is no such section.
[[nodiscard]] std::string advice_on_wallclocks(const SubmissionPlan& plan, const Timings& timings,
                                               const Configuration& configuration);

}  // namespace rackcast
