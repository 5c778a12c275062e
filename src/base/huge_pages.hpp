#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <vector>

namespace rackcast {

// For a large vector, between reserving and filling it. BigArray does this by itself.
inline void prefer_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  if (std::align(huge_page, huge_page, memory, bytes) != nullptr) {
    madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
}

template <class Value>
void reserve_in_huge_pages(std::vector<Value>& values, std::size_t size) {
  values.reserve(size);
  prefer_huge_pages(values.data(), values.capacity() * sizeof(Value));
}

// For a place in a BigArray of which little will be used: the huge page around it would be cleared whole.
inline void avoid_huge_page(void* memory, std::size_t bytes) {
  constexpr std::size_t largest_small_page = std::size_t{1} << 16U;
  if (std::align(largest_small_page, largest_small_page, memory, bytes) != nullptr) {
    madvise(memory, largest_small_page, MADV_NOHUGEPAGE);
  }
}

}  // namespace rackcast
