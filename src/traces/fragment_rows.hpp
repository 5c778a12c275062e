#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "base/big_array.hpp"
#include "base/thread_pool.hpp"
#include "io/parquet/column_source.hpp"
#include "model/workload.hpp"
#include "traces/cells.hpp"

namespace rackcast {

// Fragments side by side with their GPU demands. Pages that no fragment reaches cost nothing.
struct FragmentArrays {
  BigArray<Fragment> fragments;
  BigArray<double> gpu_mhz;  // Empty without GPU demand.
};

// Adjacent rows of one task, as fragments that count their time from the first of them.
struct FragmentRun {
  std::int32_t id;  // With `has_word`, an index into the range's `words`.
  std::uint32_t fragments : 31;
  std::uint32_t has_word : 1;
};

inline constexpr std::size_t fragment_fields = 4;  // id, duration, cpu_usage and gpu_usage.

// Consecutive row groups (pieces) of a fragment table, which one thread decodes. The range's runs lie back to back in
// the arrays, from the position of its first row on.
struct RowGroupRange {
  std::size_t first_piece = 0;
  std::size_t end_piece = 0;
  std::size_t first_row = 0;
  std::vector<FragmentRun> runs;
  std::vector<std::string> words;  // Ids that are strings.
  bool uses_gpu = false;
  std::array<RefusedCells, fragment_fields> refused_cells;
  std::vector<Diagnostic> failure;  // The refusal that ended its decoding early.
};

// A fragment table, checked and decoded without knowing the tasks.
class FragmentRows {
 public:
  FragmentRows(const ColumnSource& source, bool joins_equal);

  // Decodes the row group ranges side by side. Call `throw_if_refused` before using the fragments.
  void decode(ThreadPool& pool);
  void throw_if_refused() const;

  [[nodiscard]] const std::vector<RowGroupRange>& ranges() const { return ranges_; }
  [[nodiscard]] FragmentArrays take_arrays() { return std::move(arrays_); }

 private:
  const ColumnSource& source_;
  bool joins_equal_;
  FragmentArrays arrays_;
  std::vector<RowGroupRange> ranges_;
};

[[nodiscard]] std::string too_long_a_task(std::string_view task);

}  // namespace rackcast
