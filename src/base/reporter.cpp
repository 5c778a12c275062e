#include "base/reporter.hpp"

namespace rackcast {

void Warnings::add(std::string message) {
  const std::scoped_lock lock(mutex_);
  if (!seen_.insert(message).second) return;
  if (listener_) listener_(message);
  in_order_.push_back(std::move(message));
}

std::vector<std::string> Warnings::all() const {
  const std::scoped_lock lock(mutex_);
  return in_order_;
}

}  // namespace rackcast
