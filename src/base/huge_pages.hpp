#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>

namespace rackcast {

// Reserves room in a large vector or string, and asks for huge pages there, so that filling it takes few page faults.
// Without this the benchmark tasks-100k takes 9% longer.
template <class Container>
void reserve_in_huge_pages(Container& values, std::size_t size) {
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  values.reserve(size);
  void* memory = values.data();
  std::size_t bytes = values.capacity() * sizeof(typename Container::value_type);
  if (std::align(huge_page, huge_page, memory, bytes)) madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

}  // namespace rackcast
