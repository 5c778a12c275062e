#include "io/parquet/parquet_cursor.hpp"

#include <arrow/memory_pool.h>
#include <parquet/column_reader.h>
#include <parquet/exception.h>
#include <parquet/schema.h>

#include <algorithm>
#include <deque>

#include "base/text.hpp"

namespace rackcast {
namespace {

constexpr std::int64_t most_page_bytes = std::int64_t{1} << 30U;

// The library's cap counts all that the pool below it holds, so that one must serve this column alone.
struct PageMemory {
  arrow::ProxyMemoryPool counted{arrow::system_memory_pool()};
  arrow::CappedMemoryPool capped{&counted, most_page_bytes};
};

template <class Physical>
class ParquetCursor : public ColumnCursor {
 public:
  ParquetCursor(std::shared_ptr<parquet::ColumnReader> reader, StoredColumn column)
      : column_(std::move(column)),
        reader_(std::static_pointer_cast<parquet::TypedColumnReader<Physical>>(std::move(reader))),
        meaning_(meaning_of(*reader_->descr(), column_.timedelta_scale)),
        level_of_value_(reader_->descr()->max_definition_level()) {}

  [[nodiscard]] CellKind kind() const override { return meaning_.kind; }
  [[nodiscard]] bool is_list() const override { return reader_->descr()->max_repetition_level() > 0; }

  ColumnView next(std::size_t rows) override {
    try {
      kept_bytes_.clear();
      kept_size_ = 0;
      return is_list() ? next_lists(rows) : next_values(rows);
    } catch (const InputError&) {
      throw;
    } catch (const std::exception& cause) {
      if (!std::string_view(cause.what()).contains("cap exceeded")) throw parquet_failure(column_.file, cause);
      throw InputError({column_.file}, fmt("a page of the column {} unpacks to more than {} GiB, or is damaged",
                                           column_.name, most_page_bytes >> 30U));
    }
  }

 private:
  using Stored = Physical::c_type;
  static constexpr bool is_bytes = std::is_same_v<Stored, parquet::ByteArray> || std::is_same_v<Stored, parquet::FLBA>;
  using Held = std::conditional_t<is_bytes, std::string_view,
                                  std::conditional_t<std::is_same_v<Stored, bool>, std::uint8_t, Stored>>;

  struct Counts {
    std::size_t levels = 0;
    std::size_t values = 0;
  };

  // The library reports a page without values as the end of the column, and goes on when asked again.
  void find_next_page() {
    constexpr int most_empty_pages = 1000;
    for (int tries = 0; !reader_->HasNext(); ++tries) {
      if (tries == most_empty_pages) throw std::runtime_error(fmt("the column {} ends too early", column_.name));
    }
  }

  // Reads from 1 to `most` levels of one page, and puts the values after the first `before.values`.
  Counts read_some(std::size_t most, Counts before) {
    find_next_page();
    if (held_.size() < before.values + most) held_.resize(before.values + most);
    if (level_of_value_ > 0 && definitions_.size() < before.levels + most) definitions_.resize(before.levels + most);
    if (is_list()) repetitions_.resize(before.levels + most);
    std::int64_t values = 0;
    const auto read_into = [&](Stored* target) {
      return reader_->ReadBatch(static_cast<std::int64_t>(most),
                                level_of_value_ > 0 ? definitions_.data() + before.levels : nullptr,
                                is_list() ? repetitions_.data() + before.levels : nullptr, target, &values);
    };
    std::int64_t levels = 0;
    if constexpr (std::is_same_v<Stored, Held>) {
      levels = read_into(held_.data() + before.values);
    } else {
      const auto stored = std::make_unique<Stored[]>(most);
      levels = read_into(stored.get());
      hold({stored.get(), static_cast<std::size_t>(values)}, held_.data() + before.values);
    }
    if (levels <= 0) throw std::runtime_error(fmt("a page of {} has no levels", column_.name));
    return {before.levels + static_cast<std::size_t>(levels), before.values + static_cast<std::size_t>(values)};
  }

