#pragma once

#include <cstdint>
#include <filesystem>
#include <utility>
#include <vector>

namespace rackcast {

// The scenario and seed of each run of a finished study that wrote no tables: any in its folder are those of another
// experiment. Refuses a folder whose summary cannot be read.
[[nodiscard]] std::vector<std::pair<std::int64_t, std::int64_t>> runs_without_tables(
    const std::filesystem::path& folder);

}  // namespace rackcast
