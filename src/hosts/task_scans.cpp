#include "hosts/task_scans.hpp"

#include <array>

#include "base/vector_code.hpp"

namespace rackcast {
namespace {

constexpr auto bit_of_task = [] {
  std::array<std::uint64_t, tasks_per_word> bits{};
  for (std::size_t task = 0; task < bits.size(); ++task) bits[task] = std::uint64_t{1} << task;
  return bits;
}();

}  // namespace

RACKCAST_ALSO_FOR_AVX2 Millis earliest_in_many(std::span<const Millis> times) {
  Millis::rep first = never.count();
  for (const Millis& time : times) first = time.count() < first ? time.count() : first;
  return Millis{first};
}

RACKCAST_ALSO_FOR_AVX2 std::uint64_t mark_equal(std::span<const Millis> times, Millis time) {
  std::uint64_t marks = 0;
  for (std::size_t task = 0; task < times.size(); ++task) {
    marks |= bit_of_task[task] & -static_cast<std::uint64_t>(times[task].count() == time.count());
  }
  return marks;
}

RACKCAST_ALSO_FOR_AVX2 std::uint64_t mark_unequal(std::span<const double> values, const double* others) {
  std::uint64_t marks = 0;
  for (std::size_t task = 0; task < values.size(); ++task) {
    marks |= bit_of_task[task] & -static_cast<std::uint64_t>(values[task] != others[task]);
  }
  return marks;
}

}  // namespace rackcast
