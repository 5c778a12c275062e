#include "io/child_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <utility>

#include "base/reporter.hpp"
#include "base/text.hpp"

namespace rackcast {
namespace {

class ChildPipe {
 public:
  ChildPipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  }
  ~ChildPipe() {
    for (const int end : ends_) {
      if (end >= 0) close(end);
    }
  }
  ChildPipe(const ChildPipe&) = delete;
  ChildPipe& operator=(const ChildPipe&) = delete;

  [[nodiscard]] int reading_end() const { return ends_[0]; }
  [[nodiscard]] int writing_end() const { return ends_[1]; }
  void close_writing_end() { close(std::exchange(ends_[1], -1)); }

 private:
  std::array<int, 2> ends_{-1, -1};
};

std::vector<char*> environment_without(std::span<const std::string_view> names) {
  std::vector<char*> kept;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!std::ranges::contains(names, split(*entry, '=').front())) kept.push_back(*entry);
  }
  kept.push_back(nullptr);
  return kept;
}

pid_t start_child(std::vector<std::string>& words, const std::vector<char*>& environment, ChildPipe& output,
                  ChildPipe& errors) {
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output.writing_end(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.writing_end(), STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, words[0].c_str(), &actions, nullptr, arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw InputError(fmt("{} cannot be started: {}", words[0],
                         failure == ENOENT ? "it is not on the PATH" : std::generic_category().message(failure)));
  }
  output.close_writing_end();
  errors.close_writing_end();
  return child;
}

void read_from_child(pollfd& pipe, std::string& text) {
  if (pipe.revents == 0) return;
  std::array<char, 4096> block{};
  const ssize_t size = read(pipe.fd, block.data(), block.size());
  if (size > 0) text.append(block.data(), static_cast<std::size_t>(size));
  if (size == 0 || (size < 0 && errno != EINTR)) pipe.fd = -1;
}

}  // namespace

ChildOutcome run_child(std::vector<std::string> words, std::span<const std::string_view> hidden_variables,
                       const std::stop_token& stop) {
  constexpr int patience_ms = 200;
  ChildPipe output;
  ChildPipe errors;
  const pid_t child = start_child(words, environment_without(hidden_variables), output, errors);
  ChildOutcome outcome;
  std::array pipes{pollfd{output.reading_end(), POLLIN, 0}, pollfd{errors.reading_end(), POLLIN, 0}};
  while ((pipes[0].fd >= 0 || pipes[1].fd >= 0) && !stop.stop_requested()) {
    if (poll(pipes.data(), pipes.size(), patience_ms) <= 0) continue;
    read_from_child(pipes[0], outcome.output);
    read_from_child(pipes[1], outcome.errors);
  }
  if (stop.stop_requested()) kill(child, SIGTERM);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  throw_if_stopped(stop);
  outcome.has_succeeded = WIFEXITED(status) && WEXITSTATUS(status) == 0;
  return outcome;
}

}  // namespace rackcast
