#include "io/parquet/parquet_reader.hpp"

#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <arrow/memory_pool.h>
#include <parquet/column_reader.h>
#include <parquet/exception.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>
#include <parquet/schema.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <map>
#include <set>
#include <system_error>

#include "base/text.hpp"
#include "base/units.hpp"
#include "io/parquet/parquet_cursor.hpp"
#include "io/parquet/parquet_depth.hpp"
#include "io/parquet/parquet_notes.hpp"
#include "io/parquet/parquet_types.hpp"

namespace rackcast {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t deepest_schema = 100;
constexpr std::size_t most_table_rows = 2'000'000'000;

template <class Value>
Value value_or_throw(arrow::Result<Value> result) {
  if (!result.ok()) throw parquet::ParquetStatusException(result.status());
  return std::move(result).ValueUnsafe();
}

// A column of structs, of maps or of lists of lists.
class NestedCursor : public ColumnCursor {
 public:
  [[nodiscard]] CellKind kind() const override { return CellKind::other; }
  [[nodiscard]] bool is_list() const override { return false; }
  ColumnView next(std::size_t /*rows*/) override { return {}; }
};

parquet::ReaderProperties reader_properties(arrow::MemoryPool* pool) {
  parquet::ReaderProperties properties(pool);
  properties.set_page_checksum_verification(true);
  return properties;
}

std::shared_ptr<arrow::io::RandomAccessFile> open_for_reading(const std::string& file,
                                                              std::optional<std::string_view> bytes) {
  if (bytes) return std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(*bytes));
  return value_or_throw(arrow::io::ReadableFile::Open(file, arrow::system_memory_pool()));
}

void refuse_unless_readable(const fs::path& path) {
  std::error_code error;
  if (access(path.c_str(), R_OK) != 0) {
    const std::string cause = std::generic_category().message(errno);
    throw InputError({path.string()}, fmt("the file cannot be read: {}", cause));
  }
  if (fs::is_directory(path, error)) {
    throw InputError(
        {path.string()},
        "this is a folder; the part files of a table must lie side by side, or in folders named KEY=VALUE");
  }
  if (!fs::is_regular_file(path, error)) throw InputError({path.string()}, "this is not a Parquet file");
}

void check_frame(arrow::io::RandomAccessFile& stream, const std::string& file) {
  constexpr std::int64_t mark_bytes = 4;
  const std::int64_t size = value_or_throw(stream.GetSize());
  if (size == 0) throw InputError({file}, "the file is empty");
  const auto bytes_at = [&](std::int64_t at) { return value_or_throw(stream.ReadAt(at, std::min(size, mark_bytes))); };
  const std::string first = bytes_at(0)->ToString();
  if (first == "PARE") throw InputError({file}, "the Parquet file is encrypted");
  if (first != "PAR1") throw InputError({file}, fmt("this is not a Parquet file: it starts with {}", in_quotes(first)));
  if (size < 3 * mark_bytes || bytes_at(size - mark_bytes)->ToString() != "PAR1") {
    throw InputError({file}, "the Parquet file is cut short: its footer is missing");
  }
  std::uint32_t footer_bytes = 0;
  std::memcpy(&footer_bytes, bytes_at(size - 2 * mark_bytes)->data(), sizeof footer_bytes);
  if (footer_bytes > size - 3 * mark_bytes) throw std::runtime_error("its footer is longer than the file");
  const auto footer = value_or_throw(stream.ReadAt(size - 2 * mark_bytes - footer_bytes, footer_bytes));
  if (schema_depth(std::string_view(*footer)) > deepest_schema) {
    throw InputError({file}, fmt("the schema is nested more than {} levels deep", deepest_schema));
  }
}

// Whether a top-level field is a single value or a plain list, in any of the forms that lists have had.
bool is_flat_or_list(const parquet::SchemaDescriptor& schema, int leaf) {
  const parquet::schema::Node& root = *schema.GetColumnRoot(leaf);
  return root.is_primitive() || (root.logical_type()->is_list() && schema.Column(leaf)->max_repetition_level() == 1);
}

}  // namespace

