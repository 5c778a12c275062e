#include "io/parquet_cursor.hpp"

#include <arrow/util/float16.h>
#include <parquet/column_reader.h>
#include <parquet/schema.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <deque>
#include <limits>

#include "base/text.hpp"
#include "base/time.hpp"
#include "base/units.hpp"

namespace rackcast {
namespace {

// How stored values become numbers.
enum class Reading { as_stored, without_sign, scaled_time, decimal, half_float, interval };

struct Meaning {
  CellKind kind = CellKind::other;
  Reading reading = Reading::as_stored;
  TimeScale time_scale;
  int decimal_places = 0;
};

TimeScale scale_of_unit(parquet::LogicalType::TimeUnit::unit unit) {
  using Unit = parquet::LogicalType::TimeUnit;
  return {.divisor = unit == Unit::NANOS ? 1'000'000 : unit == Unit::MICROS ? 1000 : 1};
}

Meaning meaning_of(const parquet::ColumnDescriptor& descriptor, const StoredColumn& column) {
  const parquet::LogicalType& logical = *descriptor.logical_type();
  const parquet::Type::type physical = descriptor.physical_type();
  if (logical.is_null()) return {CellKind::nothing};
  if (logical.is_decimal()) return {CellKind::number, Reading::decimal, {}, descriptor.type_scale()};
  if (logical.is_float16()) return {CellKind::number, Reading::half_float};
  if (logical.is_interval()) return {CellKind::duration, Reading::interval};
  if (logical.is_date()) return {CellKind::time, Reading::scaled_time, {.multiplier = one_day.count()}};
  if (logical.is_timestamp()) {
    const auto unit = static_cast<const parquet::TimestampLogicalType&>(logical).time_unit();
    return {CellKind::time, Reading::scaled_time, scale_of_unit(unit)};
  }
  if (logical.is_time()) {  // As fastparquet stores a timedelta.
    const auto unit = static_cast<const parquet::TimeLogicalType&>(logical).time_unit();
    return {CellKind::duration, Reading::scaled_time, scale_of_unit(unit)};
  }
  if (column.is_timedelta && physical == parquet::Type::INT64) {
    return {CellKind::duration, Reading::scaled_time, column.timedelta_scale};
  }
  if (logical.is_int() && !static_cast<const parquet::IntLogicalType&>(logical).is_signed()) {
    return {CellKind::number, Reading::without_sign};
  }
  switch (physical) {
    case parquet::Type::BOOLEAN:
      return {CellKind::flag};
    case parquet::Type::INT96:
      return {CellKind::time};
    case parquet::Type::BYTE_ARRAY:
      return {CellKind::text};
    case parquet::Type::FIXED_LEN_BYTE_ARRAY:
      return {logical.is_UUID() ? CellKind::text : CellKind::other};
    default:
      return {CellKind::number};
  }
}

std::int64_t in_whole_ms(std::int64_t stored, TimeScale scale) {
  if (scale.divisor > 1) return stored / scale.divisor - (stored % scale.divisor < 0 ? 1 : 0);
  return static_cast<std::int64_t>(std::clamp<Int128>(Int128{stored} * scale.multiplier, INT64_MIN, INT64_MAX));
}

std::int64_t in_whole_ms(const parquet::Int96& stored) {
  constexpr std::int64_t julian_day_of_1970 = 2'440'588;
  std::int64_t nanoseconds = 0;
  std::memcpy(&nanoseconds, stored.value.data(), sizeof nanoseconds);
  return (stored.value[2] - julian_day_of_1970) * one_day.count() + in_whole_ms(nanoseconds, {.divisor = 1'000'000});
}

// Through its digits, so that the result is the double nearest to the decimal.
double decimal_value(Int128 unscaled, int places) {
  std::string digits;
  for (Int128 rest = unscaled; digits.empty() || rest != 0; rest /= 10) {
    digits.push_back(static_cast<char>('0' + std::abs(static_cast<int>(rest % 10))));
  }
  if (unscaled < 0) digits.push_back('-');
  std::ranges::reverse(digits);
  digits += "e" + std::to_string(-places);
  double value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

double decimal_value(std::string_view big_endian, int places) {
  constexpr Int128 most_before_shift = Int128{1} << 119U;
  Int128 unscaled = !big_endian.empty() && static_cast<std::int8_t>(big_endian.front()) < 0 ? -1 : 0;
  for (const char byte : big_endian) {
    if (unscaled >= most_before_shift || unscaled < -most_before_shift) {
      // More than 38 digits: those beyond a double's precision may go.
      long double wide = static_cast<std::int8_t>(big_endian.front());
      for (const char next : big_endian.substr(1)) wide = wide * 256 + static_cast<std::uint8_t>(next);
      return static_cast<double>(wide / std::pow(10.0L, places));
    }
    unscaled = unscaled * 256 + static_cast<std::uint8_t>(byte);
  }
  return decimal_value(unscaled, places);
}

// Months, days and milliseconds. A month has no fixed length.
double interval_ms(std::string_view bytes) {
  std::array<std::uint32_t, 3> parts{};
  bytes.copy(reinterpret_cast<char*>(parts.data()), sizeof parts);
  return parts[0] != 0 ? std::numeric_limits<double>::infinity() : parts[1] * in_ms(one_day) + parts[2];
}

double half_float_value(std::string_view bytes) {
  std::uint16_t bits = 0;
  bytes.copy(reinterpret_cast<char*>(&bits), sizeof bits);
  return arrow::util::Float16::FromBits(bits).ToDouble();
}

std::string uuid_text(std::string_view bytes) {
  std::string text;
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    if (index == 4 || index == 6 || index == 8 || index == 10) text += '-';
    text += fmt("{:02x}", static_cast<unsigned>(static_cast<std::uint8_t>(bytes[index])));
  }
  return text;
}

template <class Physical>
class ParquetCursor : public ColumnCursor {
 public:
  ParquetCursor(std::shared_ptr<parquet::ColumnReader> reader, StoredColumn column)
      : reader_(std::static_pointer_cast<parquet::TypedColumnReader<Physical>>(std::move(reader))),
        column_(std::move(column)),
        meaning_(meaning_of(*reader_->descr(), column_)),
        level_of_value_(reader_->descr()->max_definition_level()) {}

