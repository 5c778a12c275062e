#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace rackcast {

inline constexpr std::size_t largest_text_file_bytes = std::size_t{1} << 30U;

// Refuses a file that is missing, unreadable, a folder or too large.
[[nodiscard]] std::string read_bytes(const std::filesystem::path& path,
                                     std::size_t most_bytes = largest_text_file_bytes);

// UTF-8 without a byte order mark, from UTF-8, UTF-16 or, if the bytes are neither, Windows-1252.
[[nodiscard]] std::string decode_text(std::string bytes);

[[nodiscard]] inline std::string read_text(const std::filesystem::path& path) { return decode_text(read_bytes(path)); }

void append_utf8(std::string& text, char32_t character);

}  // namespace rackcast
