#include "io/gzip_text.hpp"

#include <arrow/result.h>
#include <arrow/util/compression.h>

#include <cstdint>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/text_file.hpp"

namespace rackcast {
namespace {

constexpr std::size_t largest_log_bytes = std::size_t{1} << 32U;

std::string unpack_gzip(std::string_view packed, const Place& place) {
  const auto check = [&](const arrow::Status& status) {
    if (!status.ok()) throw InputError(place, fmt("the gzip file is damaged ({})", status.message()));
  };
  const auto codec = arrow::util::Codec::Create(arrow::Compression::GZIP).ValueOrDie();
  const auto decompressor = codec->MakeDecompressor().ValueOrDie();
  std::string text;
  std::vector<std::uint8_t> block(std::size_t{1} << 16U);
  while (true) {
    const auto step = decompressor->Decompress(std::ssize(packed), reinterpret_cast<const std::uint8_t*>(packed.data()),
                                               std::ssize(block), block.data());
    check(step.status());
    packed.remove_prefix(static_cast<std::size_t>(step->bytes_read));
    const auto written = static_cast<std::size_t>(step->bytes_written);
    // Lower than for a plain file, whose size is known before any memory is spent.
    if (text.size() + written > largest_text_file_bytes) {
      throw InputError(place, "is larger than 1 GiB when unpacked; unpack it first, as a plain file may have 4 GiB");
    }
    // Growing by doubling would hold two copies. Pages that are reserved but not used cost nothing.
    if (text.size() > largest_text_file_bytes / 16) text.reserve(largest_text_file_bytes);
    text.append(reinterpret_cast<const char*>(block.data()), written);
    if (decompressor->IsFinished()) {
      // Files that were packed one by one and then joined are one text. Tapes pad with zeros.
      if (packed.find_first_not_of('\0') == std::string_view::npos) return text;
      check(decompressor->Reset());
    } else if (step->bytes_read == 0 && step->bytes_written == 0) {
      throw InputError(place, "the gzip file is cut short");
    }
  }
}

}  // namespace

std::string read_text_or_gzip(const std::filesystem::path& path) {
  std::string bytes = read_bytes(path, largest_log_bytes);
  if (bytes.starts_with("\x1F\x8B")) bytes = unpack_gzip(bytes, {path.string()});
  return decode_text(std::move(bytes));
}

std::filesystem::path without_gz(const std::filesystem::path& path) {
  return equal_ignoring_case(path.extension().string(), ".gz") ? path.parent_path() / path.stem() : path;
}

}  // namespace rackcast
