#include "cli/console.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <system_error>
#include <utility>

#include "base/text.hpp"

namespace rackcast::cli {
namespace {

// No callback is registered on this source, so a request to stop is a lock-free store that a signal handler may make.
std::stop_source& interruption() {
  static std::stop_source source;
  return source;
}

void catch_interruptions() {
  struct sigaction action{};
  action.sa_handler = [](int) { interruption().request_stop(); };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

void to_standard_error(std::string_view text) { static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr)); }

std::string time_left(double seconds) {
  if (seconds < 90) return fmt("{:.0f} s", std::max(seconds, 1.0));
  return seconds < 5400 ? fmt("{:.0f} min", seconds / 60) : fmt("{:.1f} h", seconds / 3600);
}

}  // namespace

Console::Console()
    : warnings_([this](const Diagnostic& warning) { tell(warning); }), is_terminal_(isatty(STDERR_FILENO) != 0) {}

Console::~Console() { erase_bar(); }

void Console::print(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  erase_bar();
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    // A reader that has gone wants no more text, but the files of the command are still to be written.
    if (errno == EPIPE) return;
    throw WriteError(fmt("standard output cannot be written: {}", std::generic_category().message(errno)));
  }
}

void Console::tell(std::string_view label, std::string_view message) {
  const std::scoped_lock lock(mutex_);
  erase_bar();
  for (const std::string_view line : split(message, '\n')) to_standard_error(fmt("{}: {}\n", label, line));
}

int Console::exit_status_after(std::span<const std::string> errors) {
  for (const std::string& error : errors) tell("error", error);
  return errors.empty() ? 0 : 1;
}

void Console::tell(const Diagnostic& diagnostic) {
  tell(diagnostic.severity == Severity::error ? "error" : "warning", diagnostic.text());
}

Reporter Console::reporter(bool shows_progress) {
  Reporter reporter{.warnings = warnings_, .stop = interruption().get_token()};
  catch_interruptions();
  if (shows_progress) reporter.progress = [this](double done) { show_progress(done); };
  return reporter;
}

void Console::erase_bar() {
  if (std::exchange(has_bar_, false)) to_standard_error("\r\x1b[K");
}

void Console::show_progress(double done) {
  using namespace std::chrono_literals;
  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  done = std::min(done, 1.0);
  time_left_.note(done, std::chrono::duration<double>(now - began_).count());
  if (done <= 0 || now - last_shown_ < (is_terminal_ ? 100ms : 10'000ms)) return;
  last_shown_ = now;
  std::string figures = fmt("{:3.0f}%", 100 * done);
  if (const std::optional<double> left_s = time_left_.seconds()) figures += fmt(", {} left", time_left(*left_s));
  if (!is_terminal_) {
    to_standard_error(fmt("progress: {}\n", figures));
    return;
  }
  constexpr std::size_t width = 30;
  const auto filled = static_cast<std::size_t>(done * width);
  to_standard_error(fmt("\r[{}{}] {}\x1b[K", std::string(filled, '#'), std::string(width - filled, '.'), figures));
  has_bar_ = true;
}

}  // namespace rackcast::cli
