#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "climate/forecast/forecast.hpp"

// All of `forecast` but its printing, for the program and for Python.
namespace rackcast::cli {

[[nodiscard]] std::vector<Option> forecast_call_options();

// `show` gets the figures before any file is written. Returns the errors in spite of which they hold.
[[nodiscard]] std::vector<std::string> call_forecast(const Arguments& arguments, const Reporter& reporter,
                                                     const std::function<void(const Forecast&)>& show);

}  // namespace rackcast::cli
