#include "traces/fragment_rows.hpp"

#include <algorithm>
#include <bit>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstring>
#include <numeric>
#include <utility>

#include "base/text.hpp"

namespace rackcast {
namespace {

// The three columns of a batch stay in the first two levels of the cache.
constexpr std::size_t fragment_batch_rows = 4096;
// A task whose fragments cross into the next row group range is copied, so the ranges are long.
constexpr std::size_t least_range_rows = std::size_t{1} << 18U;
constexpr std::size_t longest_run = std::size_t{1} << 30U;

// memcmp is the fastest comparison that the machine has, and it stops at the first difference.
template <class Value>
bool is_constant(std::span<const Value> values) {
  return values.size() < 2 || std::memcmp(values.data(), values.data() + 1, values.size_bytes() - sizeof(Value)) == 0;
}

// A check of the values needs to see only the first of them if all are equal.
template <class Value>
std::span<const Value> without_repeats(std::span<const Value> values) {
  return !values.empty() && is_constant(values) ? values.first(1) : values;
}

// The loops below have no branch, so that the compiler turns them into vector code.

// Whether all durations are from 1 ms to some 550 years.
bool are_plain_durations(std::span<const std::int64_t> durations) {
  std::uint64_t bits = 0;
  for (const std::int64_t duration : without_repeats(durations)) bits |= static_cast<std::uint64_t>(duration) - 1;
  return bits >> 44U == 0;
}

// Doubles from +0 upwards are ordered as their bits are; negative ones and NaN come after them all.
bool are_plain_amounts(std::span<const double> amounts) {
  constexpr auto most = std::bit_cast<std::uint64_t>(largest_amount);
  std::uint64_t bits = 0;
  for (const double amount : without_repeats(amounts)) {
    bits |= std::bit_cast<std::uint64_t>(amount) | (most - std::bit_cast<std::uint64_t>(amount));
  }
  return bits >> 63U == 0;
}

std::size_t end_of_run(std::span<const std::int32_t> ids, std::size_t first) {
  constexpr std::size_t block = 32;
  const std::int32_t id = ids[first];
  std::size_t end = first + 1;
  if (end < ids.size() && ids[end] != id) return end;
  if (ids.back() == id && is_constant(ids.subspan(first))) return ids.size();
  for (; end + block <= ids.size(); end += block) {
    std::int32_t bits = 0;
    for (const std::int32_t other : ids.subspan(end).first<block>()) bits |= other ^ id;
    if (bits != 0) break;
  }
  while (end < ids.size() && ids[end] == id) ++end;
  return end;
}

// Reads one column of a row group, batch by batch.
class BatchColumn {
 public:
  BatchColumn(const ColumnSource& source, std::size_t piece, std::string_view name)
      : cursor_(source.open(piece, name)), copy_{.name = std::string(name)} {
    if (cursor_ && (cursor_->kind() == CellKind::other || cursor_->is_list())) {
      throw InputError({source.file()},
                       fmt("the column {} is nested, or of an unknown type; it must have one plain value a row", name));
    }
    if (cursor_ && cursor_->kind() == CellKind::nothing) cursor_.reset();
  }

  [[nodiscard]] bool is_given() const { return cursor_ != nullptr; }
  [[nodiscard]] CellKind kind() const { return cursor_ ? cursor_->kind() : CellKind::nothing; }

  // Moves on to the next batch, and gives its values if they are plain numbers of that type; otherwise none.
  template <class Value>
  std::span<const Value> next(std::size_t rows) {
    rows_ = rows;
    if (!cursor_) return {};
    view_ = cursor_->next(rows);
    const auto* values = std::get_if<std::span<const Value>>(&view_.values);
    const bool is_plain = kind() == CellKind::number || (kind() == CellKind::text && !std::is_arithmetic_v<Value>);
    return values != nullptr && is_plain && view_.is_present.empty() ? *values : std::span<const Value>{};
  }

