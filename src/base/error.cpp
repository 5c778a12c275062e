#include "base/error.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace rackcast {

std::string Place::describe(std::string_view message) const {
  std::string where = file;
  if (line > 0) where += fmt(":{}", line);
  if (line > 0 && column > 0) where += fmt(":{}", column);
  return where.empty() ? std::string(message) : fmt("{}: {}", where, message);
}

void Problems::add(std::string_view lines) {
  constexpr std::size_t most_lines = 100;
  for (const std::string_view line : split(lines, '\n')) {
    if (std::ranges::contains(lines_, line)) continue;
    if (lines_.size() < most_lines) {
      lines_.emplace_back(line);
    } else {
      has_more_ = true;
    }
  }
}

void Problems::throw_if_any() const {
  if (!lines_.empty()) throw InputError(join(lines_, "\n") + (has_more_ ? "\nThere are more problems." : ""));
}

void fail_invariant(std::string_view what, std::source_location location) {
  throw std::logic_error(fmt("{} ({}:{})", what, split(location.file_name(), '/').back(), location.line()));
}

}  // namespace rackcast
