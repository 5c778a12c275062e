#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "io/json/json_writer.hpp"
#include "results/group_rows.hpp"

namespace rackcast {

// By the number of each scenario that has groups, the rows of each of its seeds.
using GroupsByScenario = std::map<std::size_t, std::vector<std::span<const GroupRow>>>;

// Adds the member `groups` to a page, with the means over the seeds, for as many names and scenarios as it has room
// for.
void put_group_data(JsonWriter& json, const GroupsByScenario& scenarios);

}  // namespace rackcast