struct ParquetReader::Part {
  std::string file;
  std::size_t number = 0;
  std::size_t first_row = 0;
  std::optional<std::string_view> bytes;  // Set if the file is in memory.
  std::shared_ptr<parquet::FileMetaData> metadata;
  std::map<std::string, std::vector<int>, std::less<>> leaves;  // The leaf columns under each top-level name.
  WriterNotes notes;
};

ParquetReader::ParquetReader(const fs::path& path) : ColumnSource(path.string()) {
  std::error_code error;
  if (fs::is_directory(path, error)) {
    const std::vector<fs::path> parts = part_files(path);
    if (parts.empty()) throw InputError({file()}, "the folder has no Parquet files");
    for (const fs::path& part : parts) add_part(part);
    folder_columns_ = folder_columns(path, parts);
  } else {
    add_part(path);
  }
  name_columns();
}

ParquetReader::ParquetReader(const std::string& name, std::string_view bytes) : ColumnSource(name) {
  add_part(name, bytes);
  name_columns();
}

ParquetReader::~ParquetReader() = default;

const std::string& ParquetReader::note() const { return parts_.front()->notes.own; }

void ParquetReader::name_columns() {
  std::set<std::string_view> named;
  const auto add_once = [&](const std::string& name) {
    if (named.insert(name).second) add_name(name);
  };
  for (const auto& part : parts_) {
    const parquet::SchemaDescriptor& schema = *part->metadata->schema();
    for (int leaf = 0; leaf < schema.num_columns(); ++leaf) add_once(schema.GetColumnRoot(leaf)->name());
    for (const auto& entry : part->notes.index_ranges) add_once(entry.first);
    for (const auto& entry : part->notes.lost_indexes) add_once(entry);
  }
  for (const auto& entry : folder_columns_) add_once(entry.first);
}

void ParquetReader::add_part(const fs::path& path, std::optional<std::string_view> bytes) {
  if (!bytes) refuse_unless_readable(path);
  Part& part = *parts_.emplace_back(std::make_unique<Part>(path.string(), parts_.size(), rows(), bytes));
  try {
    const auto stream = open_for_reading(part.file, bytes);
    check_frame(*stream, part.file);
    part.metadata =
        parquet::ParquetFileReader::Open(stream, reader_properties(arrow::system_memory_pool()))->metadata();
    const parquet::SchemaDescriptor& schema = *part.metadata->schema();
    for (int leaf = 0; leaf < schema.num_columns(); ++leaf) {
      part.leaves[schema.GetColumnRoot(leaf)->name()].push_back(leaf);
    }
    part.notes = writer_notes_in(*part.metadata);
    for (int group = 0; group < part.metadata->num_row_groups(); ++group) {
      const auto count = static_cast<std::size_t>(part.metadata->RowGroup(group)->num_rows());
      if (count > most_table_rows - rows()) {
        throw InputError({file()}, fmt("the table has more than {}", count_of(most_table_rows, "row")));
      }
      if (count == 0) continue;
      pieces_.push_back({&part, group});
      add_piece(count);
    }
    if (std::cmp_not_equal(rows() - part.first_row, part.metadata->num_rows())) {
      throw std::runtime_error("its row groups do not add up to its rows");
    }
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& cause) {
    throw parquet_failure(part.file, cause);
  }
}

// The lists are judged by the counts in the footers, so that no memory is spent on reading them.
void ParquetReader::refuse_long_lists(std::string_view name) const {
  std::size_t values = 0;
  for (const auto& [part, row_group] : pieces_) {
    const auto found = part->leaves.find(name);
    if (found == part->leaves.end()) continue;
    const int leaf = found->second.front();
    if (part->metadata->schema()->Column(leaf)->max_repetition_level() == 0) continue;
    try {
      const std::int64_t stated = part->metadata->RowGroup(row_group)->ColumnChunk(leaf)->num_values();
      if (stated < 0) throw std::runtime_error("its number of values is impossible");
      values += static_cast<std::size_t>(stated);
    } catch (const std::exception& cause) {
      throw parquet_failure(part->file, cause);
    }
    refuse_large_column(file(), name, values, 0);
  }
}

