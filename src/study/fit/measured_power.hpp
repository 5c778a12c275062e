#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/reporter.hpp"
#include "base/time.hpp"

namespace rackcast {

// The readings of a power meter.
struct MeasuredPower {
  std::string file;
  std::vector<Millis> times;    // The times count from time zero and ascend. There is at least one.
  std::vector<double> power_w;  // Each power is above 0.
  bool has_dates = false;       // Otherwise the times are bare numbers, whose unit may be mistaken.
};

// `time_zero` is since 1970, and places the readings that have a date.
[[nodiscard]] MeasuredPower read_measured_power(const std::filesystem::path& file, Millis time_zero,
                                                Warnings& warnings);

// Leaves out the readings before time zero and after `end`, with a warning. Refuses if no reading is left.
void keep_within_run(MeasuredPower& measured, Millis time_zero, Millis end, Warnings& warnings);

}  // namespace rackcast
