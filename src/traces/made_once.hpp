#pragma once

#include <condition_variable>
#include <exception>
#include <map>
#include <mutex>
#include <utility>

namespace rackcast {

// While a thread waits for the pool it runs other jobs, and those may ask for a trace.
inline thread_local bool is_making_a_trace = false;

// Makes the value of each key once, and keeps it or its refusal.
template <class Key, class Value>
class MadeOnce {
 public:
  template <class Make>
  Value get(const Key& key, const Make& make) {
    std::unique_lock lock(mutex_);
    const auto [position, is_new] = entries_.try_emplace(key);
    Entry& entry = position->second;
    // A thread that is making one itself must not wait: the maker could be waiting for it, or be it.
    if (!entry.is_done && (is_new || is_making_a_trace)) {
      lock.unlock();
      Entry made{.is_done = true};
      const bool was_making = std::exchange(is_making_a_trace, true);
      try {
        made.value = make();
      } catch (...) {
        made.failure = std::current_exception();
      }
      is_making_a_trace = was_making;
      lock.lock();
      if (!entry.is_done) entry = std::move(made);
      done_.notify_all();
    }
    done_.wait(lock, [&] { return entry.is_done; });
    if (entry.failure) std::rethrow_exception(entry.failure);
    return entry.value;
  }

 private:
  struct Entry {
    bool is_done = false;
    Value value{};
    std::exception_ptr failure;
  };

  std::mutex mutex_;
  std::condition_variable done_;
  std::map<Key, Entry> entries_;
};

}  // namespace rackcast