  // A copy of the current batch, in the form that `CellChecker` takes.
  Column& copy() {
    copy_.clear();
    copy_.kind = kind();
    if (cursor_) {
      copy_.append(view_);
    } else {
      copy_.integers.resize(rows_);
      copy_.is_present.resize(rows_);
    }
    return copy_;
  }

 private:
  std::unique_ptr<ColumnCursor> cursor_;
  std::size_t rows_ = 0;
  ColumnView view_;
  Column copy_;
};

class RangeDecoder {
 public:
  RangeDecoder(const ColumnSource& source, RowGroupRange& range, FragmentArrays& arrays, bool joins_equal)
      : source_(source), range_(range), arrays_(arrays), joins_equal_(joins_equal), next_(range.first_row) {}

  void decode_piece(std::size_t piece) {
    BatchColumn ids(source_, piece, "id");
    BatchColumn durations(source_, piece, "duration");
    BatchColumn cpu(source_, piece, "cpu_usage");
    BatchColumn gpu(source_, piece, "gpu_usage");
    has_words_ = ids.kind() == CellKind::text;
    const std::size_t end = source_.piece_offsets()[piece + 1];
    for (row_ = source_.piece_offsets()[piece]; row_ < end; row_ += fragment_batch_rows) {
      const std::size_t rows = std::min(fragment_batch_rows, end - row_);
      ids_ = has_words_ ? next_words(ids, rows) : next_numbers(ids, rows);
      const bool is_plain = next_durations(durations, rows);
      cpu_mhz_ = next_amounts(cpu, rows, Field::cpu, std::nullopt);
      gpu_mhz_ = gpu.is_given() ? next_amounts(gpu, rows, Field::gpu, 0.0) : std::span<const double>{};
      if (is_refused_) continue;  // Reading goes on only to list the other bad cells.
      if (!gpu_mhz_.empty() && (gpu_mhz_[0] > 0 || !is_constant(gpu_mhz_))) range_.uses_gpu = true;
      add_batch(is_plain && !range_.uses_gpu);
    }
  }

 private:
  enum class Field : std::uint8_t { id, duration, cpu, gpu };

  // Runs a check of the batch's cells, and keeps its refusal.
  template <class Check>
  bool passes(Field field, const Check& check) {
    RefusedCells& refusals = range_.refused_cells[std::to_underlying(field)];
    if (refusals.is_full()) return false;
    CellChecker::TaskNamer task_of;
    if (field != Field::id && !ids_.empty()) task_of = [this](std::size_t index) { return shown_id(index); };
    try {
      check(CellChecker(source_, row_, std::move(task_of)));
      return true;
    } catch (const ColumnError& error) {
      refusals.add(error.refused.cells());
    } catch (const InputError& error) {
      refusals.add(error.diagnostics());
    }
    is_refused_ = true;
    return false;
  }

  bool are_ids(Column& column) {
    return passes(Field::id, [&](const CellChecker& checker) { checker.make_ids(column); });
  }

  // `next_numbers` and `next_words` give no ids if an id of the batch is refused.
  std::span<const std::int32_t> next_numbers(BatchColumn& ids, std::size_t rows) {
    if (const auto plain = ids.next<std::int32_t>(rows); !plain.empty()) return plain;
    Column& column = ids.copy();
    if (!are_ids(column)) return {};
    id_buffer_.assign(column.integers.begin(), column.integers.end());
    return id_buffer_;
  }

  std::span<const std::int32_t> next_words(BatchColumn& ids, std::size_t rows) {
    const auto words = ids.next<std::string_view>(rows);
    if (words.empty() && !are_ids(ids.copy())) return {};
    id_buffer_.resize(rows);
    const auto index_of_word = [this](std::string_view word) {
      const auto [entry, is_new] = word_indexes_.try_emplace(std::string(word), range_.words.size());
      if (is_new) range_.words.emplace_back(word);
      return entry->second;
    };
    if (words.empty()) std::ranges::transform(ids.copy().texts, id_buffer_.begin(), index_of_word);
    for (std::size_t row = 0; row < words.size(); ++row) {
      id_buffer_[row] = row > 0 && words[row] == words[row - 1] ? id_buffer_[row - 1] : index_of_word(words[row]);
    }
    return id_buffer_;
  }

