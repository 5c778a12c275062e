#include "io/parquet/column_source.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "base/text.hpp"

namespace rackcast {
namespace {

constexpr std::size_t most_column_values = 200'000'000;
constexpr std::size_t most_column_text_bytes = std::size_t{1} << 30U;

std::size_t text_bytes_in(const ColumnView& batch) {
  std::size_t bytes = 0;
  if (const auto* texts = std::get_if<std::span<const std::string_view>>(&batch.values)) {
    for (const std::string_view text : *texts) bytes += text.size();
  }
  return bytes;
}

constexpr std::size_t whole_column_batch_rows = 8192;

// Reads a column of text without keeping it.
void measure_text(const ColumnSource& source, std::string_view name) {
  const std::vector<std::size_t>& offsets = source.piece_offsets();
  std::size_t bytes = 0;
  for (std::size_t piece = 0; piece + 1 < offsets.size(); ++piece) {
    const auto cursor = source.open(piece, name);
    if (!cursor || cursor->kind() != CellKind::text) continue;
    for (std::size_t left = offsets[piece + 1] - offsets[piece]; left > 0;) {
      const std::size_t rows = cursor->is_list() ? left : std::min(left, whole_column_batch_rows);
      bytes += text_bytes_in(cursor->next(rows));
      refuse_large_column(source.file(), name, 0, bytes);
      left -= rows;
    }
  }
}

class MemoryCursor : public ColumnCursor {
 public:
  explicit MemoryCursor(const Column& column) : column_(column) {}

  [[nodiscard]] CellKind kind() const override { return column_.kind; }
  [[nodiscard]] bool is_list() const override { return !column_.list_offsets.empty(); }

  ColumnView next(std::size_t rows) override {
    const std::size_t count = is_list() ? column_.size() : rows;
    const auto part = [&](const auto& all) { return std::span(all).subspan(first_, count); };
    ColumnView view{.list_offsets = column_.list_offsets};
    if (!column_.is_present.empty()) view.is_present = part(column_.is_present);
    if (column_.kind == CellKind::text) {
      texts_.assign(part(column_.texts).begin(), part(column_.texts).end());
      view.values = texts_;
    } else if (column_.reals.empty()) {
      view.values = part(column_.integers);
    } else {
      view.values = part(column_.reals);
    }
    first_ += count;
    return view;
  }

