#include "python/json_values.hpp"

#include <nanobind/stl/string.h>

#include "python/messages.hpp"

namespace rackcast::python {
namespace {

// A warning is given only once for each place, so each value needs a place of its own. The column serves as a serial
// number, since a message shows no column where it has no line.
Json numbered_json_of(nb::handle plain, Json::Origin& origin) {
  Json value;
  if (nb::isinstance<nb::bool_>(plain)) {
    value = Json::of_boolean(nb::cast<bool>(plain));
  } else if (nb::isinstance<nb::int_>(plain)) {
    value = Json::of_integer(nb::cast<std::int64_t>(plain));
  } else if (nb::isinstance<nb::float_>(plain)) {
    value = Json::of_real(nb::cast<double>(plain));
  } else if (nb::isinstance<nb::str>(plain)) {
    value = Json::of_text(nb::cast<std::string>(plain));
  } else if (nb::isinstance<nb::list>(plain)) {
    std::vector<Json> items;
    for (const nb::handle item : nb::borrow<nb::list>(plain)) items.push_back(numbered_json_of(item, origin));
    value = Json::of_list(std::move(items));
  } else if (nb::isinstance<nb::dict>(plain)) {
    std::vector<JsonMember> members;
    for (const auto [key, member] : nb::borrow<nb::dict>(plain)) {
      members.push_back({nb::cast<std::string>(key), numbered_json_of(member, origin)});
    }
    value = Json::of_object(std::move(members));
  }
  ++origin.column;
  return std::move(value).at(origin);
}

}  // namespace

Json json_of(nb::handle plain, const std::string& name) {
  Json::Origin origin{std::make_shared<const std::string>(name), 0, 0};
  return numbered_json_of(plain, origin);
}

nb::object plain_of(const Json& value) {
  switch (value.kind()) {
    case Json::Kind::null:
      return nb::none();
    case Json::Kind::boolean:
      return nb::bool_(*value.boolean());
    case Json::Kind::integer:
      return nb::int_(*value.integer());
    case Json::Kind::real:
      return nb::float_(*value.number());
    case Json::Kind::text:
      return to_python_text(value.text());
    case Json::Kind::list: {
      nb::list items;
      for (const Json& item : value.items()) items.append(plain_of(item));
      return items;
    }
    case Json::Kind::object:
      break;
  }
  nb::dict members;
  for (const JsonMember& member : value.members()) members[to_python_text(member.key)] = plain_of(member.value);
  return members;
}

}  // namespace rackcast::python
