#pragma once

#include <chrono>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

#include "base/reporter.hpp"
#include "base/time_left.hpp"

namespace rackcast::cli {

// The terminal: results go to standard output; progress, warnings and errors to standard error.
class Console {
 public:
  Console();
  ~Console();
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  // Prints the text as it is, without adding a line end.
  void print(std::string_view text);
  // Each line of the message gets the label: "error: ...".
  void tell(std::string_view label, std::string_view message);
  void tell(const Diagnostic& diagnostic);
  // Tells the errors of a command that has printed its figures in spite of them.
  [[nodiscard]] int exit_status_after(std::span<const std::string> errors);

  [[nodiscard]] Warnings& warnings() { return warnings_; }
  // From here on, the first Ctrl-C or SIGTERM asks the command to stop, and a second ends the process.
  [[nodiscard]] Reporter reporter(bool shows_progress = true);

 private:
  using Clock = std::chrono::steady_clock;

  void show_progress(double done);
  void erase_bar();

  Warnings warnings_;
  std::mutex mutex_;
  bool is_terminal_;
  bool has_bar_ = false;
  Clock::time_point began_ = Clock::now();
  Clock::time_point last_shown_ = began_;
  TimeLeft time_left_;
};

}  // namespace rackcast::cli
