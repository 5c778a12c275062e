#pragma once

#include "base/reporter.hpp"
#include "climate/forecast/request.hpp"

namespace rackcast {

// NODES decides the size of a job whatever its PROCESSORS and TASKS are, and an option wins over the key of its name.
// This refuses a --set of a key that is overruled so in every variant. It warns of a --set that reaches only such keys
// through a placeholder, which may have other uses, and of an overruled --processors or --tasks. Returns true if
// it has warned of --processors.
[[nodiscard]] bool check_overruled_sizes(const ForecastRequest& request, const Reporter& reporter);

}  // namespace rackcast
