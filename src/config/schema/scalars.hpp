#pragma once

#include "config/schema/findings.hpp"
#include "config/schema/schema.hpp"
#include "io/json/json.hpp"

namespace rackcast {

// The setting that a written text, boolean, choice, date, number, table or column stands for. It is
// `refused_value()` for a wrong one, and null for one that is dropped with a warning.
[[nodiscard]] Json normalise_scalar(const Json& written, const Key& key, const KeyPath& path, bool is_opendc3,
                                    Findings& findings);

// The unit in which a bare number is read for this key, such as "MHz". Empty if it has none.
[[nodiscard]] std::string_view bare_unit_of(const Key& key);

}  // namespace rackcast
