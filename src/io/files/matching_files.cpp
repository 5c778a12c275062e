#include "io/files/matching_files.hpp"

#include <glob.h>

#include <algorithm>
#include <span>
#include <string_view>

namespace rackcast {

std::vector<std::string> matches_under(const std::filesystem::path& folder, const std::string& pattern) {
  const std::string prefix = pattern.starts_with('/') ? "" : (folder / "").string();
  std::string whole;
  for (const char letter : prefix) {
    if (std::string_view("*?[\\").contains(letter)) whole += '\\';
    whole += letter;
  }
  glob_t found{};
  std::vector<std::string> paths;
  if (glob((whole + pattern).c_str(), GLOB_NOSORT, nullptr, &found) == 0) {
    for (const char* path : std::span(found.gl_pathv, found.gl_pathc)) paths.emplace_back(path + prefix.size());
  }
  globfree(&found);
  std::ranges::sort(paths);
  return paths;
}

}  // namespace rackcast
