#pragma once

#include <cstdint>

#include "model/workload.hpp"

namespace rackcast::testing::plain {

// The workload under a `demand`, made group by group. It shares only the random numbers with the product.
[[nodiscard]] Workload plain_demand(const Workload& workload, double demand, std::int64_t seed,
                                    std::int32_t highest_id);

}  // namespace rackcast::testing::plain
