#pragma once

#include <nanobind/nanobind.h>

#include <string>

#include "study/own_policy.hpp"

namespace rackcast::python {

// A generator function as a batch policy, or a plain function as the order of its queue. Its runs are handed to the
// thread that made the call, which holds the GIL for them: asking for it at each instant would wait a switch interval
// for every other busy thread.
class FunctionPolicy final : public OwnPolicy {
 public:
  enum class Role { policy, order };

  // `call` is the `Call` of `_calls.py`. Both objects are borrowed.
  FunctionPolicy(std::string name, Role role, nanobind::handle function, nanobind::handle call)
      : name_(std::move(name)), role_(role), function_(function), call_(call) {}

  [[nodiscard]] Schedule schedule(const Scenario& scenario, const ScheduleInput& input, const Json& params,
                                  const Reporter& reporter) const override;

 private:
  [[nodiscard]] Schedule schedule_here(const Scenario& scenario, const ScheduleInput& input, const Json& params,
                                       const Reporter& reporter) const;

  std::string name_;
  Role role_;
  nanobind::handle function_;
  nanobind::handle call_;
};

}  // namespace rackcast::python
