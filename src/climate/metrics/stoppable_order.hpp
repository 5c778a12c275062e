#pragma once

#include <stop_token>

#include "base/reporter.hpp"

namespace rackcast {

// The order for a sort of millions of jobs, which would otherwise be deaf for seconds.
struct LessUnlessStopped {
  const std::stop_token& stop;

  template <class Value>
  bool operator()(const Value& left, const Value& right) const {
    throw_if_stopped(stop);
    return left < right;
  }
};

}  // namespace rackcast
