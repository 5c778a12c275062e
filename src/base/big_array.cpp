#include "base/big_array.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <atomic>
#include <new>
#include <vector>

#include "base/huge_pages.hpp"

namespace rackcast {
namespace {

std::atomic<bool> keeps_freed_memory = false;

// The wish for huge pages stays with the addresses of blocks that malloc has given and taken back, and so holds for
// what this thread allocates next. Without it the benchmark tasks-100k takes a tenth longer for the first thread's
// heap, and 6% longer for the others'.
void prefer_huge_pages_in_heap(std::size_t blocks_of_30_mib) {
  try {
    for (std::vector<std::vector<char>> blocks(blocks_of_30_mib); auto& block : blocks) {
      reserve_in_huge_pages(block, 30 << 20);
    }
  } catch (const std::bad_alloc&) {
    return;  // Under a tight limit on memory the program runs without them.
  }
}

}  // namespace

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
  keeps_freed_memory = true;
  prefer_huge_pages_in_heap(4);
}

// The heap of a further thread comes in parts of 64 MiB, so more than two blocks would not stay together.
void prepare_heap_of_thread() {
  if (keeps_freed_memory) prefer_huge_pages_in_heap(2);
}

}  // namespace rackcast
