#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <exception>
#include <new>

#include "base/big_array.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/parser.hpp"

namespace rackcast::cli {
namespace {

constexpr int exit_failed = 1;
constexpr int exit_wrong_usage = 2;
constexpr int exit_stopped = 130;

// If a standard stream is closed, the next file that is opened gets its number, and messages would end up in that file.
// The stream is therefore opened for reading only, so that writing to it still fails.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) == -1) open("/dev/null", O_RDONLY);
  }
}

volatile std::sig_atomic_t has_lost_reader = 0;

// With `rackcast run ... | head -1` the reader goes before the work is done. The signal that would end the program at
// its next message is put off until all files are written. Returns the handler that the program inherited.
sighandler_t put_off_broken_pipe() {
  return std::signal(SIGPIPE, [](int) { has_lost_reader = 1; });
}

// Ends the program by the signal, unless the caller ignores it. Such a caller gets a failed write with a message.
int raise_broken_pipe(sighandler_t inherited) {
  static_cast<void>(std::signal(SIGPIPE, inherited));
  static_cast<void>(std::raise(SIGPIPE));
  Console().tell("error", "standard output cannot be written: Broken pipe");
  return exit_failed;
}

int dispatch(std::vector<std::string> words, Console& console) {
  const std::vector<Command> commands = all_commands();
  const auto parsed = parse_command_line(std::move(words), commands);
  if (const auto* command = std::get_if<const Command*>(&parsed)) return (*command)->run(console);
  console.print(std::get<std::string>(parsed));
  return 0;
}

int run_program(const std::vector<std::string>& words) {
  Console console;
  try {
    return dispatch(words, console);
  } catch (const UsageError& error) {
    console.tell("error", fmt("{} (see {})", error.what(), help_command_for(words, all_commands())));
    return exit_wrong_usage;
  } catch (const Stopped&) {
    console.tell("rackcast", "stopped; what was finished is kept");
    return exit_stopped;
  } catch (const std::bad_alloc&) {
    console.tell("error", "there is not enough memory");
  } catch (const InputError& error) {
    for (const Diagnostic& diagnostic : error.diagnostics()) console.tell(diagnostic);
  } catch (const std::runtime_error& error) {
    console.tell("error", error.what());
  } catch (const std::exception& error) {
    console.tell("error", fmt("this is a fault in rackcast, please report it: {}", error.what()));
  }
  return exit_failed;
}

// Skips the destructors of the many libraries that Arrow loads, which saves every command 1 to 2 ms. All files are
// closed by now, and the console keeps nothing in a buffer. A sanitizer needs the ordinary exit to look for leaks.
int leave(int status) {
#ifndef RACKCAST_SANITIZED
  std::quick_exit(status);
#endif
  return status;
}

}  // namespace
}  // namespace rackcast::cli

// NOLINTNEXTLINE(bugprone-exception-escape): run_program reports every exception of a command.
int main(int argc, char** argv) {
  rackcast::cli::occupy_closed_streams();
  // A limit on file size is then a failed write with a message, not a silent death.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  rackcast::keep_freed_memory();
  const sighandler_t inherited = rackcast::cli::put_off_broken_pipe();
  const int status = rackcast::cli::run_program({argv + 1, argv + argc});
  const bool has_broken_pipe = status == 0 && rackcast::cli::has_lost_reader != 0;
  return rackcast::cli::leave(has_broken_pipe ? rackcast::cli::raise_broken_pipe(inherited) : status);
}
