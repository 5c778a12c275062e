#pragma once

#include <nanobind/nanobind.h>

#include <string>

#include "io/json/json.hpp"

namespace rackcast::python {

// Converts what `_inputs.py` has made plain: None, bool, 64-bit int, float, str, list and dict, of bounded depth.
// `name` stands for the file in messages.
[[nodiscard]] Json json_of(nanobind::handle plain, const std::string& name);
// The way back.
[[nodiscard]] nanobind::object plain_of(const Json& value);

}  // namespace rackcast::python
