#pragma once

#include <algorithm>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "base/columns.hpp"
#include "base/error.hpp"
#include "io/parquet/parquet_writer.hpp"
#include "model/export.hpp"

namespace rackcast {

// What a getter's value is stored as: floats are worked out as doubles, and narrowed only here.
struct Float {
  double value;
};

// The columns that a table could have, each with the way to get it from a row.
template <class Row>
class ColumnSet {
 public:
  // The number of the host, task or site that a row is about; running totals are kept for each.
  using Subject = std::size_t (*)(const Row&);

  struct Column {
    Field field;
    std::function<ColumnView(std::span<const Row>)> fill;
  };

  ColumnSet(Table table, const ExportModel& exports, Subject subject)
      : table_(table),
        order_(exports.columns(table)),
        columns_(order_.size()),
        subject_(exports.running_totals ? subject : nullptr) {}

  // Leaves out the columns that runs on this topology lack. It must be called before any column is defined.
  void keep_those_of(const Topology& topology) {
    std::erase_if(order_,
                  [&](ColumnIndex column) { return !standard_columns(table_)[column].is_in_runs_on(topology); });
    columns_.resize(order_.size());
  }

  // Defines a standard column, which the file has if the export model selects it. `get` returns a number,
  // a Float, a time or a text, or an optional one.
  template <class Get>
  void define(std::string_view name, Get get) {
    const ColumnIndex index = *find_column(table_, name);
    const auto place = std::ranges::find(order_, index);
    if (place == order_.end()) return;
    columns_[static_cast<std::size_t>(place - order_.begin())] = make(standard_columns(table_)[index], "", get);
  }

  // Adds a column after the standard ones.
  template <class Get>
  void append(const ColumnSpec& spec, std::string_view suffix, Get get) {
    columns_.push_back(make(spec, suffix, get));
  }

  [[nodiscard]] std::vector<Column> take() && { return std::move(columns_); }

 private:
  static double number_of(Float number) { return number.value; }
  static std::int64_t number_of(Millis time) { return time.count(); }
  template <class Value>
  static Value number_of(const Value& value) {
    return value;
  }

  template <class Value>
  struct Plain : std::type_identity<Value> {};
  template <class Value>
  struct Plain<std::optional<Value>> : std::type_identity<Value> {};

  // The arguments are copies, so the compiler knows that no store to the column can change them.
  template <class Get, class Stored, class Accumulate>
  static ColumnView fill_column(std::span<const Row> rows, Get get, std::span<Stored> values,
                                std::span<std::uint8_t> is_present, Accumulate accumulate) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const auto result = get(rows[row]);
      using Result = std::remove_const_t<decltype(result)>;
      if constexpr (std::is_same_v<Result, typename Plain<Result>::type>) {
        values[row] = static_cast<Stored>(accumulate(rows[row], number_of(result)));
      } else {
        is_present[row] = result ? 1 : 0;
        if (result) values[row] = static_cast<Stored>(accumulate(rows[row], number_of(*result)));
      }
    }
    return {std::span<const Stored>(values), is_present};
  }

  template <class Get>
  Column make(const ColumnSpec& spec, std::string_view suffix, Get get) const {
    using Result = std::invoke_result_t<Get, const Row&>;
    using Given = typename Plain<Result>::type;
    using Exact = decltype(number_of(Given{}));
    using Stored = std::conditional_t<std::is_same_v<Given, Float>, float, Exact>;
    struct Filler {
      Get get;
      Subject totals_by;
      std::vector<Stored> values;
      std::vector<std::uint8_t> is_present;
      std::vector<Exact> totals;

      ColumnView operator()(std::span<const Row> rows) {
        values.resize(rows.size());
        if constexpr (!std::is_same_v<Result, Given>) is_present.resize(rows.size());
        if constexpr (std::is_arithmetic_v<Exact>) {
          if (totals_by != nullptr) {
            return fill_column(rows, get, std::span(values), is_present, [this](const Row& row, Exact amount) {
              return add_to_total(totals, totals_by(row), amount);
            });
          }
        }
        return fill_column(rows, get, std::span(values), is_present, [](const Row&, Exact value) { return value; });
      }
    };
    return {{std::string(spec.name).append(suffix), spec.type, spec.nullable},
            Filler{get, spec.is_amount ? subject_ : nullptr}};
  }

  template <class Number>
  [[gnu::noinline]] static Number add_to_total(std::vector<Number>& totals, std::size_t subject, Number amount) {
    if (subject >= totals.size()) totals.resize(subject + 1);
    return totals[subject] += amount;
  }

  Table table_;
  std::vector<ColumnIndex> order_;
  std::vector<Column> columns_;
  Subject subject_;  // Null unless running totals are wanted.
};

// Writes rows as a Parquet file, which appears at `finish`. They come either in batches or one by one.
template <class Row>
class TableWriter {
 public:
  TableWriter(const std::filesystem::path& file, ColumnSet<Row> columns, Compression compression, ThreadPool& pool)
      : columns_(std::move(columns).take()), writer_(file, fields_of(columns_), compression), pool_(pool) {}

  void append(std::span<const Row> rows) {
    const auto slice = [&](std::size_t column, std::size_t first, std::size_t count) {
      return columns_[column].fill(rows.subspan(first, count));
    };
    writer_.append(slice, rows.size(), &pool_);
  }

  void add(const Row& row) {
    pending_.push_back(row);
    if (pending_.size() < rows_per_batch) return;
    append(pending_);
    pending_.clear();
  }

  void finish() {
    if (!pending_.empty()) append(pending_);
    writer_.finish();
  }

 private:
  using Column = typename ColumnSet<Row>::Column;

  static std::vector<Field> fields_of(const std::vector<Column>& columns) {
    std::vector<Field> fields;
    for (const Column& column : columns) {
      invariant(column.fill != nullptr, "every standard column is defined");
      fields.push_back(column.field);
    }
    return fields;
  }

  std::vector<Column> columns_;
  ParquetWriter writer_;
  ThreadPool& pool_;
  std::vector<Row> pending_;
};

// The two columns that every sampled table starts with.
template <class Row>
void define_timestamps(ColumnSet<Row>& columns, Millis time_zero) {
  columns.define("timestamp", [](const Row& row) { return row.time; });
  columns.define("timestamp_absolute", [time_zero](const Row& row) { return time_zero + row.time; });
}

}  // namespace rackcast
