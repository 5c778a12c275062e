// The program's own `new`, which asks for huge pages for every large block. A sanitizer brings its own.

#ifndef RACKCAST_SANITIZED

#include <cstdlib>
#include <new>

#include "base/huge_pages.hpp"

// NOLINTBEGIN(*-no-malloc)
void* operator new(std::size_t bytes) {
  constexpr std::size_t large_bytes = std::size_t{4} << 20U;
  void* block = std::malloc(bytes == 0 ? 1 : bytes);
  if (block == nullptr) throw std::bad_alloc();
  if (bytes >= large_bytes) rackcast::prefer_huge_pages(block, bytes);
  return block;
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { std::free(block); }
// NOLINTEND(*-no-malloc)

#endif
