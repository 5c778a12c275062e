#include "io/files/lock_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <thread>

#include "base/reporter.hpp"
#include "base/time.hpp"
#include "io/files/safe_file.hpp"

namespace rackcast {
namespace {

constexpr off_t every_further_lock = 0;

bool set_locks(int descriptor, std::size_t first, off_t count, short type) {
  struct flock range{};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_start = static_cast<off_t>(first);
  range.l_len = count;
  return fcntl(descriptor, F_OFD_SETLK, &range) == 0;
}

}  // namespace

LockFile::LockFile(const std::filesystem::path& path)
    : descriptor_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail_to_write(path, std::generic_category().message(errno));
}

LockFile::~LockFile() {
  // A forked child may still have the descriptor, and closing it here would then release nothing.
  set_locks(descriptor_, 0, every_further_lock, F_UNLCK);
  close(descriptor_);
}

bool LockFile::try_hold(std::size_t lock, Hold hold) {
  if (set_locks(descriptor_, lock, 1, hold == Hold::alone ? F_WRLCK : F_RDLCK)) return true;
  if (errno == EAGAIN || errno == EACCES) return false;
  is_effective_ = false;
  return true;
}

void LockFile::release(std::size_t lock) const { set_locks(descriptor_, lock, 1, F_UNLCK); }

void wait_for_lock(const std::function<bool()>& try_lock, const std::stop_token& stop,
                   const std::function<void()>& on_long_wait) {
  for (Millis waited{0}; !try_lock();) {
    throw_if_stopped(stop);
    const Millis pause = std::min(one_ms + (waited / 4), one_second / 4);
    std::this_thread::sleep_for(pause);
    waited += pause;
    if (waited > 10 * one_second) on_long_wait();
  }
}

}  // namespace rackcast
