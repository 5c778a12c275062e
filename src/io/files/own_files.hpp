#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace rackcast {

// Tells the files that rackcast wrote in a folder, and that nobody has changed since, from all others. Only those may
// be replaced or removed.
//
// The form of a file cannot show this, since an edited table still has its header. So a record gets a line with the
// fingerprint and the name of each file that is written. While a file is being replaced, its last line has "writing"
// in place of a fingerprint, so that a command that was killed just then can be repeated.
class OwnFiles {
 public:
  // The record is the hidden file `.rackcast-files` in the folder.
  explicit OwnFiles(const std::filesystem::path& folder);
  OwnFiles(std::filesystem::path folder, std::filesystem::path record);

  // Whether the file is there, and is as rackcast wrote it.
  [[nodiscard]] bool holds(const std::filesystem::path& file) const;
  // Whether something would be lost with the file: it is there, is not empty, and is not as rackcast wrote it.
  [[nodiscard]] bool is_of_user(const std::filesystem::path& file) const;
  // Whether rackcast has ever written a file of this name here.
  [[nodiscard]] bool has_recorded(const std::filesystem::path& file) const;
  void refuse_if_of_user(const std::filesystem::path& file) const;

  // Refuses if one of the files is the user's. Otherwise it makes the folder, calls `write_files`, and records them.
  void write(const std::vector<std::filesystem::path>& files, const std::function<void()>& write_files) const;

 private:
  [[nodiscard]] std::string name_of(const std::filesystem::path& file) const;
  void append(const std::vector<std::string>& lines) const;
  void record_contents(const std::vector<std::filesystem::path>& files) const;

  std::filesystem::path folder_;
  std::filesystem::path record_;
};

// `OwnFiles::write` for a single file, with the record beside it.
void write_own_file(const std::filesystem::path& file, const std::function<void()>& write_it);

}  // namespace rackcast
