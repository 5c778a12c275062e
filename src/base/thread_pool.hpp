#pragma once

#include <array>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace rackcast {

// The cores that this process may use: the least of its affinity mask, Slurm's allocation and its cgroup's quota.
[[nodiscard]] std::size_t available_cores();

class ThreadPool {
 public:
  // `threads` counts the caller, so a pool of 1 starts no thread.
  explicit ThreadPool(std::size_t threads);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  [[nodiscard]] std::size_t threads() const { return workers_.size() + 1; }

  // Calls `work` for 0 to count - 1, begun in that order, and returns when all are done. Calls may nest.
  // After an exception no more calls are begun, and the exception of the lowest index is thrown.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& work);

  // Calls `work(first, end)` for stretches that cover 0 to count - 1, a few for each thread. This serves work in which
  // an item can build on the one before it.
  void for_each_stretch(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work);

  // Calls each step once, side by side where threads are free, and returns when all are done.
  template <class... Steps>
  void invoke(const Steps&... steps) {
    const std::array<std::function<void()>, sizeof...(Steps)> all{std::cref(steps)...};
    for_each(all.size(), [&](std::size_t step) { all[step](); });
  }

 private:
  struct Job;

  void serve();
  void run_one(Job& job, std::unique_lock<std::mutex>& lock);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Job*> open_;  // Jobs with items not yet begun, oldest first.
  std::uint64_t jobs_made_ = 0;
  bool closing_ = false;
  std::vector<std::jthread> workers_;
};

}  // namespace rackcast