  // Gives whether the batch's durations pass `are_plain_durations`.
  bool next_durations(BatchColumn& durations, std::size_t rows) {
    durations_ = durations.next<std::int64_t>(rows);
    if (!durations_.empty() && are_plain_durations(durations_)) return true;
    Column& column = durations.copy();
    if (!passes(Field::duration, [&](const CellChecker& checker) { checker.make_integers(column, duration_rule); })) {
      return false;
    }
    durations_ = column.integers;
    return are_plain_durations(durations_);
  }

  std::span<const double> next_amounts(BatchColumn& amounts, std::size_t rows, Field field,
                                       std::optional<double> fallback) {
    if (const auto plain = amounts.next<double>(rows); !plain.empty() && are_plain_amounts(plain)) return plain;
    Column& column = amounts.copy();
    passes(field, [&](const CellChecker& checker) { checker.make_reals(column, amount_rule, fallback); });
    return column.reals;
  }

  [[nodiscard]] std::string shown_id(std::size_t index) const {
    return has_words_ ? in_quotes(range_.words[static_cast<std::size_t>(ids_[index])]) : std::to_string(ids_[index]);
  }

  void add_batch(bool is_plain) {
    std::vector<FragmentRun>& runs = range_.runs;
    for (std::size_t first = 0; first < ids_.size();) {
      const std::size_t end = end_of_run(ids_, first);
      const bool goes_on = first == 0 && !runs.empty() && runs.back().id == ids_[0] &&
                           (runs.back().has_word != 0) == has_words_ && runs.back().fragments < longest_run;
      if (!goes_on) {
        runs.push_back({.id = ids_[first], .fragments = 0, .has_word = has_words_ ? 1U : 0U});
        run_begin_ = next_;
        elapsed_ms_ = 0;
        last_ = {.cpu_mhz = -1};
      }
      if (is_plain) {
        add_plain_rows(first, end);
      } else {
        add_any_rows(first, end);
      }
      runs.back().fragments = static_cast<std::uint32_t>(next_ - run_begin_);
      if (elapsed_ms_ > longest_duration.count()) {
        throw InputError(source_.place_of(row_ + end - 1), too_long_a_task(shown_id(first)));
      }
      first = end;
    }
  }

  void add_any_rows(std::size_t first, std::size_t end) {
    for (std::size_t row = first; row < end; ++row) {
      if (durations_[row] == 0) continue;
      const Demand demand{cpu_mhz_[row], gpu_mhz_.empty() ? 0 : gpu_mhz_[row]};
      if (!joins_equal_ || demand != last_) ++next_;
      elapsed_ms_ += durations_[row];
      arrays_.fragments[next_ - 1] = {Millis{elapsed_ms_}, demand.cpu_mhz};
      if (demand.gpu_mhz > 0) arrays_.gpu_mhz[next_ - 1] = demand.gpu_mhz;
      last_ = demand;
    }
  }

  // The fast path, for rows that last at least 1 ms and use no GPU.
  void add_plain_rows(std::size_t first, std::size_t end) {
    const std::int64_t* durations = durations_.data();
    const double* cpu_mhz = cpu_mhz_.data();
    Fragment* fragments = arrays_.fragments.data();
    std::int64_t elapsed_ms = elapsed_ms_;
    std::size_t next = next_;
    const std::size_t always = joins_equal_ ? 0 : 1;
    if (joins_equal_ && end - first > 1 && is_constant(cpu_mhz_.subspan(first, end - first))) {
      const auto steps = durations_.subspan(first, end - first);
      elapsed_ms += is_constant(steps) ? steps[0] * std::ssize(steps) : std::reduce(steps.begin(), steps.end());
      if (cpu_mhz[first] != last_.cpu_mhz) ++next;
      fragments[next - 1] = {Millis{elapsed_ms}, cpu_mhz[first]};
    } else {
      // Whether a row equals the one before cannot be predicted, so it is written either way.
      auto last_bits = std::bit_cast<std::uint64_t>(last_.cpu_mhz);
      for (std::size_t row = first; row < end; ++row) {
        const auto bits = std::bit_cast<std::uint64_t>(cpu_mhz[row]);
        next += static_cast<std::size_t>(bits != last_bits) | always;
        elapsed_ms += durations[row];
        fragments[next - 1] = {Millis{elapsed_ms}, std::bit_cast<double>(bits)};
        last_bits = bits;
      }
    }
    last_.cpu_mhz = cpu_mhz[end - 1];
    elapsed_ms_ = elapsed_ms;
    next_ = next;
  }

