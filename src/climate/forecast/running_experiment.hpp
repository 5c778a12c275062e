#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/reporter.hpp"
#include "climate/forecast/forecast.hpp"
#include "climate/forecast/unvaried.hpp"

namespace rackcast {

// The experiment whose rest `--remaining` forecasts. Time 0 of that forecast is the moment `as_of_s` of its history.
class RunningExperiment {
 public:
  // Reads the first history of the request, or else that of the configuration's own folder.
  RunningExperiment(const ForecastRequest& request, const Reporter& reporter);

  // The history as it stood at time 0.
  [[nodiscard]] const History& so_far() const { return so_far_; }

  // Notes how the jobs so far were submitted, which --set does not change after the fact.
  void note_unvaried(const Unvaried& unvaried);

  // Gives the plan its starting state. Refuses a workflow of which the history has no job.
  [[nodiscard]] Progress start_plan(SubmissionPlan& plan) const;

 private:
  [[nodiscard]] const SectionPlan& as_run(const SubmissionPlan& plan, JobIndex job) const;
  [[nodiscard]] std::vector<std::vector<RunningJob>> running_batch_jobs(
      const SubmissionPlan& plan, const std::vector<const JobAttempt*>& last_attempts) const;
  [[nodiscard]] Figure spent_core_hours(const SubmissionPlan& plan,
                                        const std::vector<const JobAttempt*>& last_attempts) const;
  [[nodiscard]] std::optional<ActualRest> actual_rest(const SubmissionPlan& plan) const;

  const ForecastRequest& request_;
  const Reporter& reporter_;
  History whole_;
  double as_of_s_;
  History so_far_;
  std::map<std::string, SectionPlan> sections_as_run_;
};

}  // namespace rackcast
