#include "io/parquet/parquet_writer.hpp"

#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <arrow/result.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/column_writer.h>
#include <parquet/exception.h>
#include <parquet/file_writer.h>
#include <parquet/properties.h>
#include <parquet/schema.h>

#include <algorithm>
#include <array>
#include <new>
#include <optional>

#include "base/error.hpp"
#include "io/files/safe_file.hpp"
#include "io/parquet/parquet_notes.hpp"

namespace rackcast {
namespace {

constexpr std::size_t rows_per_group = 131'072;
// Small enough that a page is still in the cache when it is compressed.
constexpr std::size_t rows_per_page = 16'384;
constexpr std::size_t shares_per_thread = 2;  // The columns are divided into shares.

// Keeps a failed write for later, since Arrow may call it from a destructor. Without a path, it only gathers the bytes.
class SafeFileStream : public arrow::io::OutputStream {
 public:
  explicit SafeFileStream(const std::optional<std::filesystem::path>& path) {
    if (path) file_.emplace(*path);
  }

  arrow::Status Close() override { return arrow::Status::OK(); }
  [[nodiscard]] bool closed() const override { return false; }
  [[nodiscard]] arrow::Result<std::int64_t> Tell() const override { return position_; }

  using arrow::io::OutputStream::Write;
  arrow::Status Write(const void* data, std::int64_t size) override {
    constexpr std::size_t buffer_bytes = std::size_t{1} << 18U;
    buffer_.append(static_cast<const char*>(data), static_cast<std::size_t>(size));
    position_ += size;
    if (buffer_.size() >= buffer_bytes) drain();
    return arrow::Status::OK();
  }

  void throw_if_failed() const {
    if (!failure_.empty()) throw WriteError(failure_);
  }

  void complete() {
    drain();
    throw_if_failed();
    if (file_) file_->complete();
  }

  void commit() {
    if (file_) file_->commit();
  }

  [[nodiscard]] std::string take_bytes() { return std::move(buffer_); }

 private:
  void drain() {
    if (!file_) return;
    try {
      if (failure_.empty()) file_->write(buffer_);
    } catch (const WriteError& error) {
      failure_ = error.what();
    }
    buffer_.clear();
  }

