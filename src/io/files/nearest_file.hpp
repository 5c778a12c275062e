#pragma once

#include <filesystem>
#include <string>

namespace rackcast {

// For the message about a path that is not there: "; its folder has "NAME"" if a name beside it is almost the same,
// and otherwise nothing.
[[nodiscard]] std::string nearest_file_hint(const std::filesystem::path& missing);

}  // namespace rackcast
