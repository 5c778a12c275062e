#include "io/safe_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rackcast {
namespace {

[[noreturn]] void fail_to_write(const std::filesystem::path& path, std::error_code cause) {
  throw WriteError(fmt("{}: cannot be written: {}", path.string(), cause.message()));
}

std::error_code last_system_error() { return {errno, std::generic_category()}; }

void write_all(int descriptor, std::string_view bytes, const std::filesystem::path& path) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_to_write(path, last_system_error());
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

}  // namespace

SafeFile::SafeFile(std::filesystem::path path)
    : path_(std::move(path)),
      draft_(path_.string() + ".tmp"),
      descriptor_(open(draft_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail_to_write(path_, last_system_error());
}

SafeFile::~SafeFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!is_committed_) unlink(draft_.c_str());
}

void SafeFile::write(std::string_view bytes) { write_all(descriptor_, bytes, path_); }

void SafeFile::commit() {
  // A network file system may report a full disk only when the file is closed.
  if (close(std::exchange(descriptor_, -1)) != 0 || rename(draft_.c_str(), path_.c_str()) != 0) {
    fail_to_write(path_, last_system_error());
  }
  is_committed_ = true;
}

LineLog::LineLog(std::filesystem::path path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail_to_write(path_, last_system_error());
  char last = '\n';
  const off_t size = lseek(descriptor_, 0, SEEK_END);
  is_in_a_line_ = size > 0 && (pread(descriptor_, &last, 1, size - 1) != 1 || last != '\n');
}

LineLog::~LineLog() {
  if (descriptor_ >= 0) close(descriptor_);
}

void LineLog::append(std::string line) {
  line += '\n';
  const std::scoped_lock lock(mutex_);
  if (std::exchange(is_in_a_line_, true)) line.insert(0, "\n");
  write_all(descriptor_, line, path_);
  is_in_a_line_ = false;
}

void LineLog::finish() {
  if (close(std::exchange(descriptor_, -1)) != 0) fail_to_write(path_, last_system_error());
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  SafeFile file(path);
  file.write(bytes);
  file.commit();
}

void copy_file_safely(const std::filesystem::path& from, const std::filesystem::path& to) {
  std::ifstream source(from, std::ios::binary);
  SafeFile copy(to);
  std::vector<char> block(std::size_t{1} << 18U);
  while (source) {
    source.read(block.data(), static_cast<std::streamsize>(block.size()));
    copy.write({block.data(), static_cast<std::size_t>(source.gcount())});
  }
  if (!source.eof()) throw WriteError(fmt("{}: cannot be written: {} cannot be read", to.string(), from.string()));
  copy.commit();
}

void make_folders(const std::filesystem::path& folder) {
  std::error_code cause;
  if (!folder.empty()) std::filesystem::create_directories(folder, cause);
  if (cause) fail_to_write(folder, cause);
}

void remove_file(const std::filesystem::path& path) {
  std::error_code cause;
  std::filesystem::remove(path, cause);
  if (cause) fail_to_write(path, cause);
}

}  // namespace rackcast