// A column that the part's file does not store may come from the name of its folder, or from pandas' index.
std::unique_ptr<ColumnCursor> ParquetReader::open_unstored(std::size_t piece, std::string_view name) const {
  const Part& part = *pieces_[piece].part;
  if (const auto column = folder_columns_.find(name); column != folder_columns_.end()) {
    if (part.notes.pandas_timedeltas.contains(name)) {
      throw InputError({part.file}, fmt("the column {} holds timedeltas, which lose their unit in the name of a "
                                        "folder; partition the table by another column",
                                        name));
    }
    return make_constant_cursor(column->second, part.number);
  }
  if (part.notes.lost_indexes.contains(name)) {
    throw InputError({part.file}, fmt("the column {} is an index that pandas kept only as a range, which does not "
                                      "match the rows of this file; call reset_index() before saving the table",
                                      name));
  }
  const auto index = part.notes.index_ranges.find(name);
  if (index == part.notes.index_ranges.end()) return nullptr;
  const auto [first, step] = index->second;
  const Int128 rows_before = piece_offsets()[piece] - part.first_row;
  return make_range_cursor(static_cast<std::int64_t>(first + rows_before * step), step);
}

std::unique_ptr<ColumnCursor> ParquetReader::open(std::size_t piece, std::string_view name) const {
  if (piece == 0) refuse_long_lists(name);
  const Part& part = *pieces_[piece].part;
  const auto found = part.leaves.find(name);
  if (found == part.leaves.end()) return open_unstored(piece, name);
  const parquet::SchemaDescriptor& schema = *part.metadata->schema();
  const int leaf = found->second.front();
  if (schema.GetColumnRoot(leaf) != schema.GetColumnRoot(found->second.back())) {
    throw InputError({part.file}, fmt("two columns are called {}", name));
  }
  if (found->second.size() > 1 || !is_flat_or_list(schema, leaf)) return std::make_unique<NestedCursor>();
  if (const auto reason = part.notes.unreadable.find(name); reason != part.notes.unreadable.end()) {
    throw InputError({part.file}, fmt("the column {} {}", name, reason->second));
  }
  StoredColumn column{.file = part.file, .name = std::string(name), .page_memory = make_page_memory()};
  if (const auto timedelta = part.notes.durations.find(name); timedelta != part.notes.durations.end()) {
    column.timedelta_scale = timedelta->second;
  }
  try {
    // The chunk is read at once, so a folder of many parts needs few open files.
    const auto reader = parquet::ParquetFileReader::Open(open_for_reading(part.file, part.bytes),
                                                         reader_properties(column.page_memory.get()), part.metadata);
    const auto group = reader->RowGroup(pieces_[piece].row_group);
    const std::int64_t values = group->metadata()->ColumnChunk(leaf)->num_values();
    if (schema.Column(leaf)->max_repetition_level() == 0 && values != group->metadata()->num_rows()) {
      throw std::runtime_error(fmt("the column {} does not match the rows", name));
    }
    column.levels = static_cast<std::size_t>(values);
    return make_parquet_cursor(group->Column(leaf), column);
  } catch (const std::exception& cause) {
    throw parquet_failure(part.file, cause);
  }
}

bool ParquetReader::has_times_finer_than_ms() const {
  for (const auto& part : parts_) {
    const parquet::SchemaDescriptor& schema = *part->metadata->schema();
    for (int leaf = 0; leaf < schema.num_columns(); ++leaf) {
      const parquet::ColumnDescriptor& column = *schema.Column(leaf);
      if (column.physical_type() == parquet::Type::INT96) return true;
      const ColumnMeaning meaning = meaning_of(column, std::nullopt);
      if (meaning.kind == CellKind::time && meaning.time_scale.divisor > 1) return true;
    }
  }
  return false;
}

Place ParquetReader::place_of(std::size_t row) const {
  const std::vector<std::size_t>& offsets = piece_offsets();
  const auto piece = static_cast<std::size_t>(std::ranges::upper_bound(offsets, row) - offsets.begin()) - 1;
  const Part& part = *pieces_[piece].part;
  return {.file = part.file, .row = row - part.first_row + 1};
}

}  // namespace rackcast
