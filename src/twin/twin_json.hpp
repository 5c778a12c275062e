#pragma once

#include <string>

#include "twin/twin.hpp"

namespace rackcast {

// The text of twin.json and of `--json`. A twin that was not tested has only the keys of its site.
[[nodiscard]] std::string twin_json(const Twin& twin);

}  // namespace rackcast
