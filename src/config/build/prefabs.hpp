#pragma once

#include <string_view>

#include "model/failures.hpp"
#include "model/policies.hpp"

namespace rackcast {

// The names between blanks.
[[nodiscard]] std::string_view prefab_policy_names();
[[nodiscard]] std::string_view prefab_failure_names();

// Each takes one of those names.
[[nodiscard]] FilterPolicy prefab_policy(std::string_view name);
[[nodiscard]] SampledFailures prefab_failures(std::string_view name);

// Makes a policy try the host with the fewest tasks first, and skip tasks that have to wait.
void make_memorizing(FilterPolicy& policy);

}  // namespace rackcast
