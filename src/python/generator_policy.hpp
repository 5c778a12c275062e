#pragma once

#include <nanobind/nanobind.h>

#include <string>

#include "study/own_policy.hpp"

namespace rackcast::python {

// A generator function as a batch policy. Its runs are handed to the thread that made the call, which holds the GIL
// for them: asking for it at each instant would wait a switch interval for every other busy thread.
class GeneratorPolicy final : public OwnPolicy {
 public:
  // `call` is the `Call` of `_calls.py`. Both objects are borrowed.
  GeneratorPolicy(std::string name, nanobind::handle function, nanobind::handle call)
      : name_(std::move(name)), function_(function), call_(call) {}

  [[nodiscard]] Schedule schedule(const Scenario& scenario, const ScheduleInput& input,
                                  const Reporter& reporter) const override;

 private:
  [[nodiscard]] Schedule schedule_here(const Scenario& scenario, const ScheduleInput& input,
                                       const Reporter& reporter) const;

  std::string name_;
  nanobind::handle function_;
  nanobind::handle call_;
};

}  // namespace rackcast::python
