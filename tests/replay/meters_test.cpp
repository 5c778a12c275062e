#include "replay/meters.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <span>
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

TEST(Meter, FollowsFragmentsAsItWouldBeSetForEach) {
  constexpr double most_mhz = 300;
  constexpr Millis origin{777};
  SplitMix64 random(4);
  // The demands are few, so that neighbours are often equal, and some are above what the task can get.
  std::vector<Fragment> fragments;
  for (Millis end{1000}; end < one_hour; end += Millis{1 + (random() % 5000)}) {
    fragments.push_back({end, static_cast<double>(random() % 6) * 500 / 7});
  }
  Meter plain;
  const auto set = [&](Millis now, double demand_mhz) { plain.set(now, demand_mhz, std::min(demand_mhz, most_mhz)); };
  set(origin, fragments[0].cpu_mhz);
  Meter meter = plain;
  for (std::size_t first = 0, count = 0; first + 20 < fragments.size(); first += count) {
    count = 1 + (random() % 19);
    for (std::size_t index = first; index < first + count; ++index) {
      set(origin + fragments[index].end, fragments[index + 1].cpu_mhz);
    }
    meter.follow(std::span(fragments).subspan(first, count + 1), origin, most_mhz);
    const Millis now = origin + fragments[first + count].end;
    ASSERT_EQ(values_of(meter.read(now)), values_of(plain.read(now)));
  }
}

}  // namespace
}  // namespace rackcast::testing
