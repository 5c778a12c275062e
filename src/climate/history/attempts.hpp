#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "base/sinks.hpp"
#include "climate/history/history.hpp"
#include "climate/history/job_name.hpp"

namespace rackcast {

// What the readers of histories share.

// Adds an attempt with all that its name tells.
JobAttempt& add_named_attempt(History& history, JobNameReader& reader, std::string_view name);

// Marks the attempt of each name that was submitted last. An unknown time is the earliest, and the later row wins a
// tie. Warns of a completed attempt that this leaves out though it seems a job of its own. `ids` are the scheduler's,
// one for each attempt, if the record has them.
void mark_last_submitted(History& history, Warnings& warnings, std::span<const std::string_view> ids = {});

// Any status but COMPLETED leaves a job out, so a slip of the hand would change the figures unseen.
class UnknownStatuses {
 public:
  void note(std::string_view status, const Place& place);
  void warn(Warnings& warnings) const;

 private:
  std::size_t count_ = 0;
  std::string first_;
  Place first_place_;
};

}  // namespace rackcast
