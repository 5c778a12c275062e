#include "climate/metrics/workflow_extent.hpp"

#include <string>

namespace rackcast {

WorkflowExtent::WorkflowExtent(const History& history) : has_member_(history.members.size(), true) {
  if (!history.configuration) return;
  const Configuration& configuration = *history.configuration;
  for (const auto date : read_start_dates(configuration)) dates_.push_back(date_digits(date));
  std::ranges::sort(dates_);
  const std::vector<std::string> members = read_members(configuration);
  if (!members.empty()) std::fill(has_member_.begin() + 1, has_member_.end(), false);
  for (const std::string& member : members) has_member_[history.members.find(member).value_or(0)] = true;
  first_chunk_ = read_first_chunk(configuration);
  last_chunk_ = read_last_chunk(configuration).value_or(INT64_MAX);
}

}  // namespace rackcast
