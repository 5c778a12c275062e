#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/parquet/column_source.hpp"

// A table that is a folder of part files, and the columns that its files do not store.
namespace rackcast {

// The files of a folder, and of the folders named KEY=VALUE below it, without those whose name starts with "_" or ".".
// They come in name order, in which a number counts by its value: part.2 comes before part.10.
[[nodiscard]] std::vector<std::filesystem::path> part_files(const std::filesystem::path& folder);

// The columns that the folders named KEY=VALUE give each of these part files, as one row each. All values of a key
// together decide its type: numbers, true and false, or else text.
using FolderColumns = std::map<std::string, Column, std::less<>>;
[[nodiscard]] FolderColumns folder_columns(const std::filesystem::path& folder,
                                           std::span<const std::filesystem::path> parts);

// One cell of a column, which it borrows, in every row. Null if that cell is null.
[[nodiscard]] std::unique_ptr<ColumnCursor> make_constant_cursor(const Column& column, std::size_t row);
// The numbers first, first + step, and so on.
[[nodiscard]] std::unique_ptr<ColumnCursor> make_range_cursor(std::int64_t first, std::int64_t step);

}  // namespace rackcast
