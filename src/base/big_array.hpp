#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>

namespace rackcast {

struct PageReleaser {
  std::size_t bytes = 0;
  void operator()(void* pages) const;
};
using Pages = std::unique_ptr<void, PageReleaser>;

// Zeroed memory that costs nothing until it is touched. A large block comes in huge pages, since
// first touches of small ones cost more than decoding a trace.
[[nodiscard]] Pages reserve_pages(std::size_t bytes);

// Tells malloc to keep what is freed, so that the next stage of a run takes no page faults for it. This changes the
// whole process, so the program calls it and the Python module does not.
void keep_freed_memory();
// malloc gives each thread a heap of its own, so a new thread calls this first. It does nothing without the call above.
void prepare_heap_of_thread();

// A zeroed array of fixed size in such memory.
template <class Value>
  requires std::is_trivially_copyable_v<Value>
class BigArray {
 public:
  BigArray() = default;
  explicit BigArray(std::size_t size) : pages_(reserve_pages(size * sizeof(Value))), size_(size) {}

  [[nodiscard]] std::size_t size() const { return pages_ ? size_ : 0; }
  [[nodiscard]] Value* data() { return static_cast<Value*>(pages_.get()); }
  [[nodiscard]] const Value* data() const { return static_cast<const Value*>(pages_.get()); }
  [[nodiscard]] Value& operator[](std::size_t index) { return data()[index]; }
  [[nodiscard]] const Value& operator[](std::size_t index) const { return data()[index]; }
  [[nodiscard]] std::span<Value> span() { return {data(), size()}; }
  [[nodiscard]] std::span<const Value> span() const { return {data(), size()}; }

 private:
  Pages pages_;
  std::size_t size_ = 0;
};

}  // namespace rackcast
