#include "traces/task_rows.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "base/number_text.hpp"
#include "base/text.hpp"
#include "traces/cells.hpp"

namespace rackcast {
namespace {

constexpr CellRule node_count_rule{CellKind::number, 1, INT32_MAX, true, "a whole number from 1 to 2,147,483,647"};
constexpr CellRule flag_rule{CellKind::flag, 0, 1, true, "true or false"};

[[noreturn]] void refuse_repeated_id(const ColumnSource& source, std::size_t row, std::string_view id) {
  throw InputError(source.place_of(row), fmt("the id {} is that of an earlier task; each task needs its own", id));
}

const char* submission_column(const ColumnSource& source) {
  for (const char* name : {"submission_time", "submissionTime", "start_time"}) {
    if (source.has(name)) return name;
  }
  return "submission_time";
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

std::vector<std::int64_t> read_deferrable(const ColumnSource& source, const CellChecker& checker) {
  if (source.has("deferrable")) return checker.integers("deferrable", flag_rule, 0);
  std::vector<std::int64_t> deferrable;
  for (const std::string& nature : checker.texts("nature")) deferrable.push_back(nature == "deferrable" ? 1 : 0);
  return deferrable;
}

// A radix sort: several times as fast as comparing, and stable.
std::vector<std::uint32_t> rows_by_time(const std::vector<std::int64_t>& times) {
  constexpr unsigned digit_bits = 11;
  std::vector<std::uint32_t> order(times.size());
  std::ranges::iota(order, 0U);
  if (std::ranges::is_sorted(times)) return order;
  const auto [first, last] = std::ranges::minmax(times);
  std::vector<std::uint32_t> next_order(times.size());
  for (unsigned shift = 0; (last - first) >> shift != 0; shift += digit_bits) {
    std::array<std::uint32_t, 1U << digit_bits> begins{};
    const auto digit = [&](std::int64_t time) {
      return static_cast<std::size_t>((time - first) >> shift) % begins.size();
    };
    for (const std::int64_t time : times) ++begins[digit(time)];
    std::exclusive_scan(begins.begin(), begins.end(), begins.begin(), 0U);
    for (const std::uint32_t row : order) next_order[begins[digit(times[row])]++] = row;
    order.swap(next_order);
  }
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
  index_numbers(source);
}

// The slot that has the id, or else the free one where it belongs.
std::size_t TaskIds::slot_of(std::int64_t id) const {
  // Neighbouring ids get neighbouring slots, which saves most misses of the cache.
  const std::size_t mask = slots_.size() - 1;
  const auto bits = static_cast<std::uint64_t>(id);
  std::size_t slot = (((bits >> 4U) * 0x9E3779B97F4A7C15U >> 28U) + (bits & 15U)) & mask;
  constexpr std::size_t step = 17;  // Odd, so that it comes by every slot.
  while (slots_[slot] != 0 && numbers_[slots_[slot] - 1] != id) slot = (slot + step) & mask;
  return slot;
}

void TaskIds::index_numbers(const ColumnSource& source) {
  slots_.resize(std::bit_ceil(2 * size() + 1));
  for (std::uint32_t row = 0; row < size(); ++row) {
    std::uint32_t& slot = slots_[slot_of(numbers_[row])];
    if (slot != 0) refuse_repeated_id(source, row, shown(row));
    slot = row + 1;
  }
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
  const std::uint32_t slot = slots_[slot_of(id)];
  return slot == 0 ? std::nullopt : std::optional(slot - 1);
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
  const char* submission = submission_column(source);
  Problems problems;
  TaskRows tasks;
  const bool has_ids = problems.attempt([&] { tasks.ids = TaskIds(source); });
  const CellChecker::TaskNamer shown_id = [&](std::size_t row) { return tasks.ids.shown(row); };
  const CellChecker checker(source, 0, has_ids ? shown_id : nullptr);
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
  if (has_ids) problems.attempt([&] { read_dependencies(tasks, source, checker); });
  problems.throw_if_any();

  tasks.has_own_columns = std::ranges::any_of(std::array{"node_count", "time_limit", "partition", "recorded_wait"},
                                              [&](const char* name) { return source.has(name); });
  tasks.by_submission = rows_by_time(tasks.submission);
  const std::vector<std::string>& words = tasks.ids.words();
  if (!words.empty()) tasks.names.resize(words.size());
  for (std::size_t row = 0; row < words.size(); ++row) {
    if (tasks.names[row].empty()) tasks.names[row] = as_utf8(words[row]);
  }
  return tasks;
}

}  // namespace rackcast
