#pragma once

#include <cstddef>
#include <string_view>

namespace rackcast {

// How deep the schema in a Parquet footer nests; a flat one has 1. The library builds a schema by recursion without
// a bound, so this is asked before it sees the file. Throws std::runtime_error for a damaged footer.
[[nodiscard]] std::size_t schema_depth(std::string_view footer);

}  // namespace rackcast
