#include "io/files/turn_marker.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/number_text.hpp"

namespace rackcast {
namespace {

constexpr std::chrono::minutes longest_turn{2};

// The start of a holder's name on this machine. The number of the process follows it.
std::string machine_prefix() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return std::string(name.data()) + ":";
}

std::string own_holder_name() { return machine_prefix() + std::to_string(getpid()); }

bool has_ended_on_this_machine(std::string_view holder) {
  const std::string prefix = machine_prefix();
  if (!holder.starts_with(prefix)) return false;
  const auto process = whole_text_as<pid_t>(holder.substr(prefix.size()));
  return process && *process > 0 && kill(*process, 0) != 0 && errno == ESRCH;
}

}  // namespace

TurnMarker::TurnMarker(std::filesystem::path path) : path_(std::move(path)) {}

TurnMarker::~TurnMarker() {
  if (is_taken_) unlink(path_.c_str());
}

std::string TurnMarker::holder() const {
  std::error_code is_absent;
  return read_symlink(path_, is_absent).string();
}

bool TurnMarker::try_take() {
  is_taken_ = symlink(own_holder_name().c_str(), path_.c_str()) == 0;
  // A file system without links has only its locks. Any other cause also fails the first write, which reports it.
  if (is_taken_ || errno != EEXIST) return true;
  const std::string found = holder();
  const auto now = std::chrono::steady_clock::now();
  if (std::exchange(awaited_holder_, found) != found) awaited_since_ = now;
  const bool is_abandoned = has_ended_on_this_machine(found) || now - awaited_since_ > longest_turn;
  // The holder is read again, because a process also ends after it has passed the turn on.
  return is_abandoned && holder() == found && unlink(path_.c_str()) != 0 && errno != ENOENT;
}

}  // namespace rackcast
