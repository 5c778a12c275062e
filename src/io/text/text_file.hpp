#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace rackcast {

inline constexpr std::size_t largest_text_file_bytes = std::size_t{1} << 30U;

// Refuses a file that is missing, unreadable, a folder or too large.
[[nodiscard]] std::string read_bytes(const std::filesystem::path& path,
                                     std::size_t most_bytes = largest_text_file_bytes);

// The advice that ends each refusal of another encoding.
inline constexpr std::string_view save_as_utf8 = "save the file as UTF-8";

[[nodiscard]] bool is_utf8(std::string_view bytes);

// Refuses text that is not UTF-8, and names the first line that is not.
void require_utf8(std::string_view bytes, const std::string& file);

// Drops UTF-8's byte order mark, and refuses UTF-16 and UTF-32. The other bytes are not checked, since a column of a
// table or a log that is never read may hold any. Their readers check the cells that they use.
[[nodiscard]] std::string without_byte_order_mark(std::string bytes, const std::string& file);

// The text of a file that must be UTF-8 throughout, without its byte order mark.
[[nodiscard]] std::string utf8_text(std::string bytes, const std::string& file);

[[nodiscard]] inline std::string read_text(const std::filesystem::path& path) {
  return utf8_text(read_bytes(path), path.string());
}

}  // namespace rackcast
