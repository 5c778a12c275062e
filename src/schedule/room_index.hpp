#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <tuple>
#include <vector>

#include "model/batch_rules.hpp"
#include "schedule/fleet.hpp"
#include "schedule/host_set.hpp"

// Which hosts have room for 16 cores and 64 GiB? No order of the hosts answers that, since those with the most cores
// free may have the least memory. But a policy asks about the same few sizes again and again, and few hosts change in
// between. The index therefore keeps its answer for each size, and a log of the hosts that have changed. To bring an
// answer up to date it looks only at those, so the cost does not grow with the site.

namespace rackcast {

// The hosts that have room for one node of a task.
class RoomIndex {
 public:
  class Answer {
   public:
    [[nodiscard]] const HostSet& hosts() const { return hosts_; }
    [[nodiscard]] std::int64_t count_in(std::uint32_t cluster) const { return counts_[cluster]; }

    // The hosts that the caller has looked at for this size itself, while the answer was out of date.
    std::size_t hosts_searched = 0;

   private:
    friend RoomIndex;
    HostSet hosts_{0};
    std::vector<std::int32_t> counts_;  // By cluster. Empty until the answer is first worked out.
    std::size_t changes_seen_ = 0;
  };

  // At first no host has room.
  RoomIndex(const Fleet& fleet, std::size_t clusters);

  void update(HostId host, const Capacity& room);
  [[nodiscard]] bool has_room(HostId host, const Need& need) const { return rooms_[index_of(host)].suits(need); }

  // The answer for the size of one node, which may be out of date. It lasts until the next call.
  [[nodiscard]] Answer& answer_for(const Need& need);
  // Refreshes the answer if the caller's own searches for its size have cost more than that would. A search often ends
  // at one of the first hosts, and many sizes are asked for only once.
  [[nodiscard]] bool refresh_if_it_pays(Answer& answer, const Need& need) const;
  void refresh(Answer& answer, const Need& need) const;

 private:
  using Size = std::tuple<std::int64_t, std::int64_t, std::int64_t, bool>;

  // The number of hosts that `refresh` would look at.
  [[nodiscard]] std::size_t cost_of_refresh(const Answer& answer) const;

  const Fleet& fleet_;
  std::size_t clusters_;
  std::vector<Capacity> rooms_;  // By host.
  // A ring of the latest changes. An answer that has missed more of them is quicker to make afresh.
  std::vector<HostId> log_;
  std::size_t changes_ = 0;
  boost::unordered_flat_map<Size, Answer> answers_;
};

}  // namespace rackcast
