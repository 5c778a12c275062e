#include "io/text/gzip_text.hpp"

#include <arrow/result.h>
#include <arrow/util/compression.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <new>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/files/file_blocks.hpp"
#include "io/text/text_file.hpp"

namespace rackcast {
namespace {

constexpr std::size_t largest_log_bytes = std::size_t{1} << 32U;

// This limit is lower than for a plain file, whose size is known before any memory is spent.
constexpr std::size_t largest_unpacked_bytes = largest_text_file_bytes;

[[noreturn]] void refuse_large_gzip(const Place& place, std::string_view other_cause = "") {
  throw InputError(
      place, fmt("is larger than 1 GiB when unpacked{}; unpack it first, as a plain file may have 4 GiB", other_cause));
}

// Unpacking a gibibyte takes seconds, so a large file is judged by what it states. A small one that states too much is
// more likely cut short, which only unpacking shows.
void check_stated_size(const FileBlocks& file) {
  constexpr std::size_t largest_small_file_bytes = largest_unpacked_bytes / 64;
  if (file.size() > largest_unpacked_bytes) refuse_large_gzip(file.place());
  if (file.size() <= largest_small_file_bytes) return;
  // The last four bytes give the size of the last member, less any multiple of 4 GiB.
  std::uint32_t stated = 0;
  file.last_bytes(sizeof stated).copy(reinterpret_cast<char*>(&stated), sizeof stated);
  if (stated > largest_unpacked_bytes) refuse_large_gzip(file.place(), ", or is cut short");
}

// zlib gives a reason for every fault in the data. It gives none when an allocation fails.
bool is_lack_of_memory(std::string_view message) {
  return message.contains("insufficient memory") || message.contains("(unknown error)");
}

// Arrow's CompressedInputStream would do this, but it refuses a file that is padded with zeros, which gzip accepts.
std::string unpack_gzip(FileBlocks& file) {
  check_stated_size(file);
  const auto check = [&](const arrow::Status& status) {
    if (status.IsOutOfMemory() || (!status.ok() && is_lack_of_memory(status.message()))) throw std::bad_alloc();
    if (!status.ok()) throw InputError(file.place(), fmt("the gzip file is damaged ({})", status.message()));
  };
  const auto codec = arrow::util::Codec::Create(arrow::Compression::GZIP);
  check(codec.status());
  const auto made = (*codec)->MakeDecompressor();
  check(made.status());
  const auto& decompressor = *made;
  std::string text;
  std::vector<char> block(std::size_t{1} << 18U);
  for (std::string_view packed = file.block();;) {
    if (packed.empty()) {
      file.next();
      packed = file.block();
    }
    if (decompressor->IsFinished()) {
      // Files that were packed one by one and then joined are one text. Tapes pad with zeros.
      if (packed.empty()) return text;
      packed.remove_prefix(std::min(packed.find_first_not_of('\0'), packed.size()));
      if (packed.empty()) continue;
      check(decompressor->Reset());
    }
    const auto step = decompressor->Decompress(std::ssize(packed), reinterpret_cast<const std::uint8_t*>(packed.data()),
                                               std::ssize(block), reinterpret_cast<std::uint8_t*>(block.data()));
    check(step.status());
    packed.remove_prefix(static_cast<std::size_t>(step->bytes_read));
    const auto written = static_cast<std::size_t>(step->bytes_written);
    if (text.size() + written > largest_unpacked_bytes) refuse_large_gzip(file.place());
    append_block(text, {block.data(), written}, largest_unpacked_bytes);
    if (step->bytes_read == 0 && written == 0 && !decompressor->IsFinished()) {
      throw InputError(file.place(), "the gzip file is cut short");
    }
  }
}

void refuse_other_formats(std::string_view start, const Place& place) {
  constexpr auto formats = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"PK\x03\x04", "a zip archive or a spreadsheet; unpack it, or save it as CSV"},
       {"\xD0\xCF\x11\xE0", "a spreadsheet; save it as CSV"},
       {"BZh9", "packed with bzip2; unpack it"},
       {"\xFD\x37zXZ", "packed with xz; unpack it"},
       {"\x28\xB5\x2F\xFD", "packed with zstd; unpack it"},
       {"PAR1\x15", "a Parquet file"}});
  for (const auto& [mark, format] : formats) {
    if (start.starts_with(mark)) throw InputError(place, fmt("is not text, but {}", format));
  }
}

}  // namespace

std::string read_text_or_gzip(const std::filesystem::path& path) {
  FileBlocks file(path);
  refuse_other_formats(file.block(), file.place());
  const bool is_packed = file.block().starts_with("\x1F\x8B");
  return without_byte_order_mark(is_packed ? unpack_gzip(file) : file.rest(largest_log_bytes), path.string());
}

std::filesystem::path without_gz(const std::filesystem::path& path) {
  return equal_ignoring_case(path.extension().string(), ".gz") ? path.parent_path() / path.stem() : path;
}

}  // namespace rackcast
