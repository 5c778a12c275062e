#pragma once

#include <string_view>
#include <vector>

#include "config/schema/schema.hpp"
#include "model/failures.hpp"
#include "model/policies.hpp"

namespace rackcast {

[[nodiscard]] std::vector<Choice> prefab_policy_choices();
[[nodiscard]] std::vector<Choice> prefab_failure_choices();

// Each of these takes the name of one of those choices.
[[nodiscard]] FilterPolicy prefab_policy(std::string_view name);
[[nodiscard]] SampledFailures prefab_failures(std::string_view name);

// Makes a policy try the host with the fewest tasks first, and skip tasks that have to wait.
void make_memorizing(FilterPolicy& policy);

}  // namespace rackcast
