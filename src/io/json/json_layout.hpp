#pragma once

#include <string>

#include "io/json/json.hpp"

namespace rackcast {

// The text of a file that people will edit. A list or an object stays on one line if it fits there.
[[nodiscard]] std::string json_for_editing(const Json& value);

}  // namespace rackcast
