#pragma once

#include <filesystem>
#include <mutex>
#include <string>
#include <string_view>

namespace rackcast {

// Throws the WriteError "PATH: cannot be written: CAUSE".
[[noreturn]] void fail_to_write(const std::filesystem::path& path, std::string_view cause);

// Where a SafeFile is written until it is complete.
[[nodiscard]] std::filesystem::path temporary_file_of(const std::filesystem::path& path);

// A file that appears under its name only when complete. Its temporary file is removed if it is never committed, and
// admits no second writer. Every failure is a WriteError that names the file.
class SafeFile {
 public:
  explicit SafeFile(std::filesystem::path path);
  ~SafeFile();
  SafeFile(const SafeFile&) = delete;
  SafeFile& operator=(const SafeFile&) = delete;

  void write(std::string_view bytes);
  // Ends the writing, so that a `commit` after it cannot fail for lack of room.
  void complete();
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
  bool is_complete_ = false;
  bool is_committed_ = false;
};

// A file that grows by whole lines, from any thread. A line that an earlier writer left unfinished is ended first.
class LineLog {
 public:
  explicit LineLog(std::filesystem::path path);
  ~LineLog();
  LineLog(const LineLog&) = delete;
  LineLog& operator=(const LineLog&) = delete;

  void append(std::string line);
  // A network file system may report a full disk only now.
  void finish();

 private:
  std::filesystem::path path_;
  int descriptor_;
  std::mutex mutex_;
  bool is_in_a_line_ = false;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);
void copy_file_safely(const std::filesystem::path& from, const std::filesystem::path& to);
void make_folders(const std::filesystem::path& folder);
// A file that is not there is no error.
void remove_file(const std::filesystem::path& path);

// Nothing waits for the disk, so a machine that crashes can leave a committed file short, empty or full of zeros.
// Its last bytes show that. False for a file that cannot be read.
[[nodiscard]] bool file_ends_with(const std::filesystem::path& path, std::string_view ending);

}  // namespace rackcast
