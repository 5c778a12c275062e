#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "climate/forecast/plan.hpp"
#include "climate/forecast/request.hpp"

namespace rackcast {

struct RunSample {
  double run_ms = 0;
  double years = 0;  // The y of the job that took so long; 0 if unknown.
};

// Where the jobs of one section get their times and energy.
struct SectionTimings {
  std::shared_ptr<const std::vector<RunSample>> runs;
  double scale = 1;                                  // For a sample whose y is unknown.
  bool is_for_full_splits = false;                   // The time was given, so a short last split takes its part of it.
  std::shared_ptr<const std::vector<Millis>> waits;  // Null without a queue, and on a machine.
  double power_w = 0;                                // 0 if unknown.
};

struct Timings {
  std::vector<SectionTimings> sections;
  bool draws_from_history = false;
};

// The run times, waits and power that a request gives or its history shows.
class TimingSources {
 public:
  TimingSources(const ForecastRequest& request, const Reporter& reporter);

  // The first workflow to show a chunk section sets the y for which its given run time holds.
  void note_chunk_lengths(const Workflow& workflow);
  // The configuration without --set.
  void note_unvaried(const Configuration& configuration);
  // Refuses with the sections that lack a run time or a wait, or that ran at another size in the history.
  [[nodiscard]] Timings timings_for(const SubmissionPlan& plan, const Configuration& configuration) const;

 private:
  struct Recorded {
    std::shared_ptr<std::vector<RunSample>> runs = std::make_shared<std::vector<RunSample>>();
    std::shared_ptr<std::vector<Millis>> waits = std::make_shared<std::vector<Millis>>();
    double energy_j = 0;
    double run_with_energy_s = 0;
  };

  void read_recorded(const std::stop_token& stop);
  [[nodiscard]] bool has_queued(const std::string& section, const Configuration& configuration) const;
  [[nodiscard]] std::shared_ptr<const std::vector<Millis>> all_waits(const Configuration& configuration) const;
  void refuse_other_size(const Configuration& configuration, const std::string& section) const;

  const ForecastRequest& request_;
  Warnings& warnings_;
  std::map<std::string, Recorded> recorded_;
  std::optional<Configuration> recorded_configuration_;
  std::optional<Configuration> unvaried_configuration_;
  std::map<std::string, double> reference_years_;
};

}  // namespace rackcast
