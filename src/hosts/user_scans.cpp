#include "hosts/user_scans.hpp"

#include <array>

#include "base/vector_code.hpp"

namespace rackcast {
namespace {

constexpr auto bit_of_user = [] {
  std::array<std::uint64_t, users_per_word> bits{};
  for (std::size_t user = 0; user < bits.size(); ++user) bits[user] = std::uint64_t{1} << user;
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
  for (std::size_t user = 0; user < times.size(); ++user) {
    marks |= bit_of_user[user] & -static_cast<std::uint64_t>(times[user].count() == time.count());
  }
  return marks;
}

RACKCAST_ALSO_FOR_AVX2 std::uint64_t mark_unequal(std::span<const double> values, const double* others) {
  std::uint64_t marks = 0;
  for (std::size_t user = 0; user < values.size(); ++user) {
    marks |= bit_of_user[user] & -static_cast<std::uint64_t>(values[user] != others[user]);
  }
  return marks;
}

}  // namespace rackcast
