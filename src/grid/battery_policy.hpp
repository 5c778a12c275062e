#pragma once

#include <cstddef>
#include <cstdint>

#include "base/units.hpp"
#include "model/recent_mean.hpp"
#include "model/topology.hpp"

namespace rackcast {

enum class BatteryState : std::uint8_t { idle, charging, discharging };

// The state of a battery just before some time.
struct BatteryReading {
  BatteryState state = BatteryState::idle;
  Picojoules charge = 0;
  Picojoules charged = 0;  // What it has taken in since time zero, losses included.
  Picojoules delivered = 0;
};

// What a policy that follows the carbon intensity or the price asks of its battery.
struct BatteryRequest {
  bool discharge = false;
  bool charge = false;

  [[nodiscard]] BatteryState state_at(Picojoules held, Picojoules capacity) const {
    if (discharge && held > 0) return BatteryState::discharging;
    return charge && held < capacity ? BatteryState::charging : BatteryState::idle;
  }
};

// The request of such a policy in each row of its trace in turn, from the row at time zero on. Without a trace there
// is one row, which never ends.
class BatteryRequests {
 public:
  BatteryRequests(const Site& site, Millis time_zero);

  [[nodiscard]] BatteryRequest request() const { return request_; }
  // A battery chooses its state anew at the start of a row only if this is so.
  [[nodiscard]] bool has_new_value() const { return has_new_value_; }
  [[nodiscard]] Millis row_end() const {
    return tariff_.trace != nullptr ? tariff_.trace->row_end(row_, time_zero_) : never;
  }
  void next_row();

 private:
  [[nodiscard]] BatteryRequest by_threshold(double value) const;
  [[nodiscard]] BatteryRequest on_row(double value);

  const BatteryPolicy& policy_;
  Tariff tariff_;
  Millis time_zero_;
  RecentMean mean_;
  double previous_;
  std::size_t row_ = 0;
  BatteryRequest request_;
  bool has_new_value_ = true;
};

// Refuses a battery that has chosen its state so often that its settings must be a mistake.
void refuse_restless_battery(const Battery& battery, std::size_t choices);

}  // namespace rackcast
