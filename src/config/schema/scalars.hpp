#pragma once

#include "config/schema/findings.hpp"
#include "config/schema/schema.hpp"
#include "io/json/json.hpp"

namespace rackcast {

// The setting that a written text, boolean, choice, date, number, table or column stands for. It is
// `refused_value()` for a wrong one, and null for one that is dropped with a warning.
[[nodiscard]] Json respell_scalar(const Json& written, const Key& key, const KeyPath& path, bool is_opendc3,
                                  Findings& findings);

}  // namespace rackcast
