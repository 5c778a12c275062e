#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/random.hpp"
#include "model/partitions.hpp"
#include "schedule/filter/eligibility.hpp"
#include "schedule/filter/host_classes.hpp"
#include "schedule/filter/host_index.hpp"
#include "schedule/filter/host_lottery.hpp"
#include "schedule/filter/zones.hpp"

namespace rackcast {

// For each site, whether a task may use it. Empty allows all.
using SiteMask = std::span<const std::uint8_t>;

// Chooses hosts by a policy's filters and weighers.
class Placement {
 public:
  Placement(const ScheduleInput& input, const FilterPolicy& policy, const Fleet& fleet);

  void on_host_changed(HostId host);

  // One host for each node, valid until the next call. Empty when there is no room now.
  [[nodiscard]] std::span<const HostId> choose(const Task& task, SiteMask sites);
  // False only if `choose` would find no hosts for any task with this need and binding, nor for one with more memory.
  [[nodiscard]] bool may_have_room(const Need& need, std::int32_t binding, SiteMask sites);
  [[nodiscard]] std::int32_t binding_of(const Task& task) const { return partitions_.binding(task); }
  [[nodiscard]] bool fits_empty_topology(const Task& task) const;
  // The least speedup of the hosts that could hold the task, or of all hosts if none could.
  [[nodiscard]] double least_speedup_for(const Task& task) const;

 private:
  template <class Visit>
  void for_each_eligible(const Task& task, SiteMask sites, const Visit& visit);
  template <class Visit>
  void merge_zones(const Resources& wanted, const Visit& visit);
  [[nodiscard]] bool may_use(std::int32_t binding, SiteMask sites, std::uint32_t cluster) const;
  void refresh_index(std::int64_t wanted_cores);
  void find_open_zones(const Task& task, SiteMask sites);
  [[nodiscard]] std::size_t draw_below(std::size_t count);
  void draw_one(const Task& task, SiteMask sites, HostLottery& lottery);
  void score_classes(const Task& task, SiteMask sites);
  void choose_one(const Task& task, SiteMask sites);
  void choose_many(const Task& task, SiteMask sites);

  const ScheduleInput& input_;
  const FilterPolicy& policy_;
  const Fleet& fleet_;
  Eligibility eligibility_;
  Partitions partitions_;
  Zones zones_;
  std::optional<SplitMix64> draws_;  // Seeded at the first draw, since most policies do not read the seed.

  // With several weighers a host's score depends on the others, so there is no lasting order, only classes.
  std::optional<HostIndex> index_;
  std::optional<HostClasses> classes_;
  std::optional<HostLottery> lottery_;  // For draws among many hosts that no weigher ranks.
  std::vector<HostId> stale_;
  std::vector<std::uint8_t> is_stale_;
  std::int64_t fewest_cores_ = INT64_MAX;  // A host with less room than any task needs stays out of the index.

  // An eligible class, at the first of its hosts that has not been visited.
  struct Candidate {
    Rank rank;
    const HostClasses::Class* of_class;
    std::set<HostId>::const_iterator host;
  };
  std::vector<Candidate> candidates_;
  std::vector<std::uint32_t> open_zones_;  // Those that the task at hand may use.
  std::vector<Rank> fronts_;               // The best host of each of them that has not been visited.
  std::vector<HostId> chosen_;
  std::vector<std::int32_t> found_in_cluster_;
};

}  // namespace rackcast
