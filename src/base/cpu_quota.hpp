#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace rackcast {

// The cores' worth of CPU time that the control groups of this process allow, rounded up. Containers are limited so,
// while their affinity mask shows every core of the machine. Empty if there is no quota. Tests give another `root`.
[[nodiscard]] std::optional<std::size_t> cores_of_cpu_quota(const std::filesystem::path& root = "/");

}  // namespace rackcast
