#include "io/parquet/parquet_types.hpp"

#include <arrow/util/decimal.h>
#include <arrow/util/float16.h>
#include <parquet/exception.h>
#include <parquet/schema.h>
#include <parquet/types.h>

#include <array>
#include <cstring>
#include <limits>

#include "base/number_text.hpp"
#include "base/text.hpp"
#include "base/time.hpp"

namespace rackcast {
namespace {

StoredTimeStep scale_of_unit(parquet::LogicalType::TimeUnit::unit unit) {
  using Unit = parquet::LogicalType::TimeUnit;
  return {.divisor = unit == Unit::NANOS ? 1'000'000 : unit == Unit::MICROS ? 1000 : 1};
}

}  // namespace

ColumnMeaning meaning_of(const parquet::ColumnDescriptor& descriptor, std::optional<StoredTimeStep> timedelta_scale) {
  const parquet::LogicalType& logical = *descriptor.logical_type();
  const parquet::Type::type physical = descriptor.physical_type();
  if (logical.is_null()) return {CellKind::nothing};
  if (logical.is_decimal()) return {CellKind::number, StoredAs::decimal, {}, descriptor.type_scale()};
  if (logical.is_float16()) return {CellKind::number, StoredAs::half_float};
  if (logical.is_interval()) return {CellKind::duration, StoredAs::interval};
  if (logical.is_date()) return {CellKind::time, StoredAs::scaled_time, {.multiplier = one_day.count()}};
  if (logical.is_timestamp()) {
    const auto unit = static_cast<const parquet::TimestampLogicalType&>(logical).time_unit();
    return {CellKind::time, StoredAs::scaled_time, scale_of_unit(unit)};
  }
  if (logical.is_time()) {  // As fastparquet stores a timedelta.
    const auto unit = static_cast<const parquet::TimeLogicalType&>(logical).time_unit();
    return {CellKind::duration, StoredAs::scaled_time, scale_of_unit(unit)};
  }
  if (timedelta_scale && physical == parquet::Type::INT64) {
    return {CellKind::duration, StoredAs::scaled_time, *timedelta_scale};
  }
  if (logical.is_int() && !static_cast<const parquet::IntLogicalType&>(logical).is_signed()) {
    return {CellKind::number, StoredAs::without_sign};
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

std::int64_t in_whole_ms(const parquet::Int96& stored) {
  constexpr std::int64_t julian_day_of_1970 = 2'440'588;
  std::int64_t nanoseconds = 0;
  std::memcpy(&nanoseconds, stored.value.data(), sizeof nanoseconds);
  return (stored.value[2] - julian_day_of_1970) * one_day.count() + in_whole_ms(nanoseconds, {.divisor = 1'000'000});
}

// Decimals go through their digits, since Arrow's ToDouble does not always give the nearest double.
double decimal_value(std::int64_t unscaled, int places) {
  return whole_text_as<double>(fmt("{}e{}", unscaled, -places)).value_or(0);
}

double decimal_value(std::string_view big_endian, int places) {
  if (big_endian.empty()) return 0;  // The cell is null.
  const auto unscaled = arrow::Decimal256::FromBigEndian(reinterpret_cast<const std::uint8_t*>(big_endian.data()),
                                                         static_cast<std::int32_t>(big_endian.size()));
  if (!unscaled.ok()) parquet::ParquetException::NYI("decimals of more than 76 digits");
  return whole_text_as<double>(fmt("{}e{}", unscaled->ToIntegerString(), -places)).value_or(0);
}

// Parquet stores an interval as months, days and milliseconds.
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

}  // namespace rackcast
