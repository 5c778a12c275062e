#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace rackcast {

// Up to `count` bytes from the start of a regular file, to tell its format. Refuses a file that cannot be read.
[[nodiscard]] std::string read_first_bytes(const std::filesystem::path& path, std::size_t count);

}  // namespace rackcast
