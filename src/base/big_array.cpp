#include "base/big_array.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <array>
#include <new>
#include <vector>

#include "base/huge_pages.hpp"

namespace rackcast {

void PageReleaser::operator()(void* pages) const { munmap(pages, bytes); }

Pages reserve_pages(std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  if (bytes == 0) return nullptr;
  const bool is_large = bytes >= huge_page / 2;
  if (is_large) bytes = (bytes + huge_page - 1) / huge_page * huge_page;
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  if (is_large) madvise(pages, bytes, MADV_HUGEPAGE);
  return Pages(pages, PageReleaser{bytes});
}

void keep_freed_memory() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);  // The most that malloc allows.
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
  mallopt(M_TOP_PAD, 1 << 20);
  // The wish for huge pages stays with the addresses of blocks that malloc has given and taken back, and so holds for
  // the first 120 MiB of the heap. Without it the benchmark tasks-100k takes a tenth longer.
  try {
    for (std::array<std::vector<char>, 4> blocks; auto& block : blocks) reserve_in_huge_pages(block, 30 << 20);
  } catch (const std::bad_alloc&) {
    return;  // Under a tight limit on memory the program runs without them.
  }
}

}  // namespace rackcast
