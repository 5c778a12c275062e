#include "base/heap.hpp"

#include <malloc.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <memory>

#include "base/huge_pages.hpp"

namespace rackcast {
namespace {

constexpr int own_mapping_bytes = 32 << 20;  // The most that malloc allows.
constexpr std::size_t block_bytes = 30 << 20;

std::atomic<bool> is_heap_tuned{false};

// malloc has no call for this. But the advice stays with the addresses of blocks that it has given and taken back.
template <std::size_t Blocks>
void advise_coming_heap() {
  const auto release = [](void* block) { std::free(block); };  // NOLINT(*-no-malloc)
  std::array<std::unique_ptr<void, decltype(release)>, Blocks> blocks;
  for (auto& block : blocks) {
    block.reset(std::malloc(block_bytes));  // NOLINT(*-no-malloc)
    if (block) prefer_huge_pages(block.get(), block_bytes);
  }
}

}  // namespace

void tune_heap_of_process() {
  mallopt(M_MMAP_THRESHOLD, own_mapping_bytes);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
  mallopt(M_TOP_PAD, 1 << 20);
  is_heap_tuned = true;
  advise_coming_heap<4>();
}

// The heap of another thread comes in parts of 64 MiB.
void tune_heap_of_thread() {
  if (is_heap_tuned) advise_coming_heap<2>();
}

}  // namespace rackcast