  std::optional<SafeFile> file_;
  std::string buffer_;
  std::string failure_;
  std::int64_t position_ = 0;
};

parquet::schema::NodePtr value_node(const std::string& name, ColumnType type, parquet::Repetition::type repetition) {
  using parquet::LogicalType;
  using parquet::Type;
  const auto node = [&](Type::type physical, std::shared_ptr<const LogicalType> logical = LogicalType::None()) {
    return parquet::schema::PrimitiveNode::Make(name, repetition, std::move(logical), physical);
  };
  switch (type) {
    case ColumnType::int32:
      return node(Type::INT32);
    case ColumnType::int64:
      return node(Type::INT64);
    case ColumnType::float32:
      return node(Type::FLOAT);
    case ColumnType::float64:
      return node(Type::DOUBLE);
    case ColumnType::string:
      return node(Type::BYTE_ARRAY, LogicalType::String());
    case ColumnType::boolean:
      return node(Type::BOOLEAN);
    case ColumnType::timestamp:
      return node(Type::INT64, LogicalType::Timestamp(true, LogicalType::TimeUnit::MILLIS));
  }
  std::unreachable();
}

std::shared_ptr<parquet::schema::GroupNode> schema_of(std::span<const Field> fields) {
  using parquet::Repetition;
  using parquet::schema::GroupNode;
  parquet::schema::NodeVector nodes;
  for (const Field& field : fields) {
    if (field.is_list) {
      const auto element = value_node("element", field.type, Repetition::REQUIRED);
      nodes.push_back(GroupNode::Make(field.name, Repetition::REQUIRED,
                                      {GroupNode::Make("list", Repetition::REPEATED, {element})},
                                      parquet::LogicalType::List()));
    } else {
      nodes.push_back(value_node(field.name, field.type, field.nullable ? Repetition::OPTIONAL : Repetition::REQUIRED));
    }
  }
  return std::static_pointer_cast<GroupNode>(GroupNode::Make("schema", Repetition::REQUIRED, nodes));
}

// Dictionaries and statistics would double the time of writing, and save little.
std::shared_ptr<parquet::WriterProperties> writer_properties(Compression compression) {
  parquet::WriterProperties::Builder builder;
  builder.disable_dictionary()->disable_statistics()->enable_statistics("timestamp")->disable_write_page_index();
  // Arrow's own allocator takes tens of megabytes more.
  builder.memory_pool(arrow::system_memory_pool());
  // Version 2 pages would save a copy of every value, but fastparquet misreads their integers without statistics.
  builder.data_page_version(parquet::ParquetDataPageVersion::V1);
  builder.set_size_statistics_level(parquet::SizeStatisticsLevel::None);
  builder.write_batch_size(rows_per_batch)->max_rows_per_page(rows_per_page);
  if (compression == Compression::zstd) {
    builder.compression(parquet::Compression::ZSTD)->compression_level(1);
  } else {
    builder.compression(parquet::Compression::SNAPPY);
  }
  return builder.build();
}

// The library has types of its own for texts and flags, and takes numbers as they are.
parquet::ByteArray to_stored(std::string_view text) {
  return {static_cast<std::uint32_t>(text.size()), reinterpret_cast<const std::uint8_t*>(text.data())};
}
bool to_stored(std::uint8_t flag) { return flag != 0; }
auto to_stored(auto number) { return number; }

template <class Value>
using Stored = decltype(to_stored(Value{}));

template <class Stored>
struct PhysicalType;
template <>
struct PhysicalType<parquet::ByteArray> : std::type_identity<parquet::ByteArrayType> {};
template <>
struct PhysicalType<bool> : std::type_identity<parquet::BooleanType> {};
template <>
struct PhysicalType<std::int32_t> : std::type_identity<parquet::Int32Type> {};
template <>
struct PhysicalType<std::int64_t> : std::type_identity<parquet::Int64Type> {};
template <>
struct PhysicalType<float> : std::type_identity<parquet::FloatType> {};
template <>
struct PhysicalType<double> : std::type_identity<parquet::DoubleType> {};

template <class Value>
using TypedWriter = parquet::TypedColumnWriter<typename PhysicalType<Stored<Value>>::type>;

// Takes at most `rows_per_batch` values at a time.
template <class Value>
void write_values(TypedWriter<Value>& writer, std::span<const Value> values, std::span<const std::uint8_t> is_present) {
  static const std::vector<std::int16_t> all_present(rows_per_batch, 1);
  const auto rows = static_cast<std::int64_t>(values.size());
  if constexpr (std::is_same_v<Value, Stored<Value>>) {
    if (is_present.empty()) {
      writer.WriteBatch(rows, all_present.data(), nullptr, values.data());
      return;
    }
  }
  std::array<Stored<Value>, rows_per_batch> stored;
  if (is_present.empty()) {
    for (std::size_t row = 0; row < values.size(); ++row) stored[row] = to_stored(values[row]);
    writer.WriteBatch(rows, all_present.data(), nullptr, stored.data());
    return;
  }
  std::array<std::int16_t, rows_per_batch> levels;
  std::size_t kept = 0;
  for (std::size_t row = 0; row < values.size(); ++row) {
    levels[row] = is_present[row] != 0 ? 1 : 0;
    if (is_present[row] != 0) stored[kept++] = to_stored(values[row]);
  }
  writer.WriteBatch(rows, levels.data(), nullptr, stored.data());
}

template <class Value>
void write_lists(TypedWriter<Value>& writer, std::span<const Value> values, std::span<const std::uint32_t> offsets) {
  std::vector<std::int16_t> definitions;
  std::vector<std::int16_t> repetitions;
  const auto stored = std::make_unique<Stored<Value>[]>(offsets.back() - offsets.front() + 1);
  for (std::size_t row = 0; row + 1 < offsets.size(); ++row) {
    if (offsets[row] == offsets[row + 1]) {
      definitions.push_back(0);
      repetitions.push_back(0);
    }
    for (std::uint32_t entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
      definitions.push_back(1);
      repetitions.push_back(entry == offsets[row] ? 0 : 1);
      stored[entry - offsets.front()] = to_stored(values[entry]);
    }
  }
  writer.WriteBatch(static_cast<std::int64_t>(definitions.size()), definitions.data(), repetitions.data(),
                    stored.get());
}

// Takes at most `rows_per_batch` rows at a time.
template <class Value>
void write_slice(parquet::ColumnWriter& untyped, const Field& field, std::span<const Value> values,
                 const ColumnView& slice) {
  invariant(untyped.type() == PhysicalType<Stored<Value>>::type::type_num, "a column has the type of its field");
  invariant(field.nullable || slice.is_present.empty(), "only a nullable column has nulls");
  auto& writer = static_cast<TypedWriter<Value>&>(untyped);
  if (field.is_list) {
    write_lists(writer, values, slice.list_offsets);
  } else {
    write_values(writer, values, slice.is_present);
  }
}

ColumnView slice_of(ColumnView column, std::size_t first, std::size_t rows) {
  if (!column.list_offsets.empty()) {
    column.list_offsets = column.list_offsets.subspan(first, rows + 1);
    return column;
  }
  std::visit([&](auto& values) { values = values.subspan(first, rows); }, column.values);
  if (!column.is_present.empty()) column.is_present = column.is_present.subspan(first, rows);
  return column;
}

// Arrow has an exception of its own for a lack of memory.
template <class Action>
void with_standard_bad_alloc(const Action& action) {
  try {
    action();
  } catch (const parquet::ParquetStatusException& cause) {
    // In zstd, a lack of memory comes as an error of input and output.
    if (cause.status().IsOutOfMemory() || cause.status().message().contains("Allocation error")) throw std::bad_alloc();
    throw;
  }
}

}  // namespace

class ParquetWriter::File {
 public:
  File(const std::optional<std::filesystem::path>& path, std::vector<Field> fields, Compression compression)
      : fields_(std::move(fields)),
        stream_(std::make_shared<SafeFileStream>(path)),
        writer_(parquet::ParquetFileWriter::Open(stream_, schema_of(fields_), writer_properties(compression))) {}

