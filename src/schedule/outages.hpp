#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "base/ids.hpp"
#include "model/failures.hpp"

namespace rackcast {

struct TimedOutage {
  Millis start;
  Millis end;                 // May be `never`.
  std::vector<HostId> hosts;  // In host order.
};

// The outages of a run, one after the other. They depend on nothing but the arguments.
class OutageStream {
 public:
  OutageStream(const FailureModel& model, std::size_t hosts, std::int64_t seed);
  ~OutageStream();
  OutageStream(const OutageStream&) = delete;
  OutageStream& operator=(const OutageStream&) = delete;

  [[nodiscard]] std::optional<TimedOutage> next();

 private:
  class Draws;

  [[nodiscard]] std::optional<Outage> next_row();

  FailureModel model_;
  std::size_t host_count_;
  bool rounds_by_chance_;
  std::unique_ptr<Draws> draws_;
  std::size_t rows_played_ = 0;
  Millis last_end_{0};
};

}  // namespace rackcast
