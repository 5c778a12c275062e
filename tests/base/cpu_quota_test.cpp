#include "base/cpu_quota.hpp"

#include <gtest/gtest.h>

#include <optional>

#include "support/scratch.hpp"

namespace rackcast {
namespace {

TEST(CpuQuota, IsTheLeastOnTheWayToTheGroupRoundedUp) {
  const testing::Scratch root;
  root.write("proc/self/cgroup", "0::/pods/one\n");
  root.write("sys/fs/cgroup/pods/one/cpu.max", "max 100000\n");
  EXPECT_EQ(cores_of_cpu_quota(root.path()), std::nullopt);
  root.write("sys/fs/cgroup/pods/cpu.max", "250000 100000\n");
  root.write("sys/fs/cgroup/cpu.max", "800000 100000\n");
  EXPECT_EQ(cores_of_cpu_quota(root.path()), 3U);
}

TEST(CpuQuota, IsFoundInAContainerWithVersionOne) {
  const testing::Scratch root;
  root.write("proc/self/cgroup", "4:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "50000\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cores_of_cpu_quota(root.path()), std::nullopt);
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "100000\n");
  EXPECT_EQ(cores_of_cpu_quota(root.path()), 2U);
}

}  // namespace
}  // namespace rackcast
