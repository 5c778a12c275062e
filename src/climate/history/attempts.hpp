#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "base/error.hpp"
#include "climate/history/history.hpp"
#include "climate/history/job_name.hpp"

namespace rackcast {

// What the readers of histories share.

// Adds an attempt with all that its name tells.
JobAttempt& add_named_attempt(History& history, JobNameReader& reader, std::string_view name);

// Marks the attempt of each name that was submitted last; the later row wins a tie. An earlier attempt that may be a
// job of its own is marked too, with `has_unclear_name`. `ids` are the scheduler's, one for each attempt, if the
// record has them.
void mark_last_submitted(History& history, std::span<const std::string_view> ids = {});

// Sets `is_completed` and `has_failed` from a status in any letter case.
void set_status(JobAttempt& attempt, std::string_view status);
// The same, but an unknown status is refused: any but COMPLETED leaves a job out, so a misspelt one would change the
// figures unseen.
void set_known_status(JobAttempt& attempt, std::string_view status, const std::function<Place()>& place);

}  // namespace rackcast
