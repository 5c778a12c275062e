#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/reporter.hpp"
#include "base/time.hpp"
#include "io/json/json.hpp"
#include "twin/site/nodes.hpp"

namespace rackcast {

// A slurm.conf, and the dumps of sacctmgr that go with it.
struct SiteFiles {
  std::filesystem::path conf;
  std::optional<std::filesystem::path> associations;
  std::optional<std::filesystem::path> qos;
  std::optional<std::filesystem::path> reservations;
  std::optional<std::filesystem::path> events;
  bool is_strict = false;  // Refuses what is not modelled.
};

// A site as its own files describe it: one cluster, whose partitions are in the policy.
struct SlurmSite {
  std::string name;  // Of the cluster. No entry has the same.
  std::vector<NodeEntry> entries;
  std::vector<std::pair<std::string, std::size_t>> partitions;  // The name of each, and its number of nodes.
  // As in an experiment. Its values know their lines in the site's files, so a refusal of the policy names those.
  Json policy;
  std::vector<std::string> not_modelled;

  [[nodiscard]] std::int64_t hosts() const;
  // The sum of one resource over all nodes, such as `&NodeKind::cores`.
  [[nodiscard]] std::int64_t total(std::int64_t NodeKind::* resource) const;
  // slurm.conf has no speeds and no power, so the power models are left to their defaults.
  [[nodiscard]] Json topology(double core_speed_mhz, double gpu_speed_mhz) const;
};

// `log_end` is the last end of a job in the site's log, if there is one.
[[nodiscard]] SlurmSite read_slurm_site(const SiteFiles& files, std::optional<Millis> log_end,
                                        const Reporter& reporter);

}  // namespace rackcast
