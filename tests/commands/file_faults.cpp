// Preloaded into the program, this counts the steps by which it changes files, and makes one of them go wrong.
// FILE_FAULT_STEP is its number, from 1, and FILE_FAULT one of:
//   kill   The process dies before that step, or in the middle of it if it is a write.
//   full   From that step on the disk has no room.
//   fail   That step alone fails. A close counts as a step too.
//   pause  The process stops there until it gets SIGCONT.

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

bool is_fault(std::string_view name) {
  const char* chosen = std::getenv("FILE_FAULT");
  return chosen != nullptr && chosen == name;
}

std::atomic<long> steps = 0;

enum class Step { takes_room, takes_no_room };

// Counts a step, and says with errno why it must fail. `do_half` does a part of it first.
template <class Part>
bool must_fail(Step kind, const Part& do_half) {
  const char* written = std::getenv("FILE_FAULT_STEP");
  if (written == nullptr) return false;
  const long chosen = std::strtol(written, nullptr, 10);
  const long step = ++steps;
  if (step == chosen) {
    static_cast<void>(std::fputs("the fault has come\n", stderr));
    if (!is_fault("pause")) do_half();
    if (is_fault("kill")) static_cast<void>(raise(SIGKILL));
    if (is_fault("pause")) static_cast<void>(raise(SIGSTOP));
  }
  const bool is_full = is_fault("full") && step >= chosen && kind == Step::takes_room;
  if (!is_full && !(is_fault("fail") && step == chosen)) return false;
  errno = is_full ? ENOSPC : EACCES;
  return true;
}

bool must_fail(Step kind) {
  return must_fail(kind, [] {});
}

bool is_written_file(int descriptor) {
  struct stat status{};
  return descriptor > STDERR_FILENO && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
         (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

bool exists(const char* path) { return access(path, F_OK) == 0; }

}  // namespace

// Under names of their own, since the C library's headers may define the real ones inline.
#pragma GCC visibility push(default)
int faulty_open(const char* path, int flags, ...) __asm__("open");
ssize_t faulty_write(int descriptor, const void* bytes, size_t size) __asm__("write");
int faulty_close(int descriptor) __asm__("close");
int faulty_rename(const char* from, const char* to) __asm__("rename");
int faulty_remove(const char* path) __asm__("remove");
int faulty_mkdir(const char* path, mode_t mode) __asm__("mkdir");
#pragma GCC visibility pop

int faulty_open(const char* path, int flags, ...) {
  if ((flags & O_CREAT) == 0) return openat(AT_FDCWD, path, flags);
  va_list more;
  va_start(more, flags);
  const mode_t mode = va_arg(more, mode_t);
  va_end(more);
  return must_fail(exists(path) ? Step::takes_no_room : Step::takes_room) ? -1 : openat(AT_FDCWD, path, flags, mode);
}

ssize_t faulty_write(int descriptor, const void* bytes, size_t size) {
  const auto write_first = [&](size_t count) { return syscall(SYS_write, descriptor, bytes, count); };
  if (is_written_file(descriptor) && must_fail(Step::takes_room, [&] { write_first(size / 2); })) return -1;
  return write_first(size);
}

int faulty_close(int descriptor) {
  const bool is_step = is_fault("fail") && is_written_file(descriptor);
  const auto status = static_cast<int>(syscall(SYS_close, descriptor));
  return is_step && must_fail(Step::takes_no_room) ? -1 : status;
}

int faulty_rename(const char* from, const char* to) {
  return must_fail(Step::takes_no_room) ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int faulty_remove(const char* path) {
  if (exists(path) && must_fail(Step::takes_no_room)) return -1;
  const int status = unlinkat(AT_FDCWD, path, 0);
  return status != 0 && errno == EISDIR ? unlinkat(AT_FDCWD, path, AT_REMOVEDIR) : status;
}

int faulty_mkdir(const char* path, mode_t mode) {
  return !exists(path) && must_fail(Step::takes_room) ? -1 : mkdirat(AT_FDCWD, path, mode);
}
