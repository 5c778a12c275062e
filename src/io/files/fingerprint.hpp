#pragma once

#include <compare>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace rackcast {

// 128 bits that differ for different bytes, unless someone has worked to make them equal. They are the same on every
// machine.
struct Fingerprint {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  [[nodiscard]] std::string text() const;  // 32 hexadecimal digits.
  [[nodiscard]] static std::optional<Fingerprint> from_text(std::string_view text);
  auto operator<=>(const Fingerprint&) const = default;
};

[[nodiscard]] Fingerprint fingerprint_of(std::string_view bytes);
// Refuses a file that cannot be read.
[[nodiscard]] Fingerprint fingerprint_of_file(const std::filesystem::path& file);

}  // namespace rackcast
