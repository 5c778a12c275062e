#pragma once

#include <exception>
#include <map>
#include <mutex>
#include <utility>

namespace rackcast {

// Keeps the value that was made for each key, or the exception that making it threw.
//
// No thread ever waits for another, because making a value may use the thread pool, whose jobs may ask for the same
// key. If two threads ask for a new key at once, both make its value, and both get the one that was finished first.
template <class Key, class Value>
class Memo {
 public:
  template <class Make>
  Value get(const Key& key, const Make& make) {
    std::unique_lock lock(mutex_);
    auto entry = entries_.find(key);
    if (entry == entries_.end()) {
      lock.unlock();
      Outcome made;
      try {
        made.value = make();
      } catch (...) {
        made.failure = std::current_exception();
      }
      lock.lock();
      entry = entries_.try_emplace(key, std::move(made)).first;
    }
    if (entry->second.failure) std::rethrow_exception(entry->second.failure);
    return entry->second.value;
  }

  [[nodiscard]] bool has(const Key& key) {
    const std::scoped_lock lock(mutex_);
    return entries_.contains(key);
  }

 private:
  struct Outcome {
    Value value{};
    std::exception_ptr failure;
  };

  std::mutex mutex_;
  std::map<Key, Outcome> entries_;
};

}  // namespace rackcast
