#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "climate/forecast/recorded_times.hpp"

namespace rackcast {

// The run times, waits and power that a request gives or its histories show, and their fit to each variant.
class TimingSources {
 public:
  TimingSources(const ForecastRequest& request, std::vector<History> histories, const Unvaried& unvaried,
                const Reporter& reporter);
  TimingSources(const TimingSources&) = delete;
  TimingSources& operator=(const TimingSources&) = delete;

  // Refuses with the sections that lack a run time or a wait, or that ran at another size with no curve to go by.
  [[nodiscard]] Timings timings_for(const SubmissionPlan& plan, const Configuration& configuration) const;
  [[nodiscard]] const std::vector<HistoryReading>& readings() const { return readings_; }

 private:
  [[nodiscard]] const RecordedTimes* recorded_for(const std::string& section) const;
  [[nodiscard]] std::optional<Millis> given_time_of(const std::string& section) const;
  [[nodiscard]] std::shared_ptr<const std::vector<Millis>> all_waits(const Configuration& configuration) const;
  // Leaves `runs` null if no source has a time for the section.
  [[nodiscard]] SectionTimings run_times_of(const SubmissionPlan& plan, std::size_t section) const;
  [[nodiscard]] double year_s_at(double cores) const;
  void judge_sim_times(Timings& timings, const SubmissionPlan& plan, std::size_t section) const;
  void refuse_other_size(const Configuration& configuration, const std::string& section, const Pilot& pilot) const;

  const ForecastRequest& request_;
  const Unvaried& unvaried_;
  const Reporter& reporter_;
  std::string sim_;
  std::vector<Pilot> pilots_;
  std::vector<HistoryReading> readings_;
  std::optional<ScalingCurve> curve_;
  std::map<std::string, RecordedTimes> recorded_;
};

}  // namespace rackcast
