#include "cli/command.hpp"

#include "base/number_text.hpp"
#include "base/text.hpp"

namespace rackcast::cli {

std::span<const std::string> Arguments::all(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::span<const std::string>{} : found->second;
}

std::optional<std::string> Arguments::text(std::string_view name) const {
  const std::span<const std::string> values = all(name);
  if (values.empty()) return std::nullopt;
  return values.back();
}

std::optional<std::int64_t> Arguments::integer(std::string_view name, std::int64_t least, std::int64_t most) const {
  const std::optional<std::string> written = text(name);
  if (!written) return std::nullopt;
  const auto number = whole_text_as<std::int64_t>(*written);
  if (number && *number >= least && *number <= most) return number;
  std::string range;
  if (least != INT64_MIN)
    range = most == INT64_MAX ? fmt(" of at least {}", least) : fmt(" from {} to {}", least, most);
  throw UsageError(fmt("{} is {}; it must be a whole number{}", name, in_quotes(*written), range));
}

std::optional<double> Arguments::positive_number(std::string_view name) const {
  const std::optional<std::string> written = text(name);
  if (!written) return std::nullopt;
  const auto number = whole_text_as_finite(*written);
  if (number && *number > 0) return number;
  throw UsageError(fmt("{} is {}; it must be a number above 0", name, in_quotes(*written)));
}

}  // namespace rackcast::cli