  void append(const Slicer& slice, std::size_t rows, ThreadPool* pool) {
    for (std::size_t first = 0; first < rows;) {
      if (group_ == nullptr || group_rows_ == rows_per_group) {
        group_ = writer_->AppendBufferedRowGroup();
        group_rows_ = 0;
      }
      const std::size_t end = std::min(rows, first + rows_per_group - group_rows_);
      if (pool != nullptr && pool->threads() > 1 && end - first >= rows_per_batch) {
        const std::size_t shares = std::min(fields_.size(), shares_per_thread * pool->threads());
        pool->for_each(shares, [&](std::size_t share) { write_share(slice, first, end, share, shares); });
      } else {
        write_share(slice, first, end, 0, 1);
      }
      group_rows_ += end - first;
      first = end;
      stream_->throw_if_failed();
    }
  }

  void add_note(const std::string& text) {
    writer_->AddKeyValueMetadata(arrow::key_value_metadata({std::string(own_note_key)}, {text}));
  }

  void complete() {
    writer_->Close();
    stream_->complete();
  }

  void commit() { stream_->commit(); }

  [[nodiscard]] std::string take_bytes() { return stream_->take_bytes(); }

 private:
  // A step at a time, so that the rows that the columns are taken from stay in the cache.
  void write_share(const Slicer& slice, std::size_t first, std::size_t end, std::size_t share, std::size_t shares) {
    for (std::size_t row = first; row < end; row += rows_per_batch) {
      for (std::size_t column = share; column < fields_.size(); column += shares) {
        const ColumnView view = slice(column, row, std::min(rows_per_batch, end - row));
        parquet::ColumnWriter& writer = *group_->column(static_cast<int>(column));
        std::visit([&](auto values) { write_slice(writer, fields_[column], values, view); }, view.values);
      }
    }
  }

  std::vector<Field> fields_;
  std::shared_ptr<SafeFileStream> stream_;
  std::unique_ptr<parquet::ParquetFileWriter> writer_;
  parquet::RowGroupWriter* group_ = nullptr;
  std::size_t group_rows_ = 0;
};

ParquetWriter::ParquetWriter(const std::filesystem::path& path, std::vector<Field> fields, Compression compression) {
  with_standard_bad_alloc([&] { file_ = std::make_unique<File>(path, std::move(fields), compression); });
}

ParquetWriter::~ParquetWriter() = default;

std::string ParquetWriter::bytes_of(std::vector<Field> fields, std::span<const ColumnView> columns, std::size_t rows) {
  ParquetWriter writer;
  with_standard_bad_alloc(
      [&] { writer.file_ = std::make_unique<File>(std::nullopt, std::move(fields), Compression::zstd); });
  writer.append(columns, rows);
  writer.complete();
  return writer.file_->take_bytes();
}

ParquetWriter::ParquetWriter() = default;

void ParquetWriter::append(std::span<const ColumnView> columns, std::size_t rows, ThreadPool* pool) {
  const auto slice = [&](std::size_t column, std::size_t first, std::size_t count) {
    return slice_of(columns[column], first, count);
  };
  append(Slicer(slice), rows, pool);
}

void ParquetWriter::append(const Slicer& slice, std::size_t rows, ThreadPool* pool) {
  with_standard_bad_alloc([&] { file_->append(slice, rows, pool); });
}

void ParquetWriter::add_note(const std::string& text) { file_->add_note(text); }

void ParquetWriter::complete() {
  with_standard_bad_alloc([&] { file_->complete(); });
}

void ParquetWriter::finish() {
  complete();
  file_->commit();
}

}  // namespace rackcast