  const ColumnSource& source_;
  RowGroupRange& range_;
  FragmentArrays& arrays_;
  bool joins_equal_;
  boost::unordered_flat_map<std::string, std::int32_t> word_indexes_;
  bool is_refused_ = false;

  // The current batch of rows.
  std::size_t row_ = 0;
  bool has_words_ = false;
  std::vector<std::int32_t> id_buffer_;
  std::span<const std::int32_t> ids_;
  std::span<const std::int64_t> durations_;
  std::span<const double> cpu_mhz_;
  std::span<const double> gpu_mhz_;

  // The current run of one task's fragments.
  std::size_t next_;
  std::size_t run_begin_ = 0;
  std::int64_t elapsed_ms_ = 0;
  Demand last_;
};

}  // namespace

FragmentRows::FragmentRows(const ColumnSource& source, bool joins_equal) : source_(source), joins_equal_(joins_equal) {
  Problems problems;
  for (const char* name : {"id", "duration", "cpu_usage"}) problems.attempt([&] { source.require(name); });
  problems.throw_if_any();
  try {
    arrays_.fragments = BigArray<Fragment>(source.rows());
    if (source.has("gpu_usage")) arrays_.gpu_mhz = BigArray<double>(source.rows());
  } catch (const std::bad_alloc&) {
    throw InputError({source.file()}, fmt("there is not enough memory for its {}", count_of(source.rows(), "row")));
  }
  const std::vector<std::size_t>& offsets = source.piece_offsets();
  for (std::size_t piece = 0; piece + 1 < offsets.size(); ++piece) {
    if (ranges_.empty() || offsets[piece] - ranges_.back().first_row >= least_range_rows) {
      ranges_.push_back({.first_piece = piece, .first_row = offsets[piece]});
    }
    ranges_.back().end_piece = piece + 1;
  }
}

void FragmentRows::decode(ThreadPool& pool) {
  pool.for_each(ranges_.size(), [this](std::size_t index) {
    // The thread works on a copy, since neighbouring ranges in the vector share a cache line.
    RowGroupRange own = ranges_[index];
    RangeDecoder decoder(source_, own, arrays_, joins_equal_);
    try {
      for (std::size_t piece = own.first_piece; piece < own.end_piece; ++piece) decoder.decode_piece(piece);
    } catch (const InputError& error) {
      own.failure = error.diagnostics();
    }
    ranges_[index] = std::move(own);
  });
}

void FragmentRows::throw_if_refused() const {
  Problems problems;
  for (std::size_t field = 0; field < fragment_fields; ++field) {
    RefusedCells refusals;
    for (const RowGroupRange& range : ranges_) refusals.add(range.refused_cells[field].cells());
    problems.attempt([&] { refusals.throw_if_any(); });
  }
  const auto failed = std::ranges::find_if(ranges_, [](const RowGroupRange& range) { return !range.failure.empty(); });
  if (failed != ranges_.end()) problems.attempt([&] { throw InputError(failed->failure); });
  problems.throw_if_any();
}

std::string too_long_a_task(std::string_view task) {
  return fmt("the duration of the fragments of task {} adds up to more than 1,000 years; the unit is milliseconds",
             task);
}

}  // namespace rackcast