 private:
  const Column& column_;
  std::size_t first_ = 0;
  std::vector<std::string_view> texts_;
};

void append_nulls(Column& column, std::size_t count) {
  column.is_present.resize(column.size(), 1);
  column.is_present.resize(column.size() + count, 0);
  if (column.kind == CellKind::text) {
    column.texts.resize(column.texts.size() + count);
  } else if (column.reals.empty()) {
    column.integers.resize(column.integers.size() + count);
  } else {
    column.reals.resize(column.reals.size() + count);
  }
}

// The part files of one table may differ: a part in which a column is null throughout has no type for it.
void adopt_kind(Column& column, const ColumnCursor& cursor, const ColumnSource& source, std::size_t row) {
  const bool had_kind = column.kind != CellKind::nothing;
  const bool had_lists = !column.list_offsets.empty();
  if (cursor.kind() == CellKind::other) {
    throw InputError({source.file()}, fmt("the column {} holds neither numbers, times nor text", column.name));
  }
  if (had_kind && (column.kind != cursor.kind() || had_lists != cursor.is_list())) {
    throw InputError(source.place_of(row), fmt("the column {} has another type than in the part before", column.name));
  }
  if (had_kind) return;
  const std::size_t nulls = column.size();
  column.clear();
  column.kind = cursor.kind();
  if (cursor.is_list()) {
    column.list_offsets.assign(row + 1, 0);
  } else if (nulls > 0) {
    append_nulls(column, nulls);
  }
}

}  // namespace

std::string Column::text(std::size_t index) const {
  if (!texts.empty()) return texts[index];
  if (reals.empty()) return std::to_string(integers[index]);
  const double real = reals[index];
  if (std::isnan(real)) return "NaN";
  return std::fabs(real) < 1e21 && real == std::floor(real) ? fmt("{:.0f}", real) : fmt("{}", real);
}

void Column::append(const ColumnView& batch) {
  const std::size_t before = size();
  std::visit(
      [this]<class Value>(std::span<const Value> values) {
        if constexpr (std::is_same_v<Value, std::string_view>) {
          texts.insert(texts.end(), values.begin(), values.end());
        } else if (std::is_integral_v<Value> && reals.empty()) {
          integers.insert(integers.end(), values.begin(), values.end());
        } else {
          reals.insert(reals.end(), integers.begin(), integers.end());
          integers.clear();
          reals.insert(reals.end(), values.begin(), values.end());
        }
      },
      batch.values);
  if (!batch.is_present.empty()) {
    is_present.resize(before, 1);
    is_present.insert(is_present.end(), batch.is_present.begin(), batch.is_present.end());
  } else if (!is_present.empty()) {
    is_present.resize(size(), 1);
  }
}

void Column::clear() {
  integers.clear();
  reals.clear();
  texts.clear();
  is_present.clear();
  list_offsets.clear();
}

void refuse_large_column(const std::string& file, std::string_view name, std::size_t values, std::size_t text_bytes) {
  if (values > most_column_values) {
    throw InputError({file}, fmt("the column {} has more than {}", name, count_of(most_column_values, "value")));
  }
  if (text_bytes > most_column_text_bytes) {
    throw InputError({file}, fmt("the column {} has more than {} GiB of text", name, most_column_text_bytes >> 30U));
  }
}

bool ColumnSource::has(std::string_view name) const { return std::ranges::contains(column_names(), name); }

void ColumnSource::require(std::string_view name) const {
  constexpr std::size_t most_names = 20;
  if (has(name)) return;
  std::vector<std::string> shown;
  for (const std::string& other : column_names()) {
    if (shown.size() <= most_names) shown.push_back(shown.size() < most_names ? in_quotes(other) : "...");
  }
  std::vector<std::string_view> names(names_.begin(), names_.end());
  // gpu_usage is no slip for cpu_usage.
  std::erase_if(names,
                [&](std::string_view other) { return !equal_ignoring_case(other.substr(0, 1), name.substr(0, 1)); });
  const auto nearest = nearest_spelling(name, names);
  throw InputError({file()}, fmt("the column {} is missing; the file has {}{}", name,
                                 shown.empty() ? "no columns" : join(shown, ", "),
                                 nearest ? fmt("; did you mean {} for {}?", name, in_quotes(*nearest)) : ""));
}

Column ColumnSource::read(std::string_view name) const {
  // A damaged file may claim any number of rows.
  constexpr std::size_t most_reserved = std::size_t{1} << 24U;
  if (rows() > most_column_values) {
    throw InputError({file()}, fmt("the table has {}; only one of fragments may have more than {}",
                                   count_of(rows(), "row"), with_thousands(most_column_values)));
  }
  const std::vector<std::size_t>& offsets = piece_offsets();
  Column column{.name = std::string(name)};
  // Strings take several times their length, so a column that grows large is measured before more is spent on it.
  constexpr std::size_t large_text_bytes = most_column_text_bytes / 4;
  std::size_t text_bytes = 0;
  bool is_measured = false;
  const auto append = [&](const ColumnView& batch) {
    text_bytes += text_bytes_in(batch);
    if (!is_measured && text_bytes + column.texts.size() * sizeof(std::string) > large_text_bytes) {
      measure_text(*this, name);
      is_measured = true;
    }
    column.append(batch);
  };
  for (std::size_t piece = 0; piece + 1 < offsets.size(); ++piece) {
    const std::size_t count = offsets[piece + 1] - offsets[piece];
    const auto cursor = open(piece, name);
    if (!cursor || cursor->kind() == CellKind::nothing) {
      if (column.list_offsets.empty()) {
        append_nulls(column, count);
      } else {
        column.list_offsets.resize(offsets[piece + 1] + 1, static_cast<std::uint32_t>(column.size()));
      }
      continue;
    }
    adopt_kind(column, *cursor, *this, offsets[piece]);
    if (cursor->is_list()) {
      const auto before = static_cast<std::uint32_t>(column.size());
      const ColumnView lists = cursor->next(count);
      append(lists);
      for (const std::uint32_t end : lists.list_offsets.subspan(1)) column.list_offsets.push_back(before + end);
      continue;
    }
    for (std::size_t done = 0; done < count; done += whole_column_batch_rows) {
      append(cursor->next(std::min(whole_column_batch_rows, count - done)));
      if (!column.integers.empty()) column.integers.reserve(std::min(rows(), most_reserved));
      if (!column.reals.empty()) column.reals.reserve(std::min(rows(), most_reserved));
    }
  }
  return column;
}

MemoryTable::MemoryTable(std::string file, std::vector<Column> columns, std::vector<std::size_t> row_lines)
    : ColumnSource(std::move(file)), columns_(std::move(columns)), row_lines_(std::move(row_lines)) {
  for (const Column& column : columns_) add_name(column.name);
  if (!row_lines_.empty()) add_piece(row_lines_.size());
}

std::unique_ptr<ColumnCursor> MemoryTable::open(std::size_t /*piece*/, std::string_view name) const {
  const auto found = std::ranges::find(columns_, name, &Column::name);
  return found == columns_.end() ? nullptr : std::make_unique<MemoryCursor>(*found);
}

Place MemoryTable::place_of(std::size_t row) const { return {file(), row_lines_[row]}; }

}  // namespace rackcast
