#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace rackcast {

// The paths that a shell's pattern matches, sorted. Like the pattern, they are absolute or start from `folder`.
[[nodiscard]] std::vector<std::string> matches_under(const std::filesystem::path& folder, const std::string& pattern);

}  // namespace rackcast
