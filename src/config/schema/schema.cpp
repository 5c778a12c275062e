#include "config/schema/schema.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace rackcast {
namespace {

// The position of `name` among names between blanks, whatever follows an "=". It allocates nothing.
std::optional<int> position_among(std::string_view names, std::string_view name) {
  for (int position = 0; !names.empty(); ++position) {
    const std::string_view first = names.substr(0, names.find(' '));
    if (first.substr(0, first.find('=')) == name) return position;
    names.remove_prefix(std::min(first.size() + 1, names.size()));
  }
  return std::nullopt;
}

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

Key Key::required() && { return key_with(std::move(*this), &Key::is_required, true); }
Key Key::list() && { return key_with(std::move(*this), &Key::is_list, true); }
Key Key::nullable() && { return key_with(std::move(*this), &Key::keeps_null, true); }
Key Key::spelling() && { return key_with(std::move(*this), &Key::is_spelling, true); }
Key Key::or_else(Json value) && { return key_with(std::move(*this), &Key::fallback, std::move(value)); }
Key Key::or_else(double value) && { return std::move(*this).or_else(Json::of_real(value)); }
Key Key::or_else(const char* value) && { return std::move(*this).or_else(Json::of_text(value)); }
Key Key::only_for(std::string_view names) && { return key_with(std::move(*this), &Key::types, names); }
Key Key::in_opendc3(std::string_view names) && { return key_with(std::move(*this), &Key::opendc3, names); }
Key Key::formerly(std::string_view names) && { return key_with(std::move(*this), &Key::older, names); }

bool Key::belongs_to(std::string_view type) const {
  return types.empty() || type.empty() || position_among(types, type).has_value();
}

bool Key::is_called(std::string_view written) const {
  return written == name || position_among(opendc3, written).has_value() || position_among(older, written).has_value();
}

std::optional<std::string_view> Key::find_choice(std::string_view written) const {
  const std::string wanted = folded_choice(written);
  for (const std::string_view choice : split(choices, ' ')) {
    const std::vector<std::string_view> names = split(choice, '=');
    if (std::ranges::contains(names, wanted, folded_choice)) return names.front();
  }
  return std::nullopt;
}

std::vector<std::string_view> Key::choice_names() const {
  std::vector<std::string_view> names = split(choices, ' ');
  for (std::string_view& choice : names) choice = choice.substr(0, choice.find('='));
  return names;
}

Key Key::in_unit(std::string_view symbol) && {
  unit = symbol;
  return std::move(*this);
}

Key key_of(std::string_view name, ValueKind kind, Bounds bounds) {
  return {.name = name, .kind = kind, .bounds = bounds};
}

Key flag_key(std::string_view name, bool fallback) {
  return key_of(name, ValueKind::boolean).or_else(Json::of_boolean(fallback));
}

Key choice_key(std::string_view name, std::string_view choices) {
  return {.name = name, .kind = ValueKind::choice, .choices = choices};
}

Key object_key(std::string_view name, const ObjectSchema& shape) {
  return {.name = name, .kind = ValueKind::object, .shape = &shape};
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

bool Fields::is_given(std::string_view name) const {
  const Json* value = settings_->find(name);
  return value != nullptr && !value->is_null();
}

const Json& Fields::operator[](std::string_view name) const {
  const Json* value = settings_->find(name);
  if (value != nullptr && !value->is_null()) return *value;
  const Key& key = shape_->key(name);
  return value != nullptr && key.keeps_null && !key.is_list ? *value : key.fallback;
}

std::vector<Fields> Fields::objects(std::string_view name) const {
  const ObjectSchema& shape = *shape_->key(name).shape;
  std::vector<Fields> all;
  for (const Json& item : (*this)[name].items()) all.emplace_back(item, shape);
  return all;
}

int Fields::choice_index(std::string_view name) const {
  return position_among(shape_->key(name).choices, text(name)).value();
}

}  // namespace rackcast
