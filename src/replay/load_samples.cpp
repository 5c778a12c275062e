#include "replay/load_samples.hpp"

#include <algorithm>
#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>
#include <numeric>

#include "base/reporter.hpp"
#include "replay/host_replay.hpp"
#include "replay/steps.hpp"

namespace rackcast {

// Fills the list of distinct loads.
class LoadSamples::LoadNumbering {
 public:
  explicit LoadNumbering(LoadSamples& samples) : samples_(samples) {
    samples.loads_ = {0};
    samples.first_times_ = {0};
  }

  LoadChange change_to(double load, std::uint32_t time) {
    const auto [known, is_new] = indexes_.try_emplace(load, static_cast<std::uint32_t>(samples_.loads_.size()));
    if (is_new) {
      samples_.loads_.push_back(load);
      samples_.first_times_.push_back(time);
    }
    samples_.first_times_[known->second] = std::min(samples_.first_times_[known->second], time);
    return {time, known->second};
  }

 private:
  LoadSamples& samples_;
  boost::unordered_flat_map<double, std::uint32_t> indexes_{{0.0, 0U}};
};

// Plays one host after another, and looks at it only at the first time after each of its changes.
class LoadSamples::Sampler {
 public:
  Sampler(LoadSamples& samples, const Schedule& schedule, const Topology& topology, std::span<const Millis> times)
      : samples_(samples),
        times_(times),
        attempts_by_host_(schedule, topology.host_count()),
        setting_{schedule, attempts_by_host_, topology, Millis{0}},
        changes_(times.size()) {}

  void add_site(const Site& site, const std::stop_token& stop) {
    for (const HostGroup& group : groups_in(setting_.topology, site.hosts)) {
      for (std::uint32_t host = group.hosts.first; host < group.hosts.end(); ++host) {
        throw_if_stopped(stop);
        add_host(HostId{host}, group, site.pue);
      }
    }
    Draw sum;
    for (std::size_t time = 0; time < times_.size(); ++time) {
      sum.add_change({}, std::exchange(changes_[time], {}));
      samples_.power_w_[time] += site.pue * in_watts(sum.power);
      samples_.other_power_w_[time] += site.pue * in_watts(sum.other_power);
      samples_.powered_hosts_[time] += site.pue * static_cast<double>(sum.powered_hosts);
    }
  }

 private:
  struct Draw {
    Nanowatts power = 0;
    Nanowatts other_power = 0;
    std::int64_t powered_hosts = 0;

    void add_change(const Draw& before, const Draw& after) {
      power += after.power - before.power;
      other_power += after.other_power - before.other_power;
      powered_hosts += after.powered_hosts - before.powered_hosts;
    }
  };

  static Draw draw_of(const HostReplay& host) {
    if (!host.is_powered()) return {host.power_nw(), host.power_nw(), 0};
    return {host.power_nw(), to_nanowatts(host.gpus_power_w()), 1};
  }

  void add_host(HostId id, const HostGroup& group, double pue) {
    HostReplay host(setting_, id, group);
    HostCourse course{pue, {}};
    Draw draw;
    double load = 0;
    for (std::size_t time = 0; time < times_.size(); time = first_time_after(host.next_change(), time + 1)) {
      host.advance(times_[time], unwanted_changes_);
      const Draw draw_before = std::exchange(draw, draw_of(host));
      changes_[time].add_change(draw_before, draw);
      const double load_before = std::exchange(load, host.cpu_usage_mhz() / group.hardware.cpu.device_mhz());
      if (load != load_before) course.changes.push_back(numbering_.change_to(load, static_cast<std::uint32_t>(time)));
    }
    course.changes.shrink_to_fit();
    if (!course.changes.empty()) samples_.courses_.push_back(std::move(course));
  }

  [[nodiscard]] std::size_t first_time_after(Millis change, std::size_t from) const {
    if (from == times_.size() || times_[from] > change) return from;
    return static_cast<std::size_t>(std::ranges::upper_bound(times_.subspan(from), change) - times_.begin());
  }

  LoadSamples& samples_;
  std::span<const Millis> times_;
  AttemptsByHost attempts_by_host_;
  HostReplay::Setting setting_;
  std::array<Millis, 1> only_breakpoint_{never};
  PowerChanges unwanted_changes_{only_breakpoint_};
  std::vector<Draw> changes_;  // The changes of the current site's draw, at each time.
  LoadNumbering numbering_{samples_};
};

LoadSamples::LoadSamples(const Schedule& schedule, const Topology& topology, std::span<const Millis> times,
                         const std::stop_token& stop)
    : power_w_(times.size()), powered_hosts_(times.size()), other_power_w_(times.size()) {
  Sampler sampler(*this, schedule, topology, times);
  for (const Site& site : topology.sites) sampler.add_site(site, stop);
}

std::vector<double> LoadSamples::sum_over_hosts(const std::function<double(double)>& curve, std::size_t count) const {
  std::vector<double> values(loads_.size());
  for (std::size_t load = 1; load < loads_.size(); ++load) {
    if (first_times_[load] < count) values[load] = curve(loads_[load]);
  }
  std::vector<double> sums(count);
  for (const HostCourse& course : courses_) {
    const double pue = course.pue;
    double before = 0;
    for (const LoadChange change : course.changes) {
      if (change.time >= count) break;
      sums[change.time] += pue * (values[change.load] - before);
      before = values[change.load];
    }
  }
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  return sums;
}

LoadSamples LoadSamples::with_rounded_loads() const {
  constexpr int kept_bits = 13;
  LoadSamples rounded = *this;
  LoadNumbering numbering(rounded);
  for (HostCourse& course : rounded.courses_) {
    for (LoadChange& change : course.changes) {
      int exponent = 0;
      const double digits = std::round(std::ldexp(std::frexp(loads_[change.load], &exponent), kept_bits));
      change = numbering.change_to(std::ldexp(digits, exponent - kept_bits), change.time);
    }
  }
  return rounded;
}

double LoadSamples::highest_load(std::size_t count) const {
  double highest = 0;
  for (std::size_t load = 1; load < loads_.size(); ++load) {
    if (first_times_[load] < count) highest = std::max(highest, loads_[load]);
  }
  return highest;
}

}  // namespace rackcast
