#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <stop_token>

namespace rackcast {

// Numbered locks on one empty file, among processes and threads, also over a network file system.
// They end with this object, or with its process however that dies.
class LockFile {
 public:
  enum class Hold { shared, alone };

  // Makes the file if need be. A failure is a WriteError.
  explicit LockFile(const std::filesystem::path& path);
  ~LockFile();
  LockFile(const LockFile&) = delete;
  LockFile& operator=(const LockFile&) = delete;

  // False if someone else's hold is in the way. It replaces an earlier hold of the same lock.
  [[nodiscard]] bool try_hold(std::size_t lock, Hold hold);
  void release(std::size_t lock) const;
  // False once the file system has turned out to have no locks. Every hold then succeeds.
  [[nodiscard]] bool is_effective() const { return is_effective_; }

 private:
  int descriptor_;
  bool is_effective_ = true;
};

// Calls `try_lock` until it succeeds, with pauses that grow to a quarter of a second. After ten seconds it also calls
// `on_long_wait` at each further try.
void wait_for_lock(
    const std::function<bool()>& try_lock, const std::stop_token& stop,
    const std::function<void()>& on_long_wait = [] {});

}  // namespace rackcast
