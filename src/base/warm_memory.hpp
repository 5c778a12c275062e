#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "base/thread_pool.hpp"

namespace rackcast {

// Room that a vector has reserved.
template <class Value>
[[nodiscard]] std::span<const std::byte> room_of(const std::vector<Value>& values, std::size_t count) {
  return std::as_bytes(std::span(values.data(), count));
}

// Runs a serial `step` on this thread. Meanwhile a thread with nothing to do takes the page faults: of the `rooms`
// that the step will fill, and of some heap for what follows it.
void warm_memory_during(const std::function<void()>& step, std::span<const std::span<const std::byte>> rooms,
                        std::size_t heap_bytes, ThreadPool& pool);

}  // namespace rackcast
