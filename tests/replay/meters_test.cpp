#include "replay/meters.hpp"

#include <gtest/gtest.h>

#include <tuple>
#include <vector>

#include "base/random.hpp"

namespace rackcast::testing {
namespace {

auto values_of(const Reading& reading) {
  return std::tuple(reading.demand_mhz, reading.usage_mhz, reading.used_mhz_ms, reading.missed_mhz_ms);
}

TEST(Meters, GiveTheBitsOfSingleMeters) {
  Meters meters;
  std::vector<Meter> plain;
  SplitMix64 random(3);
  const auto amount_mhz = [&] { return static_cast<double>(random() % 3000) / 7; };
  for (Millis now{0}; now < one_hour; now += Millis{random() % 5000}) {
    const std::size_t place = random() % (plain.size() + 1);
    if (place < plain.size() && random() % 40 < plain.size()) {
      ASSERT_EQ(values_of(meters.read(place, now)), values_of(plain[place].read(now)));
      meters.erase(place);
      plain.erase(plain.begin() + static_cast<std::ptrdiff_t>(place));
    } else {
      meters.insert(place);
      plain.emplace(plain.begin() + static_cast<std::ptrdiff_t>(place));
    }
    std::vector<double> demands_mhz;
    std::vector<double> usages_mhz;
    for (Meter& meter : plain) {
      demands_mhz.push_back(random() % 4 == 0 ? amount_mhz() : meter.demand_mhz());
      usages_mhz.push_back(random() % 4 == 0 ? amount_mhz() : meter.usage_mhz());
      meter.set(now, demands_mhz.back(), usages_mhz.back());
    }
    meters.set(now, demands_mhz, usages_mhz);
    if (place < plain.size()) {
      ASSERT_EQ(values_of(meters.read(place, now + one_ms)), values_of(plain[place].read(now + one_ms)));
    }
  }
}

}  // namespace
}  // namespace rackcast::testing
