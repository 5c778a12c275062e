#pragma once

#include <cstddef>
#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace rackcast {

// Where an input holds a value. Lines and columns count from 1; 0 is unknown.
struct Place {
  std::string file;
  std::size_t line = 0;
  std::size_t column = 0;

  // "topology.json:7:21: MESSAGE", leaving out what is unknown.
  [[nodiscard]] std::string describe(std::string_view message) const;
};

// A refusal: an input is wrong. It may list several problems, one a line.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message) : std::runtime_error(message) {}
  InputError(const Place& place, std::string_view message) : std::runtime_error(place.describe(message)) {}
};

// A result could not be written.
class WriteError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The user asked to stop.
class Stopped : public std::runtime_error {
 public:
  Stopped() : std::runtime_error("stopped") {}
};

// Gathers refusals, so that a user learns of all problems at once.
class Problems {
 public:
  void add(std::string_view lines);

  // Runs `step`, and keeps its refusal, if any. False if it was refused.
  template <class Step>
  bool attempt(const Step& step) {
    try {
      step();
      return true;
    } catch (const InputError& error) {
      add(error.what());
      return false;
    }
  }

  [[nodiscard]] bool empty() const { return lines_.empty(); }
  void throw_if_any() const;

 private:
  std::vector<std::string> lines_;
  bool has_more_ = false;
};

[[noreturn]] void fail_invariant(std::string_view what, std::source_location location);

// For our own bugs; no input may reach one.
inline void invariant(bool holds, std::string_view what,
                      std::source_location location = std::source_location::current()) {
  if (!holds) [[unlikely]] {
    fail_invariant(what, location);
  }
}

}  // namespace rackcast
