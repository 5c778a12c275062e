#pragma once

#include <string_view>

namespace rackcast {

[[nodiscard]] std::string_view version();

}  // namespace rackcast
