#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/typed_table.hpp"

namespace rackcast {

// The line of a typed table that names its columns.
struct TableHeader {
  char separator = ',';
  std::size_t line = 0;
  std::size_t end = 0;                             // The offset in the text of the line below.
  std::size_t width = 0;                           // Its fields, with the empty ones at the end.
  std::vector<std::string> headings;               // Without the empty ones at the end.
  std::vector<std::optional<std::size_t>> fields;  // Where each known column is.
};

// Whether the heading is what data frames call a column of row numbers.
[[nodiscard]] bool is_index_heading(std::string_view heading);

// Finds the header, below any titles or comments, and with it the separator. Refuses a missing or repeated column.
[[nodiscard]] TableHeader find_table_header(std::string_view text, const std::string& file,
                                            std::span<const TableColumn> columns, UnknownColumns unknown,
                                            Warnings& warnings);

}  // namespace rackcast
