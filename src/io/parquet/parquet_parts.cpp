#include "io/parquet/parquet_parts.hpp"

#include <arrow/util/uri.h>

#include <algorithm>
#include <optional>
#include <ranges>
#include <string_view>
#include <system_error>
#include <type_traits>
#include <utility>

#include "base/number_text.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace rackcast {
namespace {

// A name in which every number is padded to one width, so that such names sort by the values of their numbers.
std::string with_padded_numbers(std::string_view name) {
  constexpr std::size_t longest_name = 255;
  std::string padded;
  while (!name.empty()) {
    const std::size_t digits = std::min(name.find_first_not_of("0123456789"), name.size());
    if (digits > 0) padded.append(longest_name - std::min(digits, longest_name), '0');
    const std::size_t taken = std::max<std::size_t>(digits, 1);
    padded += name.substr(0, taken);
    name.remove_prefix(taken);
  }
  return padded;
}

std::vector<std::string> names_by_number(const std::filesystem::path& folder) {
  std::vector<std::pair<std::string, std::string>> sorted;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error);
       !error && entry != std::filesystem::directory_iterator(); entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    sorted.emplace_back(with_padded_numbers(name), name);
  }
  if (error) throw InputError({folder.string()}, fmt("the folder cannot be read: {}", error.message()));
  std::ranges::sort(sorted);
  return sorted | std::views::values | std::ranges::to<std::vector>();
}

// `keys` are those of the folders above. As none may come twice, a link back to one of them ends the descent.
void add_part_files(const std::filesystem::path& folder, std::vector<std::string>& keys,
                    std::vector<std::filesystem::path>& files) {
  for (const std::string& name : names_by_number(folder)) {
    const std::filesystem::path path = folder / name;
    if (name == "_delta_log") {
      throw InputError({folder.string()},
                       "this is a Delta Lake table, whose files may hold rows that were since changed or deleted; "
                       "save it as plain Parquet");
    }
    if (name.starts_with('.')) continue;
    if (std::error_code error; name.contains('=') && std::filesystem::is_directory(path, error)) {
      const std::string key = name.substr(0, name.find('='));
      if (std::ranges::contains(keys, key)) {
        throw InputError({path.string()}, fmt("a folder above this one already gives the column {}", in_quotes(key)));
      }
      keys.push_back(key);
      add_part_files(path, keys, files);
      keys.pop_back();
    } else if (!name.starts_with('_')) {
      files.push_back(path);
    }
  }
}

// Only a number that is written in the usual way counts, so that a name such as 007 keeps its zeros.
std::optional<double> folder_number(std::string_view text) {
  constexpr double largest_exact = 9e15;
  const auto number = whole_text_as_finite(text);
  if (!number || *number > largest_exact || *number < -largest_exact) return std::nullopt;
  const bool is_usual = text == fmt("{}", *number) || text == fmt("{:.0f}", *number) || text == fmt("{:.1f}", *number);
  return is_usual ? number : std::nullopt;
}

// A time stays text, since Spark writes it in a zone that the name does not give.
void infer_folder_type(Column& column) {
  const auto all_are = [&](const auto& is_of_type) {
    for (std::size_t row = 0; row < column.texts.size(); ++row) {
      if (!column.is_null(row) && !is_of_type(column.texts[row])) return false;
    }
    return true;
  };
  const auto is_true = [](std::string_view text) { return equal_ignoring_case(text, "true"); };
  if (all_are([](std::string_view text) { return folder_number(text).has_value(); })) {
    column.kind = CellKind::number;
    for (const std::string& text : column.texts) column.reals.push_back(folder_number(text).value_or(0));
    column.texts.clear();
  } else if (all_are([&](std::string_view text) { return is_true(text) || equal_ignoring_case(text, "false"); })) {
    column.kind = CellKind::flag;
    for (const std::string& text : column.texts) column.integers.push_back(is_true(text) ? 1 : 0);
    column.texts.clear();
  }
}

// Gives each row the value that a function returns next.
template <class NextValue>
class ComputedCursor : public ColumnCursor {
 public:
  ComputedCursor(CellKind kind, NextValue next_value) : kind_(kind), next_value_(std::move(next_value)) {}

  [[nodiscard]] CellKind kind() const override { return kind_; }
  [[nodiscard]] bool is_list() const override { return false; }

  ColumnView next(std::size_t rows) override {
    values_.resize(rows);
    for (Value& value : values_) value = next_value_();
    return {.values = std::span<const Value>(values_)};
  }

 private:
  using Value = std::invoke_result_t<NextValue&>;

  CellKind kind_;
  NextValue next_value_;
  std::vector<Value> values_;
};

template <class NextValue>
std::unique_ptr<ColumnCursor> make_computed_cursor(CellKind kind, NextValue next_value) {
  return std::make_unique<ComputedCursor<NextValue>>(kind, std::move(next_value));
}

}  // namespace

std::vector<std::filesystem::path> part_files(const std::filesystem::path& folder) {
  std::vector<std::string> keys;
  std::vector<std::filesystem::path> files;
  add_part_files(folder, keys, files);
  return files;
}

FolderColumns folder_columns(const std::filesystem::path& folder, std::span<const std::filesystem::path> parts) {
  FolderColumns columns;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    for (const std::filesystem::path& step : parts[part].parent_path().lexically_relative(folder)) {
      const std::string_view name = step.native();
      const std::size_t sign = name.find('=');
      if (sign == std::string_view::npos) continue;
      Column& column = columns[arrow::util::UriUnescape(name.substr(0, sign))];
      column.kind = CellKind::text;
      column.texts.resize(parts.size());
      column.is_present.resize(parts.size());
      const std::string_view value = name.substr(sign + 1);
      // These are the words for a null, in Hive's layout and in DuckDB's.
      if (value == "__HIVE_DEFAULT_PARTITION__" || value == "NULL") continue;
      column.texts[part] = arrow::util::UriUnescape(value);
      column.is_present[part] = 1;
    }
  }
  for (auto& entry : columns) infer_folder_type(entry.second);
  return columns;
}

std::unique_ptr<ColumnCursor> make_constant_cursor(const Column& column, std::size_t row) {
  if (column.is_null(row)) return nullptr;
  const auto repeat = [&](auto value) { return make_computed_cursor(column.kind, [value] { return value; }); };
  if (!column.texts.empty()) return repeat(std::string_view(column.texts[row]));
  return column.reals.empty() ? repeat(column.integers[row]) : repeat(column.reals[row]);
}

std::unique_ptr<ColumnCursor> make_range_cursor(std::int64_t first, std::int64_t step) {
  return make_computed_cursor(CellKind::number, [first, step, row = Int128{0}]() mutable {
    return static_cast<std::int64_t>(first + row++ * step);
  });
}

}  // namespace rackcast
