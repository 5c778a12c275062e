#include "io/files/fingerprint.hpp"

#include <boost/endian/conversion.hpp>
#include <boost/hash2/xxh3.hpp>
#include <charconv>
#include <fstream>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rackcast {
namespace {

// Boost's XXH3 goes wrong, and can read past its secret, if the last 256 bytes or fewer come in an update of their
// own while it is just short of the end of one of its 1024-byte rounds. It holds back 64 bytes of each update, so a
// first block that is 64 bytes longer leaves it at the start of a round after every full block.
constexpr std::size_t block_bytes = 65'536;
constexpr std::size_t first_block_bytes = block_bytes + 64;

Fingerprint fingerprint_from(boost::hash2::xxh3_128& hash) {
  const auto digest = hash.result();
  return {.high = boost::endian::load_big_u64(digest.data()), .low = boost::endian::load_big_u64(digest.data() + 8)};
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

struct FingerprintSeries::Block {
  std::string bytes;
  boost::hash2::xxh3_128 hash;  // Of these bytes and all before them.
};

FingerprintSeries::FingerprintSeries() = default;
FingerprintSeries::~FingerprintSeries() = default;

Fingerprint FingerprintSeries::next(std::string_view bytes) {
  std::size_t known = 0;
  for (; known < blocks_.size() && bytes.starts_with(blocks_[known].bytes); ++known) {
    bytes.remove_prefix(blocks_[known].bytes.size());
  }
  blocks_.resize(known);
  boost::hash2::xxh3_128 hash = blocks_.empty() ? boost::hash2::xxh3_128() : blocks_.back().hash;
  for (std::size_t size = known == 0 ? first_block_bytes : block_bytes; bytes.size() >= size; size = block_bytes) {
    hash.update(bytes.data(), size);
    Block& block = blocks_.emplace_back();
    block.bytes = bytes.substr(0, size);
    block.hash = hash;
    bytes.remove_prefix(size);
  }
  hash.update(bytes.data(), bytes.size());
  return fingerprint_from(hash);
}

Fingerprint fingerprint_of_file(const std::filesystem::path& file) {
  boost::hash2::xxh3_128 hash;
  std::ifstream source(file, std::ios::binary);
  std::vector<char> block(first_block_bytes);
  for (std::streamsize wanted = std::ssize(block); source; wanted = block_bytes) {
    source.read(block.data(), wanted);
    hash.update(block.data(), static_cast<std::size_t>(source.gcount()));
  }
  if (!source.eof()) throw InputError(Place{file.string()}, "cannot be read");
  return fingerprint_from(hash);
}

}  // namespace rackcast
