#include "base/warm_memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>

namespace rackcast {
namespace {

constexpr int populate_for_writing = 23;  // MADV_POPULATE_WRITE. Before Linux 5.14 it fails, which does no harm.
constexpr std::size_t part_bytes = std::size_t{2} << 20U;
constexpr std::size_t most_heap_bytes = std::size_t{24} << 20U;

// It changes no byte, so another thread may be writing there. False if the room has no such part.
bool warm_part(std::span<const std::byte> room, std::size_t part) {
  void* start = const_cast<std::byte*>(room.data());
  std::size_t bytes = room.size();
  if (std::align(part_bytes, part_bytes, start, bytes) == nullptr || (part + 1) * part_bytes > bytes) return false;
  madvise(static_cast<std::byte*>(start) + (part * part_bytes), part_bytes, populate_for_writing);
  return true;
}

// From their starts on, all at the same pace.
void warm(std::span<const std::span<const std::byte>> rooms, const std::atomic<bool>& is_too_late) {
  bool has_more = true;
  for (std::size_t part = 0; has_more && !is_too_late; ++part) {
    has_more = false;
    for (const std::span<const std::byte> room : rooms) has_more = warm_part(room, part) || has_more;
  }
}

}  // namespace

void warm_memory_during(const std::function<void()>& step, std::span<const std::span<const std::byte>> rooms,
                        std::size_t heap_bytes, ThreadPool& pool) {
  heap_bytes = std::min(heap_bytes, most_heap_bytes);
  if (pool.threads() == 1 || heap_bytes < 2 * part_bytes) return step();
  const auto of_this_thread = std::make_unique_for_overwrite<std::byte[]>(heap_bytes);
  std::atomic<bool> is_done = false;
  pool.for_each(2, [&](std::size_t item) {
    if (item == 0) {
      step();
      is_done = true;
    } else if (!is_done) {
      warm(rooms, is_done);
      const auto of_that_thread = std::make_unique_for_overwrite<std::byte[]>(heap_bytes);
      const std::array<std::span<const std::byte>, 2> heaps{
          {{of_this_thread.get(), heap_bytes}, {of_that_thread.get(), heap_bytes}}};
      warm(heaps, is_done);
    }
  });
}

}  // namespace rackcast
