#include "replay/meters.hpp"

#include <algorithm>

#include "base/vector_code.hpp"

namespace rackcast {
namespace {

// `Meter::set` without a branch: a meter whose rates stay settles no time.
RACKCAST_ALSO_FOR_AVX2 void set_meters(double now_ms, std::size_t count, const double* __restrict new_demands_mhz,
                                       const double* __restrict new_usages_mhz, double* __restrict demands_mhz,
                                       double* __restrict usages_mhz, double* __restrict used_mhz_ms,
                                       double* __restrict missed_mhz_ms, double* __restrict since_ms) {
  for (std::size_t index = 0; index < count; ++index) {
    const double since = since_ms[index];
    const double if_demand_changes = new_demands_mhz[index] != demands_mhz[index] ? now_ms : since;
    const double until = new_usages_mhz[index] != usages_mhz[index] ? now_ms : if_demand_changes;
    since_ms[index] = until;
    used_mhz_ms[index] += usages_mhz[index] * (until - since);
    missed_mhz_ms[index] += (demands_mhz[index] - usages_mhz[index]) * (until - since);
    demands_mhz[index] = new_demands_mhz[index];
    usages_mhz[index] = new_usages_mhz[index];
  }
}

}  // namespace

void Meters::insert(std::size_t index) {
  if (size_ == capacity_) {
    const std::size_t capacity = std::max<std::size_t>(1, 2 * capacity_);
    std::vector<double> values(parts * capacity);
    for (std::size_t part = 0; part < parts; ++part) std::copy_n(column(part), size_, &values[part * capacity]);
    values_.swap(values);
    capacity_ = capacity;
  }
  for (std::size_t part = 0; index < size_ && part < parts; ++part) {
    std::copy_backward(column(part) + index, column(part) + size_, column(part) + size_ + 1);
  }
  ++size_;
  put(index, Meter{});
}

void Meters::erase(std::size_t index) {
  --size_;
  for (std::size_t part = 0; index < size_ && part < parts; ++part) {
    std::copy(column(part) + index + 1, column(part) + size_ + 1, column(part) + index);
  }
}

Meter Meters::get(std::size_t index) const {
  Meter meter;
  meter.demand_mhz_ = at(demand_mhz, index);
  meter.usage_mhz_ = at(usage_mhz, index);
  meter.used_mhz_ms_ = at(used, index);
  meter.missed_mhz_ms_ = at(missed, index);
  meter.since_ = Millis{static_cast<Millis::rep>(at(since_ms, index))};
  meter.used_when_read_ = at(used_when_read, index);
  meter.missed_when_read_ = at(missed_when_read, index);
  return meter;
}

void Meters::put(std::size_t index, const Meter& meter) {
  column(demand_mhz)[index] = meter.demand_mhz_;
  column(usage_mhz)[index] = meter.usage_mhz_;
  column(used)[index] = meter.used_mhz_ms_;
  column(missed)[index] = meter.missed_mhz_ms_;
  column(since_ms)[index] = in_ms(meter.since_);
  column(used_when_read)[index] = meter.used_when_read_;
  column(missed_when_read)[index] = meter.missed_when_read_;
}

void Meters::follow(std::size_t index, std::span<const Fragment> fragments, Millis origin, double most_mhz) {
  Meter meter = get(index);
  meter.follow(fragments, origin, most_mhz);
  put(index, meter);
}

Reading Meters::read(std::size_t index, Millis now) {
  Meter meter = get(index);
  const Reading reading = meter.read(now);
  put(index, meter);
  return reading;
}

void Meters::set(Millis now, std::span<const double> demands_mhz, std::span<const double> usages_mhz) {
  if (size_ == 0) return;
  set_meters(in_ms(now), size_, demands_mhz.data(), usages_mhz.data(), column(demand_mhz), column(usage_mhz),
             column(used), column(missed), column(since_ms));
}

}  // namespace rackcast
