#include "io/files/first_bytes.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rackcast {

std::string read_first_bytes(const std::filesystem::path& path, std::size_t count) {
  std::string bytes(count, '\0');
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  const ssize_t length = descriptor < 0 ? -1 : pread(descriptor, bytes.data(), count, 0);
  const int error = errno;
  if (descriptor >= 0) close(descriptor);
  if (length < 0) {
    throw InputError(Place{path.string()}, fmt("cannot be read: {}", std::generic_category().message(error)));
  }
  bytes.resize(static_cast<std::size_t>(length));
  return bytes;
}

}  // namespace rackcast
