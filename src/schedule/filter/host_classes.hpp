#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <tuple>
#include <vector>

#include "schedule/filter/eligibility.hpp"

namespace rackcast {

// The hosts that have room, grouped so that those of a class pass the same filters and get the same score.
class HostClasses {
 public:
  struct Class {
    std::uint32_t kind;  // As `Zones` numbers them.
    HostStatus status;
    Resources room;
    std::set<HostId> hosts;  // Never empty.
  };

  explicit HostClasses(std::size_t hosts) : place_of_host_(hosts, places_.end()) {}
  HostClasses(const HostClasses&) = delete;
  HostClasses& operator=(const HostClasses&) = delete;

  void update(HostId host, std::uint32_t kind, const HostStatus& status, const Resources& room);
  // The order of the classes has no effect on a placement.
  [[nodiscard]] std::span<const Class> all() const { return classes_; }

 private:
  using Key = std::tuple<std::uint32_t, Resources, std::int32_t, PowerState>;
  using Places = std::map<Key, std::size_t>;

  [[nodiscard]] static Key key_of(std::uint32_t kind, const HostStatus& status);

  std::vector<Class> classes_;
  Places places_;
  std::vector<Places::iterator> place_of_host_;
};

}  // namespace rackcast
