#include "io/parquet_reader.hpp"

#include <arrow/extension_type.h>
#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/reader.h>
#include <arrow/memory_pool.h>
#include <arrow/type.h>
#include <arrow/util/base64.h>
#include <arrow/util/key_value_metadata.h>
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
#include "io/parquet_cursor.hpp"
#include "io/parquet_depth.hpp"

namespace rackcast {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t deepest_schema = 100;
constexpr std::size_t most_table_rows = 2'000'000'000;

template <class Value>
Value value_or_throw(arrow::Result<Value> result) {
  if (!result.ok()) throw std::runtime_error(result.status().message());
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
    throw InputError({path.string()}, "this is a folder; the part files of a table must lie side by side");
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

// These are stored as plain integers; only Arrow's own schema tells what they are.
struct HiddenTypes {
  std::map<std::string, TimeScale, std::less<>> timedeltas;
  std::set<std::string, std::less<>> periods;
};

// An extension that Arrow knows, as it does in a process with pandas, has moved from the metadata to the type.
bool is_period(const arrow::Field& field) {
  const auto* known = dynamic_cast<const arrow::ExtensionType*>(field.type().get());
  if (known != nullptr) return known->extension_name() == "pandas.period";
  return field.metadata() && field.metadata()->Get("ARROW:extension:name").ValueOr("") == "pandas.period";
}

HiddenTypes hidden_types_in(const parquet::FileMetaData& metadata) {
  HiddenTypes types;
  const auto& pairs = metadata.key_value_metadata();
  const int index = pairs ? pairs->FindKey("ARROW:schema") : -1;
  if (index < 0) return types;
  arrow::io::BufferReader stream(
      arrow::Buffer::FromString(value_or_throw(arrow::util::base64_decode(pairs->value(index)))));
  arrow::ipc::DictionaryMemo dictionaries;
  const auto schema = value_or_throw(arrow::ipc::ReadSchema(&stream, &dictionaries));
  for (const auto& field : schema->fields()) {
    if (is_period(*field)) types.periods.insert(field->name());
    const arrow::DataType* type = field->type().get();
    if (type->id() == arrow::Type::DICTIONARY)
      type = static_cast<const arrow::DictionaryType*>(type)->value_type().get();
    if (type->id() != arrow::Type::DURATION) continue;
    constexpr std::array<TimeScale, 4> by_unit{{{1000, 1}, {1, 1}, {1, 1000}, {1, 1'000'000}}};
    types.timedeltas[field->name()] = by_unit.at(static_cast<const arrow::DurationType*>(type)->unit());
  }
  return types;
}

// Whether a top-level field is a single value or a plain list, in any of the forms that lists have had.
bool is_flat_or_list(const parquet::SchemaDescriptor& schema, int leaf) {
  const parquet::schema::Node& root = *schema.GetColumnRoot(leaf);
  return root.is_primitive() || (root.logical_type()->is_list() && schema.Column(leaf)->max_repetition_level() == 1);
}

}  // namespace

struct ParquetReader::Part {
  std::string file;
  std::size_t first_row = 0;
  std::optional<std::string_view> bytes;  // If it is in memory.
  std::shared_ptr<parquet::FileMetaData> metadata;
  std::map<std::string, std::vector<int>, std::less<>> leaves;  // Under each top-level name.
  HiddenTypes hidden;
};

ParquetReader::ParquetReader(const fs::path& path) : ColumnSource(path.string()) {
  std::error_code error;
  for (const fs::path& part : fs::is_directory(path, error) ? part_files(path) : std::vector{path}) add_part(part);
  if (parts_.empty()) throw InputError({file()}, "the folder has no Parquet files");
  name_columns();
}

ParquetReader::ParquetReader(const std::string& name, std::string_view bytes) : ColumnSource(name) {
  add_part(name, bytes);
  name_columns();
}

ParquetReader::~ParquetReader() = default;

void ParquetReader::name_columns() {
  std::set<std::string_view> named;
  for (const auto& part : parts_) {
    const parquet::SchemaDescriptor& schema = *part->metadata->schema();
    for (int leaf = 0; leaf < schema.num_columns(); ++leaf) {
      const std::string& name = schema.GetColumnRoot(leaf)->name();
      if (named.insert(name).second) add_name(name);
    }
  }
}

void ParquetReader::add_part(const fs::path& path, std::optional<std::string_view> bytes) {
  if (!bytes) refuse_unless_readable(path);
  Part& part = *parts_.emplace_back(std::make_unique<Part>(path.string(), rows(), bytes));
  try {
    const auto stream = open_for_reading(part.file, bytes);
    check_frame(*stream, part.file);
    part.metadata =
        parquet::ParquetFileReader::Open(stream, reader_properties(arrow::system_memory_pool()))->metadata();
    const parquet::SchemaDescriptor& schema = *part.metadata->schema();
    for (int leaf = 0; leaf < schema.num_columns(); ++leaf) {
      part.leaves[schema.GetColumnRoot(leaf)->name()].push_back(leaf);
    }
    part.hidden = hidden_types_in(*part.metadata);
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
    throw damaged_parquet(part.file, cause);
  }
}

// By the footers, so that no memory is spent on them.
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
      throw damaged_parquet(part->file, cause);
    }
    refuse_large_column(file(), name, values, 0);
  }
}

std::unique_ptr<ColumnCursor> ParquetReader::open(std::size_t piece, std::string_view name) const {
  if (piece == 0) refuse_long_lists(name);
  const Part& part = *pieces_[piece].part;
  const auto found = part.leaves.find(name);
  if (found == part.leaves.end()) return nullptr;
  const parquet::SchemaDescriptor& schema = *part.metadata->schema();
  const int leaf = found->second.front();
  if (schema.GetColumnRoot(leaf) != schema.GetColumnRoot(found->second.back())) {
    throw InputError({part.file}, fmt("two columns are called {}", name));
  }
  if (found->second.size() > 1 || !is_flat_or_list(schema, leaf)) return std::make_unique<NestedCursor>();
  if (part.hidden.periods.contains(name)) {
    throw InputError({part.file}, fmt("the column {} holds pandas periods; convert it with .dt.to_timestamp()", name));
  }
  StoredColumn column{.file = part.file, .name = std::string(name), .page_memory = make_page_memory()};
  if (const auto timedelta = part.hidden.timedeltas.find(name); timedelta != part.hidden.timedeltas.end()) {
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
    throw damaged_parquet(part.file, cause);
  }
}

std::string ParquetReader::describe(std::size_t row, std::string_view message) const {
  const std::vector<std::size_t>& offsets = piece_offsets();
  const auto piece = static_cast<std::size_t>(std::ranges::upper_bound(offsets, row) - offsets.begin()) - 1;
  const Part& part = *pieces_[piece].part;
  return fmt("{}: row {}: {}", part.file, row - part.first_row + 1, message);
}

std::vector<fs::path> part_files(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (!name.starts_with('_') && !name.starts_with('.')) files.push_back(entry->path());
  }
  if (error) throw InputError({folder.string()}, fmt("the folder cannot be read: {}", error.message()));
  std::ranges::sort(files);
  return files;
}

}  // namespace rackcast
