#pragma once

#include <functional>
#include <stop_token>

#include "base/error.hpp"

namespace rackcast {

// Hears, from any thread, which share of a command's work is done, from 0 to 1.
using ProgressSink = std::function<void(double)>;

// Where a command sends its warnings and its progress, and how it learns that it should stop.
struct Reporter {
  Warnings& warnings;
  ProgressSink progress = [](double) {};
  std::stop_token stop;
};

inline void throw_if_stopped(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Stopped();
}

}  // namespace rackcast
