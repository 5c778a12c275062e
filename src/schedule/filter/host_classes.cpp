#include "schedule/filter/host_classes.hpp"

namespace rackcast {

HostClasses::Key HostClasses::key_of(std::uint32_t kind, const HostStatus& status) {
  return {kind, status.reserved, status.tasks, status.power};
}

void HostClasses::update(HostId host, std::uint32_t kind, const HostStatus& status, const Resources& room) {
  Places::iterator& place = place_of_host_[index_of(host)];
  if (place != places_.end()) {
    Class& left = classes_[place->second];
    left.hosts.erase(host);
    if (left.hosts.empty()) {
      places_.at(key_of(classes_.back().kind, classes_.back().status)) = place->second;
      std::swap(left, classes_.back());
      classes_.pop_back();
      places_.erase(place);
    }
    place = places_.end();
  }
  if (room.has_negative_part()) return;
  place = places_.try_emplace(key_of(kind, status), classes_.size()).first;
  if (place->second == classes_.size()) classes_.push_back({kind, status, room});
  std::set<HostId>& hosts = classes_[place->second].hosts;
  hosts.insert(hosts.end(), host);
}

}  // namespace rackcast
