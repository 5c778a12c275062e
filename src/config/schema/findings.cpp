#include "config/schema/findings.hpp"

#include "base/text.hpp"

namespace rackcast {
namespace {

std::string sentence_about(const KeyPath& path, std::string_view complaint) {
  const std::string subject = path.text();
  return fmt("{} {}", subject.empty() ? "the file" : subject, complaint);
}

}  // namespace

std::string KeyPath::text() const {
  if (parent == nullptr) return std::string(key);
  std::string path = parent->text();
  if (key.empty()) return path.append("[").append(std::to_string(index)).append("]");
  return path.append(path.empty() ? "" : ".").append(key);
}

const Json& refused_value() {
  static const Json marker = Json::of_object({});
  return marker;
}

const Json& Findings::refuse(const Json& where, const KeyPath& path, std::string_view complaint) {
  add_refusal(where.place(), sentence_about(path, complaint));
  return refused_value();
}

const Json& Findings::refuse_value(const Json& value, const KeyPath& path, std::string_view rule) {
  return refuse(value, path, fmt("is {}; it must be {}", value.describe(), rule));
}

void Findings::add_refusal(const Place& place, std::string_view message) {
  problems_.add(place, message);
  ++refusal_count_;
}

void Findings::warn(const Json& where, const KeyPath& path, std::string_view complaint) {
  warnings_.add(where.place(), sentence_about(path, complaint));
}

bool Findings::is_first(std::string_view topic, const Json& where) {
  const Json::Origin& origin = where.origin();
  return topics_.emplace(topic, origin.file.get(), origin.line, origin.column).second;
}

void Findings::unknown_key(const JsonMember& member, const KeyPath& object, std::string_view hint) {
  const Place place = member.value.place();
  const auto [known, is_new] = unknown_by_file_and_key_.try_emplace({place.file, member.key}, unknown_keys_.size());
  if (is_new) {
    const std::string_view outcome = is_strict_ ? "" : ", which is ignored";
    unknown_keys_.push_back(
        {place, sentence_about(object, fmt("has the unknown key {}{}{}", in_quotes(member.key), outcome, hint))});
  }
  ++unknown_keys_[known->second].count;
}

void Findings::report_unknown_keys() {
  for (const UnknownKey& key : unknown_keys_) {
    const std::string times = key.count > 1 ? fmt(" ({} in this file)", count_of(key.count, "time")) : "";
    if (is_strict_) {
      add_refusal(key.place, key.message + times);
    } else {
      warnings_.add(key.place, key.message + times);
    }
  }
  unknown_keys_.clear();
  unknown_by_file_and_key_.clear();
}

}  // namespace rackcast
