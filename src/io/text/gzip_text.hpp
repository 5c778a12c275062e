#pragma once

#include <filesystem>
#include <string>

namespace rackcast {

// A log or a table of up to 4 GiB, as `without_byte_order_mark` leaves it. A gzip file is unpacked, whatever its name,
// to 1 GiB.
[[nodiscard]] std::string read_text_or_gzip(const std::filesystem::path& path);

// "log.swf" for "log.swf.gz".
[[nodiscard]] std::filesystem::path without_gz(const std::filesystem::path& path);

}  // namespace rackcast