  [[nodiscard]] CellKind kind() const override { return meaning_.kind; }
  [[nodiscard]] bool is_list() const override { return reader_->descr()->max_repetition_level() > 0; }

  ColumnView next(std::size_t rows) override {
    try {
      kept_bytes_.clear();
      return is_list() ? next_lists(rows) : next_values(rows);
    } catch (const std::exception& cause) {
      throw damaged_parquet(column_.file, cause);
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
    if (list_offsets_.size() != rows || elements != values || elements > UINT32_MAX) {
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
    switch (meaning_.reading) {
      case Reading::scaled_time:
        return convert(integers_, held, [&](Held value) { return in_whole_ms(value, meaning_.time_scale); });
      case Reading::decimal:
        if (meaning_.decimal_places == 0) return held;
        return convert(reals_, held, [&](Held value) { return decimal_value(value, meaning_.decimal_places); });
      case Reading::without_sign:
        if (std::ranges::none_of(held, [](Held value) { return value < 0; })) return held;
        return convert(reals_, held,
                       [](Held value) { return static_cast<double>(static_cast<std::make_unsigned_t<Held>>(value)); });
      default:
        return held;
    }
  }

  ColumnValues converted_bytes(std::span<const Held> held) {
    switch (meaning_.reading) {
      case Reading::decimal:
        return convert(reals_, held, [&](Held bytes) { return decimal_value(bytes, meaning_.decimal_places); });
      case Reading::half_float:
        return convert(reals_, held, half_float_value);
      case Reading::interval:
        return convert(reals_, held, interval_ms);
      default:
        if constexpr (std::is_same_v<Stored, parquet::FLBA>) {
          for (Held& bytes : std::span(held_).first(held.size())) bytes = kept_bytes_.emplace_back(uuid_text(bytes));
        }
        return held;
    }
  }

  std::shared_ptr<parquet::TypedColumnReader<Physical>> reader_;
  StoredColumn column_;
  Meaning meaning_;
  std::int16_t level_of_value_;
  std::vector<Held> held_;
  std::deque<std::string> kept_bytes_;
  std::vector<std::int16_t> definitions_;
  std::vector<std::int16_t> repetitions_;
  std::vector<std::uint8_t> is_present_;
  std::vector<std::uint32_t> list_offsets_;
  std::vector<std::int64_t> integers_;
  std::vector<double> reals_;
};

}  // namespace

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

InputError damaged_parquet(const std::string& file, const std::exception& cause) {
  constexpr std::size_t most_bytes = 120;
  // The library's text may quote the damaged bytes.
  std::string reason(trim(split(cause.what(), '\n').front()).substr(0, most_bytes));
  std::ranges::replace_if(reason, [](char byte) { return byte < ' ' || byte > '~'; }, '?');
  return {Place{file}, fmt("the Parquet file is damaged ({})", reason)};
}

}  // namespace rackcast
