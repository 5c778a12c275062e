#include "load/traces/task_rows.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "load/traces/cells.hpp"

namespace rackcast {
namespace {

constexpr CellRule node_count_rule{CellKind::number, 1, INT32_MAX, true, "a whole number from 1 to 2,147,483,647"};
constexpr CellRule flag_rule{CellKind::flag, 0, 1, true, "true or false"};

std::optional<std::int32_t> decimal_id(std::string_view text) {
  std::int32_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

[[noreturn]] void refuse_repeated_id(const ColumnSource& source, std::size_t row, std::string_view id) {
  throw InputError(source.describe(row, fmt("the id {} is that of an earlier task; each task needs its own", id)));
}

const char* submission_column(const ColumnSource& source) {
  for (const char* name : {"submission_time", "submissionTime", "start_time"}) {
    if (source.has(name)) return name;
  }
  return "submission_time";
}

// A column with one id a row, as pandas makes of short lists, counts as lists of one id or none.
void make_lists(Column& column) {
  Column lists{.name = column.name, .kind = column.kind, .list_offsets = {0}};
  const std::size_t rows = column.list_offsets.empty() ? column.size() : column.list_offsets.size() - 1;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t first = column.list_offsets.empty() ? row : column.list_offsets[row];
    const std::size_t end = column.list_offsets.empty() ? row + 1 : column.list_offsets[row + 1];
    for (std::size_t index = first; index < end; ++index) {
      if (column.is_null(index)) continue;
      if (!column.integers.empty()) lists.integers.push_back(column.integers[index]);
      if (!column.reals.empty() && !std::isnan(column.reals[index])) lists.reals.push_back(column.reals[index]);
      if (!column.texts.empty() && !column.texts[index].empty()) lists.texts.push_back(std::move(column.texts[index]));
    }
    lists.list_offsets.push_back(static_cast<std::uint32_t>(lists.size()));
  }
  column = std::move(lists);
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
      tasks.dependencies.push_back(name == "parents" ? Dependency{*other, row} : Dependency{row, *other});
    }
  }
}

void read_dependencies(TaskRows& tasks, const ColumnSource& source, const CellChecker& checker) {
  constexpr std::size_t most_shown = 8;
  add_dependencies(tasks, source, checker, "parents");
  add_dependencies(tasks, source, checker, "children");
  std::ranges::sort(tasks.dependencies);
  tasks.dependencies.erase(std::ranges::unique(tasks.dependencies).begin(), tasks.dependencies.end());
  const std::vector<std::uint32_t> cycle = find_cycle(tasks.dependencies, tasks.ids.size());
  if (cycle.empty()) return;
  std::vector<std::string> shown;
  for (std::size_t step = 0; step < std::min(cycle.size(), most_shown); ++step) {
    shown.push_back(tasks.ids.shown(cycle[step]));
  }
  if (cycle.size() > most_shown) shown.emplace_back("...");
  shown.push_back(tasks.ids.shown(cycle.front()));
  throw InputError(source.describe(
      cycle.front(),
      fmt("parents and children form a cycle, so these tasks could never start: {}", join(shown, " -> "))));
}

std::vector<std::int64_t> read_deferrable(const ColumnSource& source, const CellChecker& checker) {
  if (source.has("deferrable")) return checker.integers("deferrable", flag_rule, 0);
  std::vector<std::int64_t> deferrable;
  for (const std::string& nature : checker.texts("nature")) deferrable.push_back(nature == "deferrable" ? 1 : 0);
  return deferrable;
}

}  // namespace

TaskIds::TaskIds(const ColumnSource& source) {
  if (source.rows() > INT32_MAX) throw InputError({source.file()}, "the file has too many tasks");
  const CellChecker checker(source);
  Column column = checker.read_flat("id");
  checker.make_ids(column);
  were_strings_ = column.kind == CellKind::text;
  numbers_ = std::move(column.integers);
  for (const std::string& text : column.texts) {
    const auto number = decimal_id(text);
    if (!number) {
      words_ = std::move(column.texts);
      index_words(source);
      return;
    }
    numbers_.push_back(*number);
  }
  index_numbers(source);
}

