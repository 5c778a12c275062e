#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace rackcast {

// Reads a file or a pipe from its start, a block at a time. Refuses one that is missing, unreadable or a folder.
class FileBlocks {
 public:
  explicit FileBlocks(const std::filesystem::path& path);

  [[nodiscard]] const Place& place() const { return place_; }
  // Unset for a pipe.
  [[nodiscard]] std::optional<std::uintmax_t> size() const { return size_; }
  // The last `count` bytes. Empty for a pipe, and for a shorter file.
  [[nodiscard]] std::string last_bytes(std::size_t count) const;

  // Empty at the end of the file.
  [[nodiscard]] std::string_view block() const { return {buffer_.data(), filled_}; }
  void next();
  // This block and all that follow. Refuses more than `most_bytes`, and from a pipe more than 1 GiB.
  [[nodiscard]] std::string rest(std::size_t most_bytes);

 private:
  struct Closer {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };

  Place place_;
  std::unique_ptr<std::FILE, Closer> file_;
  std::optional<std::uintmax_t> size_;
  std::vector<char> buffer_;
  std::size_t filled_ = 0;
};

// Up to `count` bytes from the first block of a regular file, to tell its format.
[[nodiscard]] inline std::string read_first_bytes(const std::filesystem::path& path, std::size_t count) {
  return std::string(FileBlocks(path).block().substr(0, count));
}

// Appends to a text of unknown size, which will not pass `most_bytes`.
void append_block(std::string& bytes, std::string_view block, std::size_t most_bytes);

}  // namespace rackcast
