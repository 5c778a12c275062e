#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <random>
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
  TimingSources(const ForecastRequest& request, Warnings& warnings);

  // The first workflow to show a chunk section sets the y for which its given run time holds.
  void note_chunk_lengths(const Workflow& workflow);
  // Refuses with the sections that lack a run time or a wait.
  [[nodiscard]] Timings timings_for(const SubmissionPlan& plan, const Configuration& configuration) const;

 private:
  struct Recorded {
    std::shared_ptr<std::vector<RunSample>> runs = std::make_shared<std::vector<RunSample>>();
    std::shared_ptr<std::vector<Millis>> waits = std::make_shared<std::vector<Millis>>();
    double energy_j = 0;
    double run_with_energy_s = 0;
  };

  void read_recorded();
  [[nodiscard]] bool has_queued(const std::string& section, const Configuration& configuration) const;
  [[nodiscard]] std::shared_ptr<const std::vector<Millis>> all_waits(const Configuration& configuration) const;
  void warn_of_other_size(const Configuration& configuration, const std::string& section) const;

  const ForecastRequest& request_;
  Warnings& warnings_;
  std::map<std::string, Recorded> recorded_;
  std::optional<Configuration> recorded_configuration_;
  std::map<std::string, double> reference_years_;
};

// The chance of one run. Each job's first draws depend on its position alone, so that variants with the same jobs
// differ only in what was varied.
class Draws {
 public:
  Draws(const SubmissionPlan& plan, const Timings& timings, std::int64_t seed, std::size_t run);

  [[nodiscard]] Millis run_time(JobIndex job) const { return next_[job].run_time; }
  [[nodiscard]] Millis wait(JobIndex job) const { return next_[job].wait; }
  void draw_again(JobIndex job);
  // From 0 up to 1.
  [[nodiscard]] double share_of_load() const { return share_of_load_; }

 private:
  struct Drawn {
    Millis run_time{0};
    Millis wait{0};
  };

  [[nodiscard]] std::size_t position_below(std::size_t count);

  const SubmissionPlan& plan_;
  const Timings& timings_;
  std::mt19937_64 generator_;
  double share_of_load_;
  std::vector<Drawn> next_;
};

}  // namespace rackcast
