#pragma once

#include <set>
#include <string>

#include "base/sinks.hpp"
#include "climate/forecast/request.hpp"

namespace rackcast {

// The names that some variant has, in upper case.
struct NamesInUse {
  std::set<std::string> sections;
  std::set<std::string> platforms;  // Of those sections.
};

// Warns of each option that cannot have the effect that its user probably expects.
void warn_of_idle_options(const ForecastRequest& request, const NamesInUse& names, Warnings& warnings);

}  // namespace rackcast