  // Bytes are copied, since they point into a page that the next read replaces.
  void hold(std::span<const Stored> stored, Held* target) {
    if constexpr (is_bytes) {
      std::string& kept = kept_bytes_.emplace_back();
      const auto length = [&](const Stored& value) -> std::size_t {
        if constexpr (std::is_same_v<Stored, parquet::ByteArray>) return value.len;
        return static_cast<std::size_t>(reader_->descr()->type_length());
      };
      const std::size_t size_before = kept_size_;
      for (const Stored& value : stored) kept_size_ += length(value);
      refuse_large_column(column_.file, column_.name, 0, kept_size_);
      kept.reserve(kept_size_ - size_before);
      for (const Stored& value : stored) kept.append(reinterpret_cast<const char*>(value.ptr), length(value));
      const char* begin = kept.data();
      for (const Stored& value : stored) {
        *target++ = {begin, length(value)};
        begin += length(value);
      }
    } else {
      std::ranges::copy(stored, target);
    }
  }

  ColumnView next_values(std::size_t rows) {
    Counts done;
    while (done.levels < rows) done = read_some(rows - done.levels, done);
    if (done.values == rows) return {.values = converted(rows)};
    if (held_.size() < rows) held_.resize(rows);
    is_present_.resize(rows);
    for (std::size_t row = rows; row-- > 0;) {
      is_present_[row] = level_of_value_ == 0 || definitions_[row] == level_of_value_ ? 1 : 0;
      if (is_present_[row] != 0 && done.values == 0) {
        throw std::runtime_error(fmt("the column {} lacks values", column_.name));
      }
      held_[row] = is_present_[row] != 0 ? held_[--done.values] : Held{};
    }
    return {.values = converted(rows), .is_present = is_present_};
  }

  ColumnView next_lists(std::size_t rows) {
    constexpr std::size_t levels_per_step = 4096;
    std::size_t values = 0;
    std::size_t elements = 0;
    for (std::size_t levels = 0; levels < column_.levels;) {
      const Counts now = read_some(levels_per_step, {.values = values});
      levels += now.levels;
      for (std::size_t level = 0; level < now.levels; ++level) {
        if (repetitions_[level] == 0) list_offsets_.push_back(static_cast<std::uint32_t>(elements));
        if (definitions_[level] == level_of_value_) ++elements;
      }
      values = now.values;
    }
    if (list_offsets_.size() != rows || elements != values) {
      throw std::runtime_error(fmt("the lists of {} do not match the rows", column_.name));
    }
    list_offsets_.push_back(static_cast<std::uint32_t>(elements));
    return {.values = converted(values), .list_offsets = list_offsets_};
  }

  template <class Result, class Convert>
  ColumnValues convert(std::vector<Result>& results, std::span<const Held> held, const Convert& one) {
    results.resize(held.size());
    std::ranges::transform(held, results.begin(), one);
    return std::span<const Result>(results);
  }

  ColumnValues converted(std::size_t count) {
    const std::span<const Held> held(held_.data(), count);
    if constexpr (is_bytes) {
      return converted_bytes(held);
    } else if constexpr (std::is_same_v<Stored, parquet::Int96>) {
      return convert(integers_, held, [](const Held& value) { return in_whole_ms(value); });
    } else if constexpr (std::is_same_v<Stored, std::int32_t> || std::is_same_v<Stored, std::int64_t>) {
      return converted_integers(held);
    } else {
      return held;
    }
  }

  ColumnValues converted_integers(std::span<const Held> held) {
    switch (meaning_.stored_as) {
      case StoredAs::scaled_time:
        return convert(integers_, held, [&](Held value) { return in_whole_ms(value, meaning_.time_scale); });
      case StoredAs::decimal:
        if (meaning_.decimal_places == 0) return held;
        return convert(reals_, held, [&](Held value) { return decimal_value(value, meaning_.decimal_places); });
      case StoredAs::without_sign:
        if (std::ranges::none_of(held, [](Held value) { return value < 0; })) return held;
        return convert(reals_, held,
                       [](Held value) { return static_cast<double>(static_cast<std::make_unsigned_t<Held>>(value)); });
      default:
        return held;
    }
  }

