#pragma once

#include <compare>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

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

// Gives `fingerprint_of` one long text after another. It takes up its work on the last text where the two part, since
// comparing bytes is much quicker than hashing them.
class FingerprintSeries {
 public:
  FingerprintSeries();
  ~FingerprintSeries();
  FingerprintSeries(const FingerprintSeries&) = delete;
  FingerprintSeries& operator=(const FingerprintSeries&) = delete;

  [[nodiscard]] Fingerprint next(std::string_view bytes);

 private:
  struct Block;
  std::vector<Block> blocks_;
};

// Refuses a file that cannot be read.
[[nodiscard]] Fingerprint fingerprint_of_file(const std::filesystem::path& file);

}  // namespace rackcast
