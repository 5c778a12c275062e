#include "io/json/json.hpp"

#include <algorithm>
#include <cmath>

#include "base/number_text.hpp"
#include "base/text.hpp"

namespace rackcast {
namespace {

template <class Number>
std::optional<Number> quoted_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return whole_text_as<Number>(text);
}

}  // namespace

Json Json::of_list(std::vector<Json> items) {
  return Json(std::make_shared<const std::vector<Json>>(std::move(items)));
}

Json Json::of_object(std::vector<JsonMember> members) {
  return Json(std::make_shared<const std::vector<JsonMember>>(std::move(members)));
}

std::optional<bool> Json::boolean() const {
  if (const auto* value = std::get_if<bool>(&value_)) return *value;
  if (equal_ignoring_case(trim(text()), "true")) return true;
  if (equal_ignoring_case(trim(text()), "false")) return false;
  return std::nullopt;
}

std::optional<std::int64_t> Json::integer() const {
  if (const auto* value = std::get_if<std::int64_t>(&value_)) return *value;
  if (const auto quoted = quoted_number<std::int64_t>(text())) return quoted;
  const std::optional<double> real = number();
  if (!real || *real != std::trunc(*real) || std::abs(*real) >= 0x1p63) return std::nullopt;
  return static_cast<std::int64_t>(*real);
}

std::optional<double> Json::number() const {
  if (const auto* whole = std::get_if<std::int64_t>(&value_)) return static_cast<double>(*whole);
  const auto* real = std::get_if<double>(&value_);
  const std::optional<double> value = real != nullptr ? *real : quoted_number<double>(text());
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::string_view Json::text() const {
  const auto* value = std::get_if<std::string>(&value_);
  return value != nullptr ? std::string_view(*value) : std::string_view("");
}

std::span<const Json> Json::items() const {
  const auto* list = std::get_if<List>(&value_);
  return list != nullptr ? std::span(**list) : std::span<const Json>{};
}

std::span<const JsonMember> Json::members() const {
  const auto* object = std::get_if<Object>(&value_);
  return object != nullptr ? std::span(**object) : std::span<const JsonMember>{};
}

const Json* Json::find(std::string_view key) const {
  for (const JsonMember& member : members()) {
    if (member.key == key) return &member.value;
  }
  return nullptr;
}

const Json& Json::operator[](std::string_view key) const {
  static const Json absent;
  const Json* value = find(key);
  return value != nullptr ? *value : absent;
}

Json Json::with(std::string_view key, Json value) const {
  std::vector<JsonMember> copy;
  copy.reserve(members().size() + 1);
  copy.assign(members().begin(), members().end());
  const auto found = std::ranges::find(copy, key, &JsonMember::key);
  if (found != copy.end()) {
    found->value = std::move(value);
  } else {
    copy.push_back({std::string(key), std::move(value)});
  }
  return of_object(std::move(copy)).at(origin_);
}

Json Json::without(std::string_view key) const {
  std::vector<JsonMember> copy(members().begin(), members().end());
  std::erase_if(copy, [&](const JsonMember& member) { return member.key == key; });
  return of_object(std::move(copy)).at(origin_);
}

Json Json::at(Origin origin) && {
  origin_ = std::move(origin);
  return std::move(*this);
}

const void* Json::identity() const {
  if (const auto* list = std::get_if<List>(&value_)) return list->get();
  if (const auto* object = std::get_if<Object>(&value_)) return object->get();
  return nullptr;
}

std::weak_ptr<const void> Json::weak_identity() const {
  if (const auto* list = std::get_if<List>(&value_)) return *list;
  return {};
}

void Json::write_to(JsonWriter& writer) const {
  switch (kind()) {
    case Kind::null:
      writer.null();
      break;
    case Kind::boolean:
      writer.value(std::get<bool>(value_));
      break;
    case Kind::integer:
      writer.value(std::get<std::int64_t>(value_));
      break;
    case Kind::real:
      writer.value(std::get<double>(value_));
      break;
    case Kind::text:
      writer.value(text());
      break;
    case Kind::list:
      writer.begin_list();
      for (const Json& item : items()) item.write_to(writer);
      writer.end_list();
      break;
    case Kind::object:
      writer.begin_object();
      for (const JsonMember& member : members()) member.value.write_to(writer.key(member.key));
      writer.end_object();
      break;
  }
}

std::string Json::dump(JsonWriter::Layout layout) const {
  JsonWriter writer(layout);
  write_to(writer);
  return writer.text();
}

std::string Json::describe() const {
  if (is_list()) return items().empty() ? "an empty list" : "a list";
  if (is_object()) return "an object";
  if (kind() == Kind::real) return fmt("{:.15g}", std::get<double>(value_));
  return is_text() ? in_quotes(text()) : dump();
}

}  // namespace rackcast
