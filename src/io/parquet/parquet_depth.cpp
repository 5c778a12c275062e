#include "io/parquet/parquet_depth.hpp"

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <vector>

namespace rackcast {
namespace {

// As much of Thrift's compact protocol as it takes to step over any value.
class ThriftScanner {
 public:
  enum Type : unsigned { stop, yes, no, i8, i16, i32, i64, real, binary, list, set, map, structure };
  struct ListHead {
    std::uint64_t size;
    unsigned type;
  };

  explicit ThriftScanner(std::string_view bytes) : rest_(bytes) {}

  std::int64_t integer() {
    const std::uint64_t zigzag = varint();
    return static_cast<std::int64_t>((zigzag >> 1U) ^ -(zigzag & 1U));
  }

  ListHead list_head() {
    const unsigned head = byte();
    return {head >> 4U == 15 ? varint() : head >> 4U, head & 15U};
  }

  // Gives the type of a struct's next field, and moves `id` on to it.
  unsigned next_field(std::int16_t& id) {
    const unsigned head = byte();
    if ((head & 15U) != stop) id = static_cast<std::int16_t>(head >> 4U == 0 ? integer() : id + (head >> 4U));
    return head & 15U;
  }

  void skip(unsigned type, int depth = 0) {
    constexpr int deepest = 32;
    if (depth > deepest || type == stop || type == map || type > structure) fail();
    if (type == i8 || type == real) take(type == i8 ? 1 : 8);
    if (type >= i16 && type <= i64) varint();
    if (type == binary) take(varint());
    if (type == list || type == set) {
      const ListHead head = list_head();
      for (std::uint64_t item = 0; item < head.size; ++item) skip(std::max<unsigned>(head.type, i8), depth + 1);
    }
    if (type == structure) {
      std::int16_t id = 0;
      while (const unsigned field = next_field(id)) skip(field, depth + 1);
    }
  }

 private:
  [[noreturn]] static void fail() { throw std::runtime_error("its footer cannot be decoded"); }

  std::string_view take(std::uint64_t count) {
    if (count > rest_.size()) fail();
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  unsigned byte() { return static_cast<std::uint8_t>(take(1).front()); }

  std::uint64_t varint() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint64_t part = byte();
      value |= (part & 127U) << shift;
      if (part < 128) return value;
    }
    fail();
  }

  std::string_view rest_;
};

std::int64_t children_of_element(ThriftScanner& scanner) {
  constexpr std::int16_t num_children_field = 5;
  std::int64_t children = 0;
  std::int16_t id = 0;
  while (const unsigned type = scanner.next_field(id)) {
    if (id == num_children_field && type == ThriftScanner::i32) {
      children = scanner.integer();
    } else {
      scanner.skip(type);
    }
  }
  return children;
}

}  // namespace

std::size_t schema_depth(std::string_view footer) {
  constexpr std::int16_t schema_field = 2;
  ThriftScanner scanner(footer);
  std::int16_t id = 0;
  unsigned type = scanner.next_field(id);
  for (; id != schema_field || type != ThriftScanner::list; type = scanner.next_field(id)) scanner.skip(type);

  // The elements are listed depth first.
  std::size_t deepest = 0;
  std::vector<std::int64_t> children_left;
  for (std::uint64_t elements = scanner.list_head().size; elements > 0; --elements) {
    deepest = std::max(deepest, children_left.size());
    if (!children_left.empty()) --children_left.back();
    children_left.push_back(children_of_element(scanner));
    while (!children_left.empty() && children_left.back() <= 0) children_left.pop_back();
  }
  return deepest;
}

}  // namespace rackcast