  ColumnValues converted_bytes(std::span<const Held> held) {
    switch (meaning_.stored_as) {
      case StoredAs::decimal:
        return convert(reals_, held, [&](Held bytes) { return decimal_value(bytes, meaning_.decimal_places); });
      case StoredAs::half_float:
        return convert(reals_, held, half_float_value);
      case StoredAs::interval:
        return convert(reals_, held, interval_ms);
      default:
        if constexpr (std::is_same_v<Stored, parquet::FLBA>) {
          for (Held& bytes : std::span(held_).first(held.size())) bytes = kept_bytes_.emplace_back(uuid_text(bytes));
        }
        return held;
    }
  }

  StoredColumn column_;  // Its memory outlives the reader.
  std::shared_ptr<parquet::TypedColumnReader<Physical>> reader_;
  ColumnMeaning meaning_;
  std::int16_t level_of_value_;
  std::vector<Held> held_;
  std::deque<std::string> kept_bytes_;
  std::size_t kept_size_ = 0;
  std::vector<std::int16_t> definitions_;
  std::vector<std::int16_t> repetitions_;
  std::vector<std::uint8_t> is_present_;
  std::vector<std::uint32_t> list_offsets_;
  std::vector<std::int64_t> integers_;
  std::vector<double> reals_;
};

}  // namespace

std::shared_ptr<arrow::MemoryPool> make_page_memory() {
  const auto memory = std::make_shared<PageMemory>();
  return {memory, &memory->capped};
}

std::unique_ptr<ColumnCursor> make_parquet_cursor(std::shared_ptr<parquet::ColumnReader> reader, StoredColumn column) {
  const auto make = [&]<class Physical>() -> std::unique_ptr<ColumnCursor> {
    return std::make_unique<ParquetCursor<Physical>>(std::move(reader), std::move(column));
  };
  switch (reader->type()) {
    case parquet::Type::BOOLEAN:
      return make.operator()<parquet::BooleanType>();
    case parquet::Type::INT32:
      return make.operator()<parquet::Int32Type>();
    case parquet::Type::INT64:
      return make.operator()<parquet::Int64Type>();
    case parquet::Type::INT96:
      return make.operator()<parquet::Int96Type>();
    case parquet::Type::FLOAT:
      return make.operator()<parquet::FloatType>();
    case parquet::Type::DOUBLE:
      return make.operator()<parquet::DoubleType>();
    case parquet::Type::BYTE_ARRAY:
      return make.operator()<parquet::ByteArrayType>();
    case parquet::Type::FIXED_LEN_BYTE_ARRAY:
      return make.operator()<parquet::FLBAType>();
    default:
      throw std::runtime_error("a column has an unknown type");
  }
}

InputError parquet_failure(const std::string& file, const std::exception& cause) {
  // The library wraps the failures of Thrift and of the codecs in exceptions of its own, so only their text is left.
  const auto says = [&](std::string_view words) { return std::string_view(cause.what()).contains(words); };
  if (says("bad_alloc") || says("Out of memory") || says("enough memory") || says("insufficient memory")) {
    return {Place{file}, "there is not enough memory to read it"};
  }
  constexpr std::size_t most_bytes = 120;
  // The library's text may quote the damaged bytes.
  std::string reason(trim(split(cause.what(), '\n').front()).substr(0, most_bytes));
  std::ranges::replace_if(reason, [](char byte) { return byte < ' ' || byte > '~'; }, '?');
  if (says("[errno ")) return {Place{file}, fmt("the file cannot be read ({})", reason)};
  if (says("NotImplemented") || says("Not yet implemented")) {
    return {Place{file}, fmt("the file uses a part of Parquet that rackcast cannot read ({})", reason)};
  }
  return {Place{file}, fmt("the Parquet file is damaged ({})", reason)};
}

}  // namespace rackcast
