#include "io/files/safe_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rackcast {
namespace {

std::string last_system_error() { return std::generic_category().message(errno); }

void write_all(int descriptor, std::string_view bytes, const std::filesystem::path& path) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_to_write(path, last_system_error());
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

// The rename would put a file in the place of a device or a pipe.
void refuse_unless_replaceable(const std::filesystem::path& path) {
  struct stat known{};
  if (stat(path.c_str(), &known) != 0 || S_ISREG(known.st_mode)) return;
  fail_to_write(path, S_ISDIR(known.st_mode) ? "it is a folder" : "it is not a regular file");
}

// Opens the temporary file empty, and locked until it is closed. On a file system without locks it goes unguarded.
int open_temporary(const std::filesystem::path& temporary, const std::filesystem::path& path) {
  refuse_unless_replaceable(path);
  while (true) {
    const int descriptor = open(temporary.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0) fail_to_write(path, last_system_error());
    const auto give_up = [&](std::string_view cause) {
      close(descriptor);
      fail_to_write(path, cause);
    };
    struct stat held{};
    if (fstat(descriptor, &held) != 0) give_up(last_system_error());
    if (!S_ISREG(held.st_mode)) return descriptor;
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) give_up("another process is writing it");
    struct stat named{};
    const bool has_name = stat(temporary.c_str(), &named) == 0;
    if (!has_name && errno != ENOENT) give_up(last_system_error());
    if (has_name && named.st_ino == held.st_ino) {
      if (named.st_size > 0 && ftruncate(descriptor, 0) != 0) give_up(last_system_error());
      return descriptor;
    }
    close(descriptor);  // Its last holder has renamed or removed it since it was opened here.
  }
}

}  // namespace

void fail_to_write(const std::filesystem::path& path, std::string_view cause) {
  throw WriteError(fmt("{}: cannot be written: {}", path.string(), cause));
}

std::filesystem::path temporary_file_of(const std::filesystem::path& path) { return path.string() + ".tmp"; }

SafeFile::SafeFile(std::filesystem::path path)
    : path_(std::move(path)), temporary_(temporary_file_of(path_)), descriptor_(open_temporary(temporary_, path_)) {}

SafeFile::~SafeFile() {
  if (is_committed_) return;
  unlink(temporary_.c_str());
  close(descriptor_);
}

void SafeFile::write(std::string_view bytes) { write_all(descriptor_, bytes, path_); }

void SafeFile::complete() {
  if (is_complete_) return;
  // A network file system may report a full disk only at a close. Closing a second descriptor leaves the lock in place.
  const int second = fcntl(descriptor_, F_DUPFD_CLOEXEC, 0);
  if (second < 0 || close(second) != 0) fail_to_write(path_, last_system_error());
  is_complete_ = true;
}

void SafeFile::commit() {
  complete();
  if (rename(temporary_.c_str(), path_.c_str()) != 0) fail_to_write(path_, last_system_error());
  is_committed_ = true;
  close(std::exchange(descriptor_, -1));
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
  if (!source.eof()) fail_to_write(to, fmt("{} cannot be read", from.string()));
  copy.commit();
}

void make_folders(const std::filesystem::path& folder) {
  std::error_code cause;
  if (!folder.empty()) std::filesystem::create_directories(folder, cause);
  if (cause) fail_to_write(folder, cause.message());
}

void remove_file(const std::filesystem::path& path) {
  std::error_code cause;
  std::filesystem::remove(path, cause);
  if (cause) fail_to_write(path, cause.message());
}

bool file_ends_with(const std::filesystem::path& path, std::string_view ending) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return false;
  std::string last(ending.size(), '\0');
  const off_t start = lseek(descriptor, 0, SEEK_END) - std::ssize(last);
  const bool is_read = start >= 0 && pread(descriptor, last.data(), last.size(), start) == std::ssize(last);
  close(descriptor);
  return is_read && last == ending;
}

}  // namespace rackcast
