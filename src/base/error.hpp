#pragma once

#include <cstddef>
#include <functional>
#include <mutex>
#include <set>
#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// What is wrong with an input is a value: a `Diagnostic`. A reader throws one in an `InputError`, or adds it to a list
// and reads on. It becomes text only to be shown, so no code needs to take a message apart.
//
//   Problems problems;
//   for (const Json& host : hosts) problems.attempt([&] { check_host(host); });
//   problems.throw_if_any();  // One InputError, with the diagnostics of all hosts.

namespace rackcast {

// Where an input holds a value. Lines, columns and rows count from 1, and 0 means unknown.
struct Place {
  std::string file;  // Or the option that gave the value, such as "--min".
  std::size_t line = 0;
  std::size_t column = 0;
  std::size_t row = 0;  // For a Parquet file, which has no lines.

  // "topology.json:7:21: MESSAGE" or "tasks.parquet: row 3: MESSAGE", leaving out what is unknown.
  [[nodiscard]] std::string describe(std::string_view message) const;
  bool operator==(const Place&) const = default;
};

enum class Severity { warning, error };

struct Diagnostic {
  Severity severity = Severity::error;
  Place place;
  std::string message;

  [[nodiscard]] std::string text() const { return place.describe(message); }
  bool operator==(const Diagnostic&) const = default;
};

// A refusal: an input is wrong. It has at least one diagnostic, and `what()` shows each on a line of its own.
class InputError : public std::runtime_error {
 public:
  explicit InputError(std::vector<Diagnostic> diagnostics);
  explicit InputError(const std::string& message) : InputError(Place{}, message) {}
  InputError(const Place& place, std::string_view message);

  [[nodiscard]] const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }
  // The same refusal, with more words at the end of its last message.
  [[nodiscard]] InputError followed_by(std::string_view ending) const;
  // The same refusal as the cause of one at `place`. Each diagnostic then reads "PLACE: INTRODUCTION" and its own text.
  [[nodiscard]] InputError within(const Place& place, std::string_view introduction = {}) const;

 private:
  std::vector<Diagnostic> diagnostics_;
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

// Takes diagnostics from any thread, and keeps each distinct one once, in the order of arrival.
class Diagnostics {
 public:
  // Hears of each diagnostic as it is kept.
  using Listener = std::function<void(const Diagnostic&)>;

  // The diagnostic takes the severity of the list.
  void add(Diagnostic diagnostic);
  void add(const Place& place, std::string_view message) { add({severity_, place, std::string(message)}); }
  void add(std::string_view message) { add(Place{}, message); }

  // Runs `step`, and keeps the diagnostics of its refusal. Returns false if it was refused.
  template <class Step>
  bool attempt(const Step& step) {
    try {
      step();
      return true;
    } catch (const InputError& error) {
      for (const Diagnostic& diagnostic : error.diagnostics()) add(diagnostic);
      return false;
    }
  }

  [[nodiscard]] bool empty() const;
  // The text of each diagnostic.
  [[nodiscard]] std::vector<std::string> all() const;
  void throw_if_any() const;

 protected:
  explicit Diagnostics(Severity severity, Listener listener = {})
      : severity_(severity), listener_(std::move(listener)) {}

 private:
  Severity severity_;
  Listener listener_;
  mutable std::mutex mutex_;
  std::set<std::string> seen_texts_;
  std::vector<Diagnostic> in_order_;
};

// Errors are gathered so that a user learns of all of them at once. Only the first hundred are listed.
struct Problems : Diagnostics {
  Problems() : Diagnostics(Severity::error) {}
};

struct Warnings : Diagnostics {
  Warnings() : Diagnostics(Severity::warning) {}
  explicit Warnings(Listener listener) : Diagnostics(Severity::warning, std::move(listener)) {}
};

[[noreturn]] void fail_invariant(std::string_view what, std::source_location location);

// Stops on a bug of ours, in release builds too. No input may be able to break an invariant.
inline void invariant(bool holds, std::string_view what,
                      std::source_location location = std::source_location::current()) {
  if (!holds) [[unlikely]] {
    fail_invariant(what, location);
  }
}

}  // namespace rackcast
