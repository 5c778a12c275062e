#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "engine/schedule.hpp"

namespace rackcast {

// A schedule sorted by host. A *visit* is the stay of one attempt on one host.
class AttemptsByHost {
 public:
  AttemptsByHost(const Schedule& schedule, std::size_t hosts);

  // Visits are numbered through all hosts.
  [[nodiscard]] std::size_t first_visit(HostId host) const { return visit_offsets_[index_of(host)]; }
  // The attempts on the host, in order of placement.
  [[nodiscard]] std::span<const AttemptId> visits(HostId host) const { return part(visits_, visit_offsets_, host); }
  [[nodiscard]] std::span<const HostChange> changes(HostId host) const { return part(changes_, change_offsets_, host); }
  [[nodiscard]] bool is_untouched(HostId host) const { return visits(host).empty() && changes(host).empty(); }

 private:
  template <class Item>
  static std::span<const Item> part(const std::vector<Item>& items, const std::vector<std::size_t>& offsets,
                                    HostId host) {
    return std::span(items).subspan(offsets[index_of(host)], offsets[index_of(host) + 1] - offsets[index_of(host)]);
  }

  std::vector<std::size_t> visit_offsets_;
  std::vector<AttemptId> visits_;
  std::vector<std::size_t> change_offsets_;
  std::vector<HostChange> changes_;
};

}  // namespace rackcast
