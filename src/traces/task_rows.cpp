#include "traces/task_rows.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "base/number_text.hpp"
#include "base/radix_sort.hpp"
#include "base/text.hpp"
#include "traces/cells.hpp"

namespace rackcast {
namespace {

[[noreturn]] void refuse_repeated_id(const ColumnSource& source, std::size_t row, std::string_view id) {
  throw InputError(source.place_of(row), fmt("the id {} is that of an earlier task; each task needs its own", id));
}

std::string_view name_in_file(const TaskColumn& known, const ColumnSource& source) {
  if (known.name != "submission_time" || source.has(known.name)) return known.name;
  const auto older =
      std::ranges::find_if(older_submission_names, [&](std::string_view name) { return source.has(name); });
  return older == older_submission_names.end() ? known.name : *older;
}

void read_numbers(TaskRows& tasks, std::size_t index, const ColumnSource& source, const CellChecker& checker) {
  const TaskColumn& known = task_columns[index];
  if (!known.is_required && !source.has(known.name)) return;
  Column column = checker.read_flat(name_in_file(known, source));
  if (index == task_column("submission_time")) tasks.has_timestamps = column.kind == CellKind::time;
  const auto fallback = known.is_required ? std::nullopt : std::optional(not_given);
  if (known.type == ColumnType::float64) {
    checker.make_reals(column, *known.rule, fallback);
  } else {
    checker.make_integers(column, *known.rule, fallback);
  }
  if (index == task_column("deadline")) std::ranges::replace(column.integers, std::int64_t{-1}, not_given);
  if (known.to_task != nullptr) tasks.numbers[index] = std::move(column);
}

void add_dependencies(TaskRows& tasks, const ColumnSource& source, const CellChecker& checker, std::string_view name) {
  if (!source.has(name)) return;
  Column column = source.read(name);
  make_lists(column);
  checker.make_ids(column);
  for (std::uint32_t row = 0; row < tasks.ids.size(); ++row) {
    for (std::size_t index = column.list_offsets[row]; index < column.list_offsets[row + 1]; ++index) {
      const auto other =
          column.texts.empty() ? tasks.ids.row_of(column.integers[index]) : tasks.ids.row_of(column.texts[index]);
      if (!other) checker.refuse(column, index, "the id of a task in this file");
      tasks.dependencies.push_back(name == "parents" ? RowDependency{*other, row} : RowDependency{row, *other});
    }
  }
}

void read_dependencies(TaskRows& tasks, const ColumnSource& source, const CellChecker& checker) {
  add_dependencies(tasks, source, checker, "parents");
  add_dependencies(tasks, source, checker, "children");
  const auto shown = [&](std::size_t row) { return tasks.ids.shown(row); };
  if (const auto cycle = tidy_dependencies(tasks.dependencies, tasks.ids.size(), shown)) {
    throw InputError(source.place_of(cycle->row), cycle->message);
  }
}

// Older traces have the text column `nature` in place of the flag `deferrable`.
void read_nature(TaskRows& tasks, const CellChecker& checker) {
  std::vector<std::int64_t>& deferrable = tasks.numbers[task_column("deferrable")].integers;
  for (const std::string& nature : checker.texts("nature")) deferrable.push_back(nature == "deferrable" ? 1 : 0);
}

LabelCells coded_cells(const std::vector<std::string>& cells) {
  LabelCells coded;
  coded.codes.reserve(cells.size());
  boost::unordered_flat_map<std::string_view, std::int32_t> codes{{"", no_label}};
  for (const std::string& text : cells) {
    const auto [entry, is_new] = codes.try_emplace(text, static_cast<std::int32_t>(coded.texts.size()));
    if (is_new) coded.texts.push_back(text);
    coded.codes.push_back(entry->second);
  }
  return coded;
}

std::vector<std::uint32_t> rows_by_time(const std::vector<std::int64_t>& times) {
  std::vector<std::uint32_t> order(times.size());
  std::ranges::iota(order, 0U);
  if (std::ranges::is_sorted(times)) return order;
  const auto [first, last] = std::ranges::minmax(times);
  radix_sort(order, static_cast<std::uint64_t>(last - first), [&](std::uint32_t row) { return times[row] - first; });
  return order;
}

}  // namespace

TaskIds::TaskIds(const ColumnSource& source) {
  const CellChecker checker(source);
  Column column = checker.read_flat("id");
  checker.make_ids(column);
  const auto is_digits = [](std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
  };
  are_strings_of_digits_ = column.kind == CellKind::text && std::ranges::all_of(column.texts, is_digits);
  numbers_ = std::move(column.integers);
  for (const std::string& text : column.texts) {
    const auto number = whole_text_as<std::int32_t>(text);
    if (!number) {
      words_ = std::move(column.texts);
      index_words(source);
      return;
    }
    numbers_.push_back(*number);
  }
  const bool are_rising = std::ranges::adjacent_find(numbers_, std::greater_equal{}) == numbers_.end();
  if (are_rising) return;
  if (const auto repeat = index_numbers()) refuse_repeated_id(source, *repeat, shown(*repeat));
}

std::optional<std::uint32_t> TaskIds::index_numbers() const {
  rows_by_number_.reserve(size());
  for (std::uint32_t row = 0; row < size(); ++row) {
    if (!rows_by_number_.emplace(number(row), row).second) return row;
  }
  return std::nullopt;
}

void TaskIds::index_words(const ColumnSource& source) {
  numbers_.resize(words_.size());
  std::ranges::iota(numbers_, 0);
  for (std::uint32_t row = 0; row < size(); ++row) {
    if (!rows_by_word_.emplace(words_[row], row).second) refuse_repeated_id(source, row, shown(row));
  }
}

std::string TaskIds::shown(std::size_t row) const {
  return words_.empty() ? std::to_string(numbers_[row]) : in_quotes(words_[row]);
}

std::optional<std::uint32_t> TaskIds::look_up(std::int64_t id) const {
  if (!words_.empty()) return row_of(std::to_string(id));
  if (numbers_.empty() || !std::in_range<std::int32_t>(id)) return std::nullopt;
  // Where the ids count up without a gap, an id gives its row.
  const auto offset = static_cast<std::size_t>(id - numbers_.front());
  if (offset < size() && numbers_[offset] == id) return static_cast<std::uint32_t>(offset);
  if (rows_by_number_.empty()) index_numbers();
  const auto found = rows_by_number_.find(static_cast<std::int32_t>(id));
  return found == rows_by_number_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::uint32_t> TaskIds::row_of(std::string_view id) const {
  if (words_.empty()) {
    const auto number = whole_text_as<std::int32_t>(id);
    return number ? row_of(*number) : std::nullopt;
  }
  const auto found = rows_by_word_.find(std::string(id));
  return found == rows_by_word_.end() ? std::nullopt : std::optional(found->second);
}

TaskRows read_task_rows(const ColumnSource& source) {
  Problems problems;
  TaskRows tasks;
  const bool has_ids = problems.attempt([&] { tasks.ids = TaskIds(source); });
  const CellChecker::TaskNamer shown_id = [&](std::size_t row) { return tasks.ids.shown(row); };
  const CellChecker checker(source, 0, has_ids ? shown_id : nullptr);
  for (const bool is_required : {true, false}) {
    for (std::size_t index = 0; index < task_columns.size(); ++index) {
      if (task_columns[index].rule == nullptr || task_columns[index].is_required != is_required) continue;
      problems.attempt([&] { read_numbers(tasks, index, source, checker); });
    }
  }
  problems.attempt([&] { tasks.names = checker.texts("name"); });
  for (std::size_t label = 0; label < label_columns.size(); ++label) {
    problems.attempt([&] { tasks.labels[label] = coded_cells(checker.texts(label_columns[label].name)); });
  }
  if (!source.has("deferrable")) problems.attempt([&] { read_nature(tasks, checker); });
  if (has_ids) problems.attempt([&] { read_dependencies(tasks, source, checker); });
  problems.throw_if_any();

  tasks.has_own_columns = std::ranges::any_of(std::array{"node_count", "time_limit", "partition", "recorded_wait"},
                                              [&](const char* name) { return source.has(name); });
  tasks.has_group_columns =
      std::ranges::any_of(group_columns, [&](const LabelColumn& label) { return source.has(label.name); });
  tasks.by_submission = rows_by_time(tasks.submissions());
  const std::vector<std::string>& words = tasks.ids.words();
  if (!words.empty()) tasks.names.resize(words.size());
  for (std::size_t row = 0; row < words.size(); ++row) {
    if (tasks.names[row].empty()) tasks.names[row] = as_utf8(words[row]);
  }
  return tasks;
}

}  // namespace rackcast
