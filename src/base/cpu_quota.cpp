#include "base/cpu_quota.hpp"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace rackcast {
namespace {

// Version 2 of control groups has "QUOTA PERIOD" in one file, and version 1 has a file for each. Without a limit, the
// quota is "max" or -1.
std::optional<std::size_t> cores_of_group(const std::filesystem::path& group) {
  std::int64_t quota_us = 0;
  std::int64_t period_us = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota_us >> period_us)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota_us;
    std::ifstream(group / "cpu.cfs_period_us") >> period_us;
  }
  if (quota_us <= 0 || period_us <= 0) return std::nullopt;
  return static_cast<std::size_t>(((quota_us - 1) / period_us) + 1);
}

}  // namespace

std::optional<std::size_t> cores_of_cpu_quota(const std::filesystem::path& root) {
  std::optional<std::size_t> least;
  std::ifstream memberships(root / "proc/self/cgroup");
  // A line is "NUMBER:CONTROLLERS:PATH". The line of version 2 names no controller.
  for (std::string line; std::getline(memberships, line);) {
    const std::vector<std::string_view> fields = split(line, ':');
    if (fields.size() < 3) continue;
    const std::string_view controllers = fields[1];
    if (!controllers.empty() && !std::ranges::contains(split(controllers, ','), std::string_view("cpu"))) continue;
    // The quota of every group on the way down holds too. A container sees its own group as the top one.
    std::filesystem::path group = root / "sys/fs/cgroup" / controllers;
    const std::string_view path = std::string_view(line).substr(fields[0].size() + controllers.size() + 2);
    for (const std::string_view part : split(path, '/')) {
      group /= part;
      if (const auto cores = cores_of_group(group)) least = std::min(least.value_or(*cores), *cores);
    }
  }
  return least;
}

}  // namespace rackcast
