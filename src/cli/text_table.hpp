#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rackcast::cli {

using TextRow = std::vector<std::string>;

// A name from an input must not move the cursor, so each control character becomes a blank.
[[nodiscard]] std::string printable(std::string text);

// Lines up cells in columns. `alignment` has an 'l' or an 'r' for each column; further ones align left.
[[nodiscard]] std::string text_table(const std::vector<TextRow>& rows, std::string_view alignment = "");

// About four significant digits, with thousands separators: "3,582", "12.35", "0.04512".
[[nodiscard]] std::string readable(double number);

}  // namespace rackcast::cli
