#include "config/build/unique_names.hpp"

#include <optional>

#include "base/number_text.hpp"

namespace rackcast {
namespace {

// The 12 of "node-12", but not that of "node-012", which no copy is called.
std::optional<std::uint64_t> copy_suffix_of(std::string_view name) {
  const std::size_t dash = name.rfind('-');
  if (dash == std::string_view::npos) return std::nullopt;
  const std::string_view digits = name.substr(dash + 1);
  return digits.size() > 1 && digits.front() == '0' ? std::nullopt : whole_text_as<std::uint64_t>(digits);
}

}  // namespace

std::string UniqueNames::take(std::string_view name) {
  std::vector<std::string> names;
  take(name, 1, names);
  return std::move(names.front());
}

void UniqueNames::take(std::string_view name, std::uint32_t copies, std::vector<std::string>& names) {
  if (copies == 0) return;
  const auto [next, is_new] = next_suffix_.try_emplace(name, 0);
  if (is_new) {
    const std::optional<std::uint64_t> suffix = copy_suffix_of(name);
    const auto stem = suffix ? next_suffix_.find(name.substr(0, name.rfind('-'))) : next_suffix_.end();
    some_name_has_suffix_ |= suffix.has_value();
    if (stem == next_suffix_.end() || *suffix >= stem->second) {
      names.emplace_back(name);
      --copies;
    }
  }
  std::string buffer = std::string(name) + '-';
  const std::size_t stem_size = buffer.size();
  buffer.resize(stem_size + 20);
  while (copies > 0) {
    const char* end = std::to_chars(&buffer[stem_size], buffer.data() + buffer.size(), next->second++).ptr;
    const std::string_view candidate(buffer.c_str(), end);
    if (some_name_has_suffix_ && next_suffix_.contains(candidate)) continue;
    names.emplace_back(candidate);
    --copies;
  }
}

}  // namespace rackcast
