#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/reporter.hpp"
#include "cli/command.hpp"
#include "climate/metrics/metrics.hpp"

// All of `metrics` but its printing, for the program and for Python.
namespace rackcast::cli {

[[nodiscard]] std::vector<Option> metrics_call_options();

// `show` gets the figures before any file is written. Returns the errors in spite of which they hold.
[[nodiscard]] std::vector<std::string> call_metrics(const Arguments& arguments, const Reporter& reporter,
                                                    const std::function<void(const Metrics&)>& show);

}  // namespace rackcast::cli
