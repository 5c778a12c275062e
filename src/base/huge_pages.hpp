#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>

namespace rackcast {

// Only for memory that has not been touched yet does this make a difference.
inline void prefer_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  if (std::align(huge_page, huge_page, memory, bytes) != nullptr) {
    madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
}

// For a large vector or string. BigArray does this by itself.
template <class Container>
void reserve_in_huge_pages(Container& values, std::size_t size) {
  values.reserve(size);
  prefer_huge_pages(values.data(), values.capacity() * sizeof(typename Container::value_type));
}

// For a place in a BigArray of which little will be used: the huge page around it would be cleared whole.
inline void avoid_huge_page(void* memory, std::size_t bytes) {
  constexpr std::size_t largest_small_page = std::size_t{1} << 16U;
  if (std::align(largest_small_page, largest_small_page, memory, bytes) != nullptr) {
    madvise(memory, largest_small_page, MADV_NOHUGEPAGE);
  }
}

}  // namespace rackcast
