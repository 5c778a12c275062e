#pragma once

#include "io/json.hpp"
#include "load/settings/findings.hpp"
#include "load/settings/schema.hpp"

namespace rackcast {

// The setting that a written text, boolean, choice, date, number, table or column stands for. It is
// `refused_value()` for a wrong one, and null for one that is dropped with a warning.
[[nodiscard]] Json respell_scalar(const Json& written, const Key& key, const KeyPath& path, bool is_opendc3,
                                  Findings& findings);

}  // namespace rackcast
