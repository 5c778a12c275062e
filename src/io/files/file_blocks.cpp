#include "io/files/file_blocks.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/huge_pages.hpp"
#include "base/text.hpp"
#include "io/files/nearest_file.hpp"
#include "io/text/text_file.hpp"

namespace rackcast {
namespace {

constexpr std::size_t file_block_bytes = 65'536;

[[noreturn]] void refuse_unreadable(const Place& place) {
  const int error = errno;
  throw InputError(place, fmt("cannot be read: {}{}", std::generic_category().message(error),
                              error == ENOENT ? nearest_file_hint(place.file) : ""));
}

}  // namespace

FileBlocks::FileBlocks(const std::filesystem::path& path) : place_{path.string()}, buffer_(file_block_bytes) {
  file_.reset(std::fopen(path.c_str(), "rbe"));
  if (!file_) refuse_unreadable(place_);
  struct stat status{};
  if (fstat(fileno(file_.get()), &status) == 0 && S_ISREG(status.st_mode)) size_ = status.st_size;
  next();
}

std::string FileBlocks::last_bytes(std::size_t count) const {
  if (size_.value_or(0) < count) return {};
  std::string bytes(count, '\0');
  const ssize_t length = pread(fileno(file_.get()), bytes.data(), count, static_cast<off_t>(*size_ - count));
  return length == std::ssize(bytes) ? bytes : "";
}

void FileBlocks::next() {
  filled_ = std::feof(file_.get()) != 0 ? 0 : std::fread(buffer_.data(), 1, buffer_.size(), file_.get());
  if (std::ferror(file_.get()) != 0) refuse_unreadable(place_);
}

std::string FileBlocks::rest(std::size_t most_bytes) {
  // A pipe may never end, and its size shows only once the memory is spent.
  if (!size_) most_bytes = std::min(most_bytes, largest_text_file_bytes);
  const auto refuse_beyond_limit = [&](std::uintmax_t size) {
    if (size > most_bytes) throw InputError(place_, fmt("is larger than {} MiB", most_bytes >> 20U));
  };
  refuse_beyond_limit(size_.value_or(0));
  std::string bytes;
  reserve_in_huge_pages(bytes, size_.value_or(0));
  for (; !block().empty(); next()) {
    refuse_beyond_limit(bytes.size() + block().size());
    append_block(bytes, block(), most_bytes);
  }
  return bytes;
}

void append_block(std::string& bytes, std::string_view block, std::size_t most_bytes) {
  // Growing by doubling would hold two copies. Pages that are reserved but not used cost nothing.
  if (bytes.size() + block.size() > std::max(bytes.capacity(), most_bytes / 16)) {
    reserve_in_huge_pages(bytes, most_bytes);
  }
  bytes += block;
}

}  // namespace rackcast
