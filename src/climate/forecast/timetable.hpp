#pragma once

#include <span>
#include <vector>

#include "climate/forecast/draws.hpp"
#include "climate/forecast/packer.hpp"

namespace rackcast {

// One attempt at a job within a batch job.
struct JobSlot : PackedJob {
  bool times_out = false;
  bool is_retried_in_place = false;  // The next slot is another attempt at the same job.
  bool is_retry_in_place = false;
  bool is_settled = false;  // Its end has had its effect on the workflow.
  Millis offset = never;    // From the start of the batch job; `never` if the batch job does not get that far.
  Millis length{0};
  Millis started = never;  // While it runs.
  Millis queue{0};
};

// Works out what a batch job will do once it starts. All its run times are drawn when it is submitted, so this is
// known in advance, and a machine can be given the batch job as one task.
//
// A job that times out ends its chain, and no later stage begins. Only a vertical wrapper tries the job again in place.
// Those attempts use up time that was requested for later jobs: of three jobs with a WALLCLOCK of one hour, the first
// may time out twice and then take 40 minutes, which leaves 20 minutes before the wrapper's own limit ends the second.
//
// Fills `slots` in the order of their offsets, and returns the time limit that the batch job requests. No slot is
// shorter than `shortest`.
Millis draw_timetable(const SubmissionPlan& plan, std::span<const PackedJob> pack, std::span<const JobState> states,
                      Millis shortest, Draws& draws, std::vector<JobSlot>& slots);

}  // namespace rackcast
