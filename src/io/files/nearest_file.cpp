#include "io/files/nearest_file.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/text.hpp"

namespace rackcast {

std::string nearest_file_hint(const std::filesystem::path& missing) {
  namespace fs = std::filesystem;
  constexpr std::size_t longest_name = 255;
  constexpr std::size_t most_compared = 2000;
  const std::string name = missing.filename().string();
  if (name.size() > longest_name) return "";
  // Short names are all alike.
  const std::size_t most_edits = std::min<std::size_t>(2, missing.stem().native().size() / 4);
  std::optional<std::pair<std::size_t, std::string>> nearest;
  std::error_code error;
  fs::directory_iterator entry(missing.has_parent_path() ? missing.parent_path() : ".", error);
  for (std::size_t count = 0; !error && entry != fs::directory_iterator() && count < most_compared;
       entry.increment(error), ++count) {
    const std::string other = entry->path().filename().string();
    const std::pair candidate(edit_distance(to_lower(name), to_lower(other)), other);
    if (other != name && candidate.first <= most_edits && (!nearest || candidate < *nearest)) nearest = candidate;
  }
  return nearest ? fmt("; its folder has {}", in_quotes(nearest->second)) : "";
}

}  // namespace rackcast
