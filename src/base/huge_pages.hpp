#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>

namespace rackcast {

// For a large vector, between reserving and filling it. BigArray does this by itself.
inline void prefer_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  if (std::align(huge_page, huge_page, memory, bytes) != nullptr) {
    madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
}

}  // namespace rackcast
