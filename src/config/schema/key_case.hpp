#pragma once

#include <string_view>

#include "base/reporter.hpp"
#include "io/json/json.hpp"

// A key may be written in any letter case. Each file is put into the case of the tables as soon as it is read, so all
// later steps, among them the merging of imports, can compare keys exactly.
namespace rackcast {

// "pue" for "PUE". A name that is no key of any object stays as it is.
[[nodiscard]] std::string_view in_known_case(std::string_view key);

// The value with all its keys, at any depth, in their known case. Two keys of an object that become one are a repeated
// key: the last counts, with a warning.
[[nodiscard]] Json with_keys_in_known_case(const Json& value, Warnings& warnings);

}  // namespace rackcast
