#include "config/schema/schema.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "model/topology.hpp"

namespace rackcast {
namespace {

std::string folded_choice(std::string_view name) {
  std::string folded = to_lower(trim(name));
  std::erase_if(folded, [](char letter) { return letter == '-' || letter == '_'; });
  return folded;
}

template <class Value>
Key key_with(Key key, Value Key::* member, Value value) {
  key.*member = std::move(value);
  return key;
}

}  // namespace

bool is_among(std::string_view names, std::string_view name) {
  while (!names.empty()) {
    const std::string_view first = names.substr(0, names.find(' '));
    if (first == name) return true;
    names.remove_prefix(std::min(first.size() + 1, names.size()));
  }
  return false;
}

std::vector<std::string_view> Choice::spellings() const {
  std::vector<std::string_view> names;
  if (!other_names.empty()) names = split(other_names, ' ');
  names.insert(names.begin(), name);
  return names;
}

Key Key::required() && { return key_with(std::move(*this), &Key::is_required, true); }
Key Key::in_unit(std::string_view symbol) && { return key_with(std::move(*this), &Key::unit, symbol); }
Key Key::list() && { return key_with(std::move(*this), &Key::is_list, true); }
Key Key::nullable() && { return key_with(std::move(*this), &Key::keeps_null, true); }
Key Key::spelling() && { return key_with(std::move(*this), &Key::is_spelling, true); }
Key Key::or_else(Json value) && { return key_with(std::move(*this), &Key::fallback, std::move(value)); }
Key Key::or_else(double value) && { return std::move(*this).or_else(Json::of_real(value)); }
Key Key::or_else(const char* value) && { return std::move(*this).or_else(Json::of_text(value)); }
Key Key::only_for(std::string_view names) && { return key_with(std::move(*this), &Key::types, names); }
Key Key::in_opendc3(std::string_view names) && { return key_with(std::move(*this), &Key::opendc3, names); }
Key Key::formerly(std::string_view names) && { return key_with(std::move(*this), &Key::older, names); }

bool Key::belongs_to(std::string_view type) const { return types.empty() || type.empty() || is_among(types, type); }

bool Key::is_object_under(std::string_view type) const {
  return !choice_types.empty() && !is_among(choice_types, type);
}

bool Key::is_called(std::string_view written) const {
  return written == name || is_among(opendc3, written) || is_among(older, written);
}

std::optional<std::string_view> Key::find_choice(std::string_view written) const {
  const std::string wanted = folded_choice(written);
  for (const Choice& choice : choices) {
    if (std::ranges::contains(choice.spellings(), wanted, folded_choice)) return choice.name;
  }
  return std::nullopt;
}

std::vector<std::string_view> Key::choice_names() const {
  std::vector<std::string_view> names(choices.size());
  std::ranges::transform(choices, names.begin(), &Choice::name);
  return names;
}

Key key_of(std::string_view name, ValueKind kind, Bounds bounds) {
  return {.name = name, .kind = kind, .bounds = bounds};
}

Key flag_key(std::string_view name, bool fallback) {
  return key_of(name, ValueKind::boolean).or_else(Json::of_boolean(fallback));
}

Key instant_key(std::string_view name) {
  return key_of(name, ValueKind::instant, {in_ms(first_time), in_ms(last_time)});
}

Key length_key(std::string_view name, double least_ms) {
  return {.name = name, .kind = ValueKind::duration, .bounds = {least_ms, longest_setting_ms}, .doubts_bare_ms = true};
}

Key choice_key(std::string_view name, std::vector<Choice> choices) {
  return {.name = name, .kind = ValueKind::choice, .choices = std::move(choices)};
}

Key signal_key() {
  Key key = choice_key("signal", {}).or_else("carbon");
  for (const SiteTrace& trace : site_traces) key.choices.emplace_back(trace.name, trace.signal);
  return key;
}

Key object_key(std::string_view name, const ObjectSchema& schema) {
  return {.name = name, .kind = ValueKind::object, .schema = &schema};
}

const Key& ObjectSchema::key(std::string_view name) const {
  const auto found = std::ranges::find(keys, name, &Key::name);
  invariant(found != keys.end(), "a setting is read that its table lacks");
  return *found;
}

const Key* ObjectSchema::key_called(std::string_view written) const {
  const auto found = std::ranges::find_if(keys, [&](const Key& known) { return known.is_called(written); });
  return found == keys.end() ? nullptr : &*found;
}

std::vector<std::string_view> ObjectSchema::key_names(std::string_view type) const {
  std::vector<std::string_view> names;
  for (const Key& known : keys) {
    if (known.belongs_to(type) && known.kind != ValueKind::unsupported) names.push_back(known.name);
  }
  return names;
}

std::string_view type_of(const Json& settings) {
  const Json* type = settings.find("type");
  return type != nullptr ? type->text() : "";
}

Json object_of_type(const char* type) { return Json::of_object({{"type", Json::of_text(type)}}); }

bool Fields::is_given(std::string_view name) const {
  const Json* value = settings_->find(name);
  return value != nullptr && !value->is_null();
}

const Json& Fields::operator[](std::string_view name) const {
  const Json* value = settings_->find(name);
  if (value != nullptr && !value->is_null()) return *value;
  const Key& key = schema_->key(name);
  static const Json absent;
  if (!key.choice_types.empty() && key.is_object_under(type_of(*settings_))) return absent;
  return value != nullptr && key.keeps_null && !key.is_list ? *value : key.fallback;
}

std::optional<Millis> Fields::optional_millis(std::string_view name) const {
  return has(name) ? std::optional(millis(name)) : std::nullopt;
}

std::vector<std::string> Fields::texts(std::string_view name) const {
  std::vector<std::string> all;
  for (const Json& item : (*this)[name].items()) all.emplace_back(item.text());
  return all;
}

std::vector<Fields> Fields::objects(std::string_view name) const {
  const ObjectSchema& schema = *schema_->key(name).schema;
  std::vector<Fields> all;
  for (const Json& item : (*this)[name].items()) all.emplace_back(item, schema);
  return all;
}

const Choice& Fields::chosen(std::string_view name) const {
  const std::vector<Choice>& choices = schema_->key(name).choices;
  const auto found = std::ranges::find(choices, text(name), &Choice::name);
  invariant(found != choices.end(), "a choice is read that has not been checked");
  return *found;
}

}  // namespace rackcast
