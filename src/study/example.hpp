#pragma once

#include <filesystem>
#include <vector>

namespace rackcast {

// Writes a small commented experiment with made-up traces, and returns its files, the experiment first.
// Refuses, and writes nothing, if any of them exists. A failed write leaves none of them.
std::vector<std::filesystem::path> write_example(const std::filesystem::path& folder);

}  // namespace rackcast
