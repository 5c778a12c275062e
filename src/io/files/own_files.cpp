#include "io/files/own_files.hpp"

#include <fstream>
#include <stdexcept>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/files/fingerprint.hpp"
#include "io/files/safe_file.hpp"
#include "io/json/json_writer.hpp"

namespace rackcast {
namespace {

constexpr std::string_view being_written = "writing";

std::string content_mark_of(const std::filesystem::path& file) {
  std::error_code is_absent;
  return is_regular_file(file, is_absent) ? fingerprint_of_file(file).text() : "absent";
}

}  // namespace

OwnFiles::OwnFiles(const std::filesystem::path& folder) : OwnFiles(folder, folder / ".rackcast-files") {}

OwnFiles::OwnFiles(std::filesystem::path folder, std::filesystem::path record)
    : folder_(std::move(folder)), record_(std::move(record)) {}

// The name is quoted as in JSON, because it may hold a line end.
std::string OwnFiles::name_of(const std::filesystem::path& file) const {
  JsonWriter writer(JsonWriter::Layout::compact);
  return writer.value(file.lexically_relative(folder_).string()).text();
}

bool OwnFiles::holds(const std::filesystem::path& file) const {
  if (std::error_code is_absent; !is_regular_file(file, is_absent)) return false;
  const std::string ending = " " + name_of(file);
  const std::string unchanged = content_mark_of(file) + ending;
  std::ifstream record(record_, std::ios::binary);
  bool is_being_written = false;
  for (std::string line; std::getline(record, line);) {
    if (line == unchanged) return true;
    if (line.ends_with(ending)) is_being_written = line.starts_with(being_written);
  }
  return is_being_written;
}

// A folder or a device is no concern here, since SafeFile never replaces one.
bool OwnFiles::is_of_user(const std::filesystem::path& file) const {
  std::error_code is_absent;
  if (!is_regular_file(file, is_absent) || file_size(file, is_absent) == 0) return false;
  // Another process may have removed its own file in the meantime.
  return !holds(file) && exists(file, is_absent);
}

bool OwnFiles::has_recorded(const std::filesystem::path& file) const {
  const std::string ending = " " + name_of(file);
  std::ifstream record(record_, std::ios::binary);
  for (std::string line; std::getline(record, line);) {
    if (line.ends_with(ending)) return true;
  }
  return false;
}

void OwnFiles::refuse_if_of_user(const std::filesystem::path& file) const {
  if (!is_of_user(file)) return;
  const std::string_view cause = has_recorded(file)
                                     ? "this file was changed after rackcast wrote it"
                                     : "rackcast has no record of writing this file (versions up to 0.2.0 kept none)";
  throw InputError(Place{file.string()},
                   fmt("{}, so rackcast must not replace it; remove it, or give another name", cause));
}

void OwnFiles::append(const std::vector<std::string>& lines) const {
  if (lines.empty()) return;
  LineLog record(record_);
  record.append(join(lines, "\n"));
  record.finish();
}

void OwnFiles::record_contents(const std::vector<std::filesystem::path>& files) const {
  try {
    std::vector<std::string> lines;
    lines.reserve(files.size());
    for (const std::filesystem::path& file : files) lines.push_back(fmt("{} {}", content_mark_of(file), name_of(file)));
    append(lines);
  } catch (const std::runtime_error&) {
    // The outcome of the command is that of its files. They stay marked as being written, just as after a kill.
    return;
  }
}

void OwnFiles::write(const std::vector<std::filesystem::path>& files, const std::function<void()>& write_files) const {
  std::vector<std::string> lines;
  for (const std::filesystem::path& file : files) {
    refuse_if_of_user(file);
    lines.push_back(fmt("{} {}", being_written, name_of(file)));
  }
  make_folders(folder_);
  append(lines);
  try {
    write_files();
  } catch (...) {
    record_contents(files);
    throw;
  }
  record_contents(files);
}

void write_own_file(const std::filesystem::path& file, const std::function<void()>& write_it) {
  OwnFiles(file.parent_path()).write({file}, write_it);
}

}  // namespace rackcast
