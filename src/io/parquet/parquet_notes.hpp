#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "io/parquet/parquet_types.hpp"

namespace parquet {
class FileMetaData;
}

namespace rackcast {

// The numbers first, first + step, and so on: one for each row of a file.
struct IndexRange {
  std::int64_t first = 0;
  std::int64_t step = 1;
};

// The key under which rackcast keeps a note of its own in a footer.
inline constexpr std::string_view own_note_key = "rackcast";

// What Arrow, Spark and pandas note in a footer under keys of their own, by the name of the column. Without these
// notes a duration would pass for a plain number, and an index would be missing.
struct WriterNotes {
  std::map<std::string, StoredTimeStep, std::less<>> durations;
  // Stored columns whose values would be misread, each with the end of a sentence that starts "the column X".
  std::map<std::string, std::string, std::less<>> unreadable;
  std::map<std::string, IndexRange, std::less<>> index_ranges;
  // When pandas splits a table into parts, each part gets the range of the whole, so no part knows its own values.
  std::set<std::string, std::less<>> lost_indexes;
  // These include the columns that only name the folders of the parts.
  std::set<std::string, std::less<>> pandas_timedeltas;
  std::string own;  // The text under `own_note_key`.
};

// Throws a std::exception if a note is damaged.
[[nodiscard]] WriterNotes writer_notes_in(const parquet::FileMetaData& metadata);

}  // namespace rackcast
