#pragma once

#include <functional>
#include <mutex>
#include <set>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace rackcast {

// Takes warnings from any thread, and passes each distinct one on once.
class Warnings {
 public:
  using Listener = std::function<void(std::string_view)>;

  Warnings() = default;
  explicit Warnings(Listener listener) : listener_(std::move(listener)) {}

  void add(std::string message);
  void add(const Place& place, std::string_view message) { add(place.describe(message)); }
  [[nodiscard]] std::vector<std::string> all() const;

 private:
  Listener listener_;
  mutable std::mutex mutex_;
  std::set<std::string> seen_;
  std::vector<std::string> in_order_;
};

// Hears, from any thread, which share of a command's work is done, from 0 to 1.
using ProgressSink = std::function<void(double)>;

// How a command talks to whoever called it.
struct Reporter {
  Warnings& warnings;
  ProgressSink progress = [](double) {};
  std::stop_token stop;
};

inline void throw_if_stopped(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Stopped();
}

}  // namespace rackcast
