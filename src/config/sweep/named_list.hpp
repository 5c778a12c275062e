#pragma once

#include <vector>

#include "config/sweep/sweep.hpp"

namespace rackcast {

// Whether an entry of `sweep` is a named list: a plain word that is none of the six lists, with a table or rows.
[[nodiscard]] bool is_named_list(const JsonMember& entry);

// The list's labels, followed by each path that its rows set. The definition of each is a list with a value for each
// row. A list that is wrong is reported, and gives nothing.
[[nodiscard]] std::vector<SweptPath> read_named_list(const JsonMember& entry, const InputFiles& files,
                                                     Findings& findings);

}  // namespace rackcast
