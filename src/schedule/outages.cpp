#include "schedule/outages.hpp"

#include <algorithm>
#include <boost/random/gamma_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_int_distribution.hpp>
#include <cmath>
#include <random>

#include "base/random.hpp"
#include "base/units.hpp"

namespace rackcast {

// Times and victims have a stream each, so that the times do not depend on the number of hosts.
class OutageStream::Draws {
 public:
  explicit Draws(std::int64_t seed)
      : times_(stream_seed(seed, Chance::outage_times)), victims_(stream_seed(seed, Chance::outage_victims)) {}

  Outage outage(const SampledFailures& model) {
    const double wait_ms = std::floor((draw(model.wait_hours) * in_ms(one_hour)) + 0.5);
    const double length_ms = std::floor(draw(model.length_hours) * in_ms(one_hour));
    return {.wait = millis_or_never(std::max(1.0, wait_ms)),
            .length = millis_or_never(std::max(0.0, length_ms)),
            .intensity = std::min(1.0, std::max(0.0, draw(model.intensity)))};
  }

  // Rounds up with the probability of the fraction, so that the mean is `hosts`.
  std::int64_t round_by_chance(double hosts) {
    const double whole = std::floor(hosts);
    return static_cast<std::int64_t>(whole) + (uniform_from(victims_) <= hosts - whole ? 1 : 0);
  }

  std::vector<HostId> victims(std::size_t count, std::size_t host_count) {
    while (shuffled_.size() < host_count) shuffled_.push_back(id_at<HostId>(shuffled_.size()));
    for (std::size_t taken = 0; taken < count && count < host_count; ++taken) {
      const boost::random::uniform_int_distribution<std::size_t> remaining(taken, host_count - 1);
      std::swap(shuffled_[taken], shuffled_[remaining(victims_)]);
    }
    std::vector<HostId> hit(shuffled_.begin(), shuffled_.begin() + static_cast<std::ptrdiff_t>(count));
    std::ranges::sort(hit);
    return hit;
  }

 private:
  // Draws a number above 0 and at most 1.
  static double uniform_from(std::mt19937_64& stream) { return static_cast<double>((stream() >> 11U) + 1) * 0x1p-53; }
  double uniform() { return uniform_from(times_); }
  double normal() { return boost::random::normal_distribution<double>()(times_); }

  double draw(const Sampler& sampler) {
    const auto [law, first, second] = sampler;
    switch (law) {
      case Law::constant:
        return first;
      case Law::uniform:
        return std::lerp(first, second, uniform());
      case Law::exponential:
        return -first * std::log(uniform());
      case Law::normal:
        return first + (second * normal());
      case Law::log_normal:
        return std::exp(first + (second * normal()));
      case Law::pareto:
        return first * std::pow(uniform(), -1 / second);
      case Law::weibull:
        return second * std::pow(-std::log(uniform()), 1 / first);
      case Law::gamma:
        // Beyond this shape the spread is below a double's precision, and the sampler's arithmetic overflows.
        return first > 1e30 ? first * second : boost::random::gamma_distribution<double>(first, second)(times_);
    }
    std::unreachable();
  }

  std::mt19937_64 times_;
  std::mt19937_64 victims_;
  std::vector<HostId> shuffled_;
};

OutageStream::OutageStream(const FailureModel& model, std::size_t hosts, std::int64_t seed)
    : model_(model),
      host_count_(hosts),
      rounds_by_chance_(outages_round_to_no_host(model, hosts)),
      draws_(std::make_unique<Draws>(seed)) {}

OutageStream::~OutageStream() = default;

std::optional<Outage> OutageStream::next_row() {
  if (const auto* sampled = std::get_if<SampledFailures>(&model_)) return draws_->outage(*sampled);
  const auto* traced = std::get_if<TracedFailures>(&model_);
  if (traced == nullptr || traced->rows->empty()) return std::nullopt;
  const std::size_t rows = traced->rows->size();
  if (rows_played_ == rows && !traced->repeat) return std::nullopt;
  const auto first = static_cast<std::size_t>(static_cast<double>(rows) * traced->start_point);
  return (*traced->rows)[(first + rows_played_++) % rows];
}

std::optional<TimedOutage> OutageStream::next() {
  const std::optional<Outage> row = next_row();
  if (!row) return std::nullopt;
  const Millis start = later_by(last_end_, row->wait);
  last_end_ = later_by(start, row->length);
  if (start == never) return std::nullopt;
  const double hosts = static_cast<double>(host_count_) * row->intensity;
  const auto count =
      static_cast<std::size_t>(rounds_by_chance_ ? draws_->round_by_chance(hosts) : round_half_up(hosts));
  return TimedOutage{start, last_end_, draws_->victims(count, host_count_)};
}

}  // namespace rackcast
