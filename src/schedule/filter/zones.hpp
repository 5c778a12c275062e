#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/partitions.hpp"
#include "schedule/filter/eligibility.hpp"

namespace rackcast {

// Sorts the hosts by all that never changes. A *zone* holds the hosts that every task treats alike apart from their
// room: they have the same partition, follow the same trace, and suit the same tasks. A task may use a whole zone or
// none of it, so a search need not pass over the hosts of the others. Most topologies are a single zone.
class Zones {
 public:
  // One entry of the topology, which stands for all hosts of a zone or a stock.
  using Sample = const ScheduleInput::Group*;

  // The hosts of one cluster that are of one kind.
  struct Stock {
    Sample sample;
    std::int64_t hosts = 0;
  };

  // The input must outlive it.
  Zones(const ScheduleInput& input, const Partitions& partitions, const Eligibility& eligibility);

  [[nodiscard]] std::span<const Sample> all() const { return samples_; }
  [[nodiscard]] std::uint32_t zone_of(HostId host) const { return zone_of_kind_[kind_of(host)]; }
  // Hosts of one kind lie in one zone, and filters and weighers cannot tell them apart while they hold the same.
  [[nodiscard]] std::uint32_t kind_of(HostId host) const { return kind_of_host_[index_of(host)]; }
  // In the order of the clusters.
  [[nodiscard]] std::span<const Stock> stocks() const { return stocks_; }

 private:
  std::vector<Sample> samples_;
  std::vector<std::uint32_t> zone_of_kind_;
  std::vector<std::uint32_t> kind_of_host_;
  std::vector<Stock> stocks_;
};

}  // namespace rackcast
