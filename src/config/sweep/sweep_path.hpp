#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "config/schema/schema.hpp"
#include "io/json/json.hpp"

namespace rackcast {

// "hosts", "hosts[2]" or "hosts[*]".
struct SweepStep {
  static constexpr std::size_t every_entry = SIZE_MAX;

  const ObjectSchema* owner = nullptr;
  const Key* key = nullptr;
  std::optional<std::size_t> entry;
  bool operator==(const SweepStep&) const = default;
};

// The first step is a key of `scenario_schema`. Throws an InputError whose message goes on after the path.
[[nodiscard]] std::vector<SweepStep> parse_sweep_path(std::string_view text);

// What became of a value that was to be set.
struct PatchOutcome {
  bool has_landed = false;
  std::string other_type;     // The type of an object that has no such key.
  std::string missing_entry;  // Why an index leads nowhere.
};

// A copy of an object's settings, with the value at the end of the steps. Null removes a key or a list's entry.
// An object on the way is made if it is absent, but not if it is null or false.
[[nodiscard]] Json patched(const Json& object, std::span<const SweepStep> steps, const Json& value,
                           PatchOutcome& outcome);

}  // namespace rackcast