void TaskIds::index_numbers(const ColumnSource& source) {
  if (std::ranges::adjacent_find(numbers_, std::greater_equal{}) == numbers_.end()) return;
  std::vector<std::int64_t> keys(size());
  for (std::size_t row = 0; row < size(); ++row) {
    keys[row] = numbers_[row] * (std::int64_t{1} << 32) + static_cast<std::int64_t>(row);
  }
  std::ranges::sort(keys);
  rows_by_number_.resize(size());
  std::ranges::transform(keys, rows_by_number_.begin(),
                         [](std::int64_t key) { return static_cast<std::uint32_t>(key); });
  const auto twin = std::ranges::adjacent_find(rows_by_number_, {}, [&](std::uint32_t row) { return numbers_[row]; });
  if (twin != rows_by_number_.end()) refuse_repeated_id(source, twin[1], shown(twin[1]));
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

std::optional<std::uint32_t> TaskIds::row_of(std::int64_t id, std::size_t likely) const {
  if (!words_.empty()) return row_of(std::to_string(id));
  if (likely < size() && numbers_[likely] == id) return static_cast<std::uint32_t>(likely);
  if (rows_by_number_.empty()) {
    const auto found = std::ranges::lower_bound(numbers_, id);
    if (found == numbers_.end() || *found != id) return std::nullopt;
    return static_cast<std::uint32_t>(found - numbers_.begin());
  }
  const auto found =
      std::ranges::lower_bound(rows_by_number_, id, {}, [&](std::uint32_t row) { return numbers_[row]; });
  return found != rows_by_number_.end() && numbers_[*found] == id ? std::optional(*found) : std::nullopt;
}

std::optional<std::uint32_t> TaskIds::row_of(std::string_view id) const {
  if (words_.empty()) {
    const auto number = decimal_id(id);
    return number ? row_of(*number) : std::nullopt;
  }
  const auto found = rows_by_word_.find(std::string(id));
  return found == rows_by_word_.end() ? std::nullopt : std::optional(found->second);
}

TaskRows read_task_rows(const ColumnSource& source) {
  const char* submission = submission_column(source);
  Problems problems;
  for (const std::string_view name : {"id", submission, "cpu_count", "cpu_capacity", "mem_capacity"}) {
    problems.attempt([&] { source.require(name); });
  }
  problems.throw_if_any();

  TaskRows tasks{.ids = TaskIds(source)};
  const CellChecker checker(source, 0, [&](std::size_t row) { return tasks.ids.shown(row); });
  const auto attempt = [&](auto& target, const auto& read) { problems.attempt([&] { target = read(); }); };
  const auto integers = [&](std::vector<std::int64_t>& target, std::string_view name, const CellRule& rule,
                            std::optional<std::int64_t> fallback = {}) {
    attempt(target, [&] { return checker.integers(name, rule, fallback); });
  };
  problems.attempt([&] {
    Column column = checker.read_flat(submission);
    tasks.has_timestamps = column.kind == CellKind::time;
    checker.make_integers(column, time_rule);
    tasks.submission = std::move(column.integers);
  });
  integers(tasks.cpu_count, "cpu_count", count_rule);
  attempt(tasks.cpu_capacity_mhz, [&] { return checker.reals("cpu_capacity", amount_rule); });
  integers(tasks.memory, "mem_capacity", amount_rule);
  integers(tasks.duration, "duration", duration_rule, not_given);
  integers(tasks.gpu_count, "gpu_count", count_rule, 0);
  // The model has no use for it, but a wrong one is a sign of a wrong trace.
  problems.attempt([&] { std::ignore = checker.reals("gpu_capacity", amount_rule, 0); });
  integers(tasks.deadline, "deadline", time_rule, not_given);
  std::ranges::replace(tasks.deadline, std::int64_t{-1}, not_given);
  integers(tasks.node_count, "node_count", node_count_rule, 1);
  integers(tasks.time_limit, "time_limit", duration_rule, not_given);
  integers(tasks.recorded_wait, "recorded_wait", duration_rule, not_given);
  attempt(tasks.names, [&] { return checker.texts("name"); });
  attempt(tasks.partitions, [&] { return checker.texts("partition"); });
  attempt(tasks.deferrable, [&] { return read_deferrable(source, checker); });
  problems.attempt([&] { read_dependencies(tasks, source, checker); });
  problems.throw_if_any();

  const std::vector<std::string>& words = tasks.ids.words();
  if (!words.empty()) tasks.names.resize(words.size());
  for (std::size_t row = 0; row < words.size(); ++row) {
    if (tasks.names[row].empty()) tasks.names[row] = as_utf8(words[row]);
  }
  return tasks;
}

std::vector<std::uint32_t> find_cycle(const std::vector<Dependency>& dependencies, std::size_t rows) {
  if (dependencies.empty()) return {};
  std::vector<std::size_t> next_edge(rows + 1);
  for (const Dependency& edge : dependencies) ++next_edge[edge.parent_row + 1];
  std::partial_sum(next_edge.begin(), next_edge.end(), next_edge.begin());
  enum class Visit : std::uint8_t { not_yet, on_path, done };
  std::vector<Visit> visits(rows, Visit::not_yet);
  std::vector<std::uint32_t> path;
  for (std::uint32_t root = 0; root < rows; ++root) {
    if (visits[root] == Visit::not_yet) path.push_back(root);
    while (!path.empty()) {
      const std::uint32_t row = path.back();
      visits[row] = Visit::on_path;
      if (next_edge[row] == dependencies.size() || dependencies[next_edge[row]].parent_row != row) {
        visits[row] = Visit::done;
        path.pop_back();
        continue;
      }
      const std::uint32_t child = dependencies[next_edge[row]++].child_row;
      if (visits[child] == Visit::on_path) return {std::ranges::find(path, child), path.end()};
      if (visits[child] == Visit::not_yet) path.push_back(child);
    }
  }
  return {};
}

}  // namespace rackcast
