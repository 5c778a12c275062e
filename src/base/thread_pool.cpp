#include "base/thread_pool.hpp"

#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <system_error>

#include "base/big_array.hpp"
#include "base/cpu_quota.hpp"
#include "base/number_text.hpp"

namespace rackcast {

struct ThreadPool::Job {
  const std::function<void(std::size_t)>& work;
  std::size_t count;
  std::uint64_t sequence;
  std::size_t begun = 0;
  std::size_t ended = 0;
  std::size_t failed_index = SIZE_MAX;
  std::exception_ptr failure;
};

std::size_t available_cores() {
  cpu_set_t mask;
  std::size_t cores = sched_getaffinity(0, sizeof mask, &mask) == 0 ? static_cast<std::size_t>(CPU_COUNT(&mask))
                                                                    : std::thread::hardware_concurrency();
  // Slurm sets the first variable only if the job asked for it, and need not bind a job to its CPUs.
  const char* allocation = std::getenv("SLURM_CPUS_PER_TASK");
  if (allocation == nullptr) allocation = std::getenv("SLURM_CPUS_ON_NODE");
  const std::size_t allocated = allocation == nullptr ? 0 : whole_text_as<std::size_t>(allocation).value_or(0);
  if (allocated > 0) cores = std::min(cores, allocated);
  cores = std::min(cores, cores_of_cpu_quota().value_or(cores));
  return std::max<std::size_t>(cores, 1);
}

ThreadPool::ThreadPool(std::size_t threads) {
  for (std::size_t started = 1; started < threads; ++started) {
    try {
      workers_.emplace_back([this] { serve(); });
    } catch (const std::system_error&) {
      break;  // The system allows no more threads; no result depends on their number.
    }
  }
}

ThreadPool::~ThreadPool() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
}

void ThreadPool::serve() {
  prepare_heap_of_thread();
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return closing_ || !open_.empty(); });
    if (closing_) return;
    run_one(*open_.front(), lock);
  }
}

void ThreadPool::run_one(Job& job, std::unique_lock<std::mutex>& lock) {
  const std::size_t index = job.begun++;
  if (job.begun == job.count) std::erase(open_, &job);
  lock.unlock();
  std::exception_ptr failure;
  try {
    job.work(index);
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  if (failure && index < job.failed_index) {
    job.failure = std::move(failure);
    job.failed_index = index;
    job.count = job.begun;
    std::erase(open_, &job);
  }
  if (++job.ended == job.count) changed_.notify_all();
}

void ThreadPool::for_each_stretch(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work) {
  const std::size_t stretches = std::min(count, 4 * threads());
  for_each(stretches, [&](std::size_t index) { work(count * index / stretches, count * (index + 1) / stretches); });
}

void ThreadPool::for_each(std::size_t count, const std::function<void(std::size_t)>& work) {
  if (count <= 1 || workers_.empty()) {
    for (std::size_t index = 0; index < count; ++index) work(index);
    return;
  }
  std::unique_lock lock(mutex_);
  Job job{.work = work, .count = count, .sequence = jobs_made_++};
  open_.push_back(&job);
  changed_.notify_all();
  while (job.ended < job.count) {
    if (job.begun < job.count) {
      run_one(job, lock);
    } else if (!open_.empty() && open_.back()->sequence > job.sequence) {
      // A waiting thread helps only with younger jobs. An older job could be a whole further run, which would pile up
      // in memory.
      run_one(*open_.back(), lock);
    } else {
      changed_.wait(lock);
    }
  }
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace rackcast
