#include "climate/history/job_name.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "climate/workflow/calendar.hpp"
#include "climate/workflow/words.hpp"

namespace rackcast {
namespace {

bool is_name_digit(char letter) { return letter >= '0' && letter <= '9'; }

std::optional<std::int64_t> plain_number(std::string_view word) {
  return word.starts_with('0') ? std::nullopt : digits_as_integer(word);
}

std::string_view first_word_of(std::string_view words) { return words.substr(0, words.find('_')); }

// The first word, unless it is also the last word, which always belongs to the section.
std::string_view spare_word_of(std::string_view words) {
  return words.contains('_') ? first_word_of(words) : std::string_view{};
}

}  // namespace

JobNameReader::JobNameReader(std::optional<Configuration> configuration) : configuration_(std::move(configuration)) {
  if (!configuration_) return;
  for (std::string& member : read_members(*configuration_)) members_.insert(std::move(member));
}

std::string_view JobNameReader::member_at_start_of(std::string_view words) const {
  // A member of the configuration may itself hold underscores; the longest wins.
  for (std::size_t end = words.rfind('_'); end != std::string_view::npos && end > 0; end = words.rfind('_', end - 1)) {
    if (members_.contains(words.substr(0, end))) return words.substr(0, end);
  }
  const std::string_view word = spare_word_of(words);
  if (word.empty() || plain_number(word)) return {};
  const bool has_lower_case = std::ranges::any_of(word, [](char letter) { return letter >= 'a' && letter <= 'z'; });
  const bool precedes_number = plain_number(first_word_of(words.substr(word.size() + 1))).has_value();
  return has_lower_case || is_name_digit(word.front()) || precedes_number ? word : std::string_view{};
}

bool JobNameReader::has_no_chunks(std::string_view section) {
  if (!configuration_) return false;
  if (const auto known = has_no_chunks_.find(section); known != has_no_chunks_.end()) return known->second;
  const Setting keys = configuration_->section(section);
  const bool answer = keys.exists() && !equal_ignoring_case(keys["RUNNING"].text().value_or("once"), "chunk");
  has_no_chunks_.emplace(section, answer);
  return answer;
}

JobName JobNameReader::read(std::string_view name) {
  if (!name.contains('_')) return {.section = name};
  JobName parts{.expid = first_word_of(name)};
  std::string_view rest = name.substr(parts.expid.size() + 1);
  const std::string_view date = spare_word_of(rest);
  if ((date.size() == 8 || date.size() == 10 || date.size() == 12) && digits_as_integer(date)) {
    parts.date = *digits_as_integer(date) * (date.size() == 8 ? 10'000 : date.size() == 10 ? 100 : 1);
    rest.remove_prefix(date.size() + 1);
    parts.member = member_at_start_of(rest);
    if (!parts.member.empty()) rest.remove_prefix(parts.member.size() + 1);
  }
  for (std::int64_t* number : {&parts.chunk, &parts.split}) {
    const std::string_view word = spare_word_of(rest);
    *number = plain_number(word).value_or(0);
    if (*number > 0) rest.remove_prefix(word.size() + 1);
  }
  parts.section = rest;
  if (parts.chunk > 0 && parts.split == 0 && has_no_chunks(rest)) std::swap(parts.chunk, parts.split);
  return parts;
}

}  // namespace rackcast
