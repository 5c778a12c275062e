#include "io/parquet/arrow_schema.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <stdexcept>

namespace rackcast {
namespace {

[[noreturn]] void fail_arrow_schema() { throw std::runtime_error("its Arrow schema cannot be decoded"); }

// The bytes of a FlatBuffer, with every read checked against their end.
class FlatBytes {
 public:
  explicit FlatBytes(std::string_view bytes) : bytes_(bytes), allowance_(most_reads_per_byte * bytes.size()) {}

  std::string_view slice(std::size_t position, std::size_t size) {
    if (position > bytes_.size() || size > bytes_.size() - position || size > allowance_) fail_arrow_schema();
    allowance_ -= size;
    return bytes_.substr(position, size);
  }

  template <class Number>
  Number number(std::size_t position) {
    Number value{};
    slice(position, sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  // A reference counts from its own position.
  std::size_t follow(std::size_t position) { return position + number<std::uint32_t>(position); }

 private:
  // References may share their target, so without a bound a small buffer could stand for endless work.
  static constexpr std::size_t most_reads_per_byte = 64;

  std::string_view bytes_;
  std::size_t allowance_;
};

// A table starts with the distance back to its index. That index has two sizes, and then for each slot the offset of
// its value within the table, or 0 if the slot has its default.
class FlatTable {
 public:
  FlatTable(FlatBytes& bytes, std::size_t position) : bytes_(&bytes), position_(position) {}

  template <class Number>
  [[nodiscard]] Number number(std::size_t slot, Number fallback) const {
    const auto found = find(slot);
    return found ? bytes_->number<Number>(*found) : fallback;
  }

  [[nodiscard]] std::string_view text(std::size_t slot) const {
    const auto found = find(slot);
    if (!found) return {};
    const std::size_t start = bytes_->follow(*found);
    return bytes_->slice(start + word_bytes, bytes_->number<std::uint32_t>(start));
  }

  [[nodiscard]] FlatTable table(std::size_t slot) const {
    const auto found = find(slot);
    if (!found) fail_arrow_schema();
    return {*bytes_, bytes_->follow(*found)};
  }

  [[nodiscard]] std::vector<FlatTable> tables(std::size_t slot) const {
    std::vector<FlatTable> items;
    const auto found = find(slot);
    if (!found) return items;
    const std::size_t start = bytes_->follow(*found);
    const std::size_t count = bytes_->number<std::uint32_t>(start);
    for (std::size_t item = 1; item <= count; ++item) {
      items.emplace_back(*bytes_, bytes_->follow(start + item * word_bytes));
    }
    return items;
  }

 private:
  static constexpr std::size_t word_bytes = 4;

  [[nodiscard]] std::optional<std::size_t> find(std::size_t slot) const {
    const std::size_t index = position_ - static_cast<std::size_t>(bytes_->number<std::int32_t>(position_));
    const std::size_t entry = (2 + slot) * sizeof(std::uint16_t);
    if (entry >= bytes_->number<std::uint16_t>(index)) return std::nullopt;
    const std::size_t offset = bytes_->number<std::uint16_t>(index + entry);
    return offset == 0 ? std::nullopt : std::optional(position_ + offset);
  }

  FlatBytes* bytes_;
  std::size_t position_;
};

// The numbers of slots and types are those of Schema.fbs in Arrow's format. A field that is a dictionary or an
// extension has the type of its values.
ArrowField arrow_field_of(const FlatTable& table) {
  constexpr std::size_t name_slot = 0;
  constexpr std::size_t type_tag_slot = 2;
  constexpr std::size_t type_slot = 3;
  constexpr std::size_t metadata_slot = 6;
  constexpr std::uint8_t duration_tag = 18;
  constexpr std::uint16_t default_unit = 1;
  constexpr std::array<StoredTimeStep, 4> by_unit{{{1000, 1}, {1, 1}, {1, 1000}, {1, 1'000'000}}};
  ArrowField field{.name = std::string(table.text(name_slot))};
  if (table.number<std::uint8_t>(type_tag_slot, 0) == duration_tag) {
    const std::size_t unit = table.table(type_slot).number(0, default_unit);
    if (unit >= by_unit.size()) fail_arrow_schema();
    field.duration_scale = by_unit[unit];
  }
  for (const FlatTable& pair : table.tables(metadata_slot)) {
    if (pair.text(0) == "ARROW:extension:name") field.extension = pair.text(1);
  }
  return field;
}

}  // namespace

std::vector<ArrowField> arrow_fields(std::string_view message) {
  constexpr std::size_t header_tag_slot = 1;
  constexpr std::size_t header_slot = 2;
  constexpr std::size_t fields_slot = 1;
  constexpr std::uint8_t schema_tag = 1;
  FlatBytes bytes(message);
  // The message starts with its length. Since Arrow 0.15, four bytes of ones come before that.
  const FlatTable root(bytes, bytes.follow(bytes.number<std::uint32_t>(0) == UINT32_MAX ? 8 : 4));
  if (root.number<std::uint8_t>(header_tag_slot, 0) != schema_tag) fail_arrow_schema();
  std::vector<ArrowField> fields;
  for (const FlatTable& table : root.table(header_slot).tables(fields_slot)) fields.push_back(arrow_field_of(table));
  return fields;
}

}  // namespace rackcast
