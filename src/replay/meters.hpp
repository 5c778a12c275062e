#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "replay/meter.hpp"

namespace rackcast {

// A list of meters that are all set at once. They are kept in columns, so that this is vector code.
class Meters {
 public:
  // Inserts a meter that has measured nothing yet.
  void insert(std::size_t index);
  void erase(std::size_t index);

  // These two do for one meter what the functions of `Meter` do.
  void follow(std::size_t index, std::span<const Fragment> fragments, Millis origin, double most_mhz);
  [[nodiscard]] Reading read(std::size_t index, Millis now);

  void set(Millis now, std::span<const double> demands_mhz, std::span<const double> usages_mhz);

 private:
  // A time is below 2^53 ms, and so exact as a double.
  enum Part : std::size_t { demand_mhz, usage_mhz, used, missed, since_ms, used_when_read, missed_when_read, parts };

  [[nodiscard]] Meter get(std::size_t index) const;
  void put(std::size_t index, const Meter& meter);
  [[nodiscard]] double* column(std::size_t part) { return values_.data() + (part * capacity_); }
  [[nodiscard]] double at(Part part, std::size_t index) const { return values_[(part * capacity_) + index]; }

  std::vector<double> values_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace rackcast
