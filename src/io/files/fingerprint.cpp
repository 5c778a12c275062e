#include "io/files/fingerprint.hpp"

#include <boost/hash2/xxh3.hpp>
#include <charconv>
#include <fstream>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rackcast {
namespace {

Fingerprint fingerprint_from(boost::hash2::xxh3_128& hash) {
  const auto digest = hash.result();
  Fingerprint fingerprint;
  for (std::size_t byte = 0; byte < 8; ++byte) {
    fingerprint.high = (fingerprint.high << 8U) | digest[byte];
    fingerprint.low = (fingerprint.low << 8U) | digest[byte + 8];
  }
  return fingerprint;
}

}  // namespace

std::string Fingerprint::text() const { return fmt("{:016x}{:016x}", high, low); }

std::optional<Fingerprint> Fingerprint::from_text(std::string_view text) {
  const auto read = [](std::string_view digits, std::uint64_t& half) {
    return std::from_chars(digits.begin(), digits.end(), half, 16).ptr == digits.end();
  };
  Fingerprint fingerprint;
  if (text.size() != 32 || !read(text.substr(0, 16), fingerprint.high) || !read(text.substr(16), fingerprint.low)) {
    return std::nullopt;
  }
  return fingerprint;
}

Fingerprint fingerprint_of(std::string_view bytes) {
  boost::hash2::xxh3_128 hash;
  hash.update(bytes.data(), bytes.size());
  return fingerprint_from(hash);
}

Fingerprint fingerprint_of_file(const std::filesystem::path& file) {
  boost::hash2::xxh3_128 hash;
  std::ifstream source(file, std::ios::binary);
  std::vector<char> block(std::size_t{1} << 16U);
  while (source) {
    source.read(block.data(), static_cast<std::streamsize>(block.size()));
    hash.update(block.data(), static_cast<std::size_t>(source.gcount()));
  }
  if (!source.eof()) throw InputError(Place{file.string()}, "cannot be read");
  return fingerprint_from(hash);
}

}  // namespace rackcast
