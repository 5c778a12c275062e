#include "replay/replay.hpp"

#include <algorithm>
#include <memory>
#include <optional>

#include "base/text.hpp"
#include "hosts/power_curve.hpp"
#include "replay/host_replay.hpp"
#include "replay/steps.hpp"
#include "replay/task_rows.hpp"
#include "replay/task_shares.hpp"
#include "replay/windows.hpp"

namespace rackcast {
namespace {

constexpr std::size_t most_bands = 48;
constexpr std::uint32_t most_hosts_per_block = 128;
constexpr std::size_t most_rows_held_twice = 300'000;

// Neighbouring hosts of one site and band, which one thread plays. Blocks depend on the topology alone.
struct Block {
  struct BreakpointChange {
    std::size_t breakpoint;
    PowerChanges::Entry entry;
  };

  HostRange range;
  std::size_t site = 0;
  std::size_t band = 0;
  std::vector<HostReplay> hosts;
  std::vector<double> used_at_bin_ends;         // The CPU work since time zero.
  std::vector<BreakpointChange> power_changes;  // Those of the current window.
  EndedVisits ended;                            // Those of the current window, if the shares of the tasks are wanted.
};

// What the hosts saw at the samples of a window.
struct SampleRows {
  std::vector<Sample> samples;
  std::vector<HostRow> host_rows;  // By sample, then host.
  std::vector<GpuRow> gpu_rows;
  std::vector<TaskRowBuilder::UsagesBySample> usages;  // By block.
};

std::vector<HostRange> bands_of(std::size_t hosts) {
  const std::size_t count = std::min(hosts, most_bands);
  std::vector<HostRange> bands;
  for (std::size_t band = 0; band < count; ++band) {
    const std::size_t first = band * hosts / count;
    bands.push_back(
        {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(((band + 1) * hosts / count) - first)});
  }
  return bands;
}

class Replayer {
 public:
  Replayer(const ReplayRequest& request, ThreadPool& pool, const Reporter& reporter)
      : request_(request),
        schedule_(request.schedule),
        topology_(request.topology),
        pool_(pool),
        reporter_(reporter),
        attempts_by_host_(std::make_shared<const AttemptsByHost>(schedule_, topology_.host_count())),
        setting_{.schedule = schedule_,
                 .attempts_by_host = *attempts_by_host_,
                 .topology = topology_,
                 .time_zero = request.time_zero,
                 .follows_tasks = request.task_rows != nullptr,
                 .totals_work = true} {
    if (request.wants_task_energy || request.wants_task_footprints)
      task_shares_.emplace(schedule_, request.wants_task_footprints);
    if (request.task_rows) task_rows_.emplace(schedule_, request.task_rows, pool);
    result_.heat_map.bands = bands_of(topology_.host_count());
    if (request.bin_width < never) {
      result_.heat_map.bins = static_cast<std::size_t>(round_up(schedule_.end, request.bin_width) / request.bin_width);
    }
    for (const Site& site : topology_.sites) result_.sites.push_back(idle_site(site));
    make_blocks();
  }

  Replay run() && {
    // A GPU adds about half as many values to a row as the row has without.
    const std::size_t rows_per_sample = request_.host_rows ? topology_.host_count() * (2 + most_gpus_) / 2 : 0;
    Windows windows(request_, rows_per_sample);
    while (windows.next(window_)) {
      write_beside([&] { play_window(); });
      std::swap(seen_, to_write_);
      if (to_write_.host_rows.size() > most_rows_held_twice) {
        write_beside([] {});
        std::swap(seen_, to_write_);
      }
      reporter_.progress(in_ms(window_.breakpoints.back()) / in_ms(schedule_.end + one_ms));
    }
    is_played_ = true;
    write_beside([&] { add_up_tasks(); });
    add_up_hosts();
    for (SitePower& site : result_.sites) site.index = TimeIndex(site.points, &SitePower::PowerPoint::time);
    return std::move(result_);
  }

 private:
  [[nodiscard]] SitePower idle_site(const Site& site) const {
    SitePower power{.points = {{Millis{0}, 0, 0}}};
    for (const HostGroup& group : groups_in(topology_, site.hosts)) {
      power.points[0].power += Nanowatts{idle_power_nw(group)} * group.hosts.count;
      power.ceiling_w += host_ceiling_w(group) * group.hosts.count;
    }
    // Energy is held in picojoules, and its sums must fit in 128 bits.
    if (site.pue * power.ceiling_w * 1e9 * in_ms(schedule_.end + one_ms) > 1e36) {
      throw InputError(fmt("the hosts of {} could use more than 10^24 J; check their power models, their count and pue",
                           in_quotes(site.name)));
    }
    power.steps = shared_steps_of(schedule_, attempts_by_host_, topology_, site.hosts);
    return power;
  }

  void make_blocks() {
    const std::vector<HostRange>& bands = result_.heat_map.bands;
    Block next;
    for (std::uint32_t first = 0; first < topology_.host_count(); first = next.range.end()) {
      while (topology_.sites[next.site].hosts.end() <= first) ++next.site;
      while (bands[next.band].end() <= first) ++next.band;
      const std::uint32_t end =
          std::min({first + most_hosts_per_block, topology_.sites[next.site].hosts.end(), bands[next.band].end()});
      next.range = {first, end - first};
      blocks_.push_back(next);
    }
    auto group = topology_.groups.begin();
    for (Block& block : blocks_) {
      block.used_at_bin_ends.resize(result_.heat_map.bins);
      block.ended.has_footprints = request_.wants_task_footprints;
      for (std::uint32_t host = block.range.first; host < block.range.end(); ++host) {
        while (group->hosts.end() <= host) ++group;
        if (request_.host_rows || !attempts_by_host_->is_untouched(HostId{host})) {
          block.hosts.emplace_back(setting_, HostId{host}, *group, Millis{0}, task_shares_ ? &block.ended : nullptr);
        }
      }
    }
  }

  // Writes the rows of the window before, while `step` goes on.
  template <class Step>
  void write_beside(const Step& step) {
    if (to_write_.samples.empty() && !is_played_) return step();
    const auto write_host_rows = [&] {
      if (request_.host_rows && !to_write_.samples.empty()) request_.host_rows(to_write_.host_rows);
    };
    pool_.invoke([&] { write_task_rows(); }, step, write_host_rows);
    to_write_.samples.clear();
  }

  void write_task_rows() {
    if (!task_rows_) return;
    task_rows_->add_samples(to_write_.samples, to_write_.usages);
    if (is_played_) task_rows_->flush();
  }

  void play_window() {
    seen_.samples = window_.samples;
    if (request_.host_rows) seen_.host_rows.resize(window_.samples.size() * topology_.host_count());
    seen_.gpu_rows.resize(seen_.host_rows.size() * most_gpus_);
    seen_.usages.resize(blocks_.size());
    pool_.for_each(blocks_.size(), [&](std::size_t block) { play_block(blocks_[block], seen_.usages[block]); });
    add_points();
    if (!task_shares_) return;
    for (Block& block : blocks_) task_shares_->take(block.ended);
  }

  void play_block(Block& block, TaskRowBuilder::UsagesBySample& usages) {
    throw_if_stopped(reporter_.stop);
    block.power_changes.clear();
    usages.resize(task_rows_ ? window_.samples.size() : 0);
    for (std::vector<TaskUsage>& of_sample : usages) of_sample.clear();
    const Millis window_end = window_.breakpoints.back();
    const auto rests = [&](const HostReplay& host) { return host.rests_before(window_end); };
    if (window_.stops.empty() && std::ranges::all_of(block.hosts, rests)) return;

    if (usages.size() == 1 && request_.sample_interval > schedule_.end) usages[0].reserve(most_usages_in(block));
    PowerChanges power_changes(window_.breakpoints);
    for (HostReplay& host : block.hosts) {
      power_changes.rewind();
      for (const Stop& stop : window_.stops) {
        host.advance(stop.time, power_changes);
        look_at(host, stop, block, usages);
      }
      host.advance(window_end, power_changes);
    }
    for (std::size_t breakpoint = 0; breakpoint < window_.breakpoints.size(); ++breakpoint) {
      const PowerChanges::Entry& entry = power_changes.entries()[breakpoint];
      if (entry.change != 0 || entry.energy_offset != 0) block.power_changes.push_back({breakpoint, entry});
    }
  }

  // If the run has only its last sample, each visit is reported once for its CPU, and once more if its host has GPUs.
  [[nodiscard]] std::size_t most_usages_in(const Block& block) const {
    const std::size_t visits = attempts_by_host_->first_visit(HostId{block.range.end()}) -
                               attempts_by_host_->first_visit(HostId{block.range.first});
    return most_gpus_ > 0 ? 2 * visits : visits;
  }

  void look_at(HostReplay& host, const Stop& stop, Block& block, TaskRowBuilder::UsagesBySample& usages) {
    if (stop.kind == Stop::Kind::bin_end) {
      block.used_at_bin_ends[stop.index] += host.cpu_used_mhz_ms(stop.time);
    } else if (stop.kind == Stop::Kind::trace_row) {
      host.weigh_footprint(stop.time);
    } else {
      const std::size_t row = (stop.index * topology_.host_count()) + index_of(host.id());
      if (request_.host_rows) {
        host.fill_row(window_.samples[stop.index], seen_.host_rows[row], seen_.gpu_rows.data() + (row * most_gpus_));
      }
      if (task_rows_) host.report_tasks(stop.time, usages[stop.index]);
    }
  }

  void add_points() {
    std::vector<PowerChanges::Entry> sums;
    for (std::size_t index = 0; index < blocks_.size(); ++index) {
      const Block& block = blocks_[index];
      if (!block.power_changes.empty()) sums.resize(window_.breakpoints.size());
      for (const auto& [breakpoint, entry] : block.power_changes) {
        sums[breakpoint].change += entry.change;
        sums[breakpoint].energy_offset += entry.energy_offset;
      }
      if (index + 1 < blocks_.size() && blocks_[index + 1].site == block.site) continue;
      std::vector<SitePower::PowerPoint>& points = result_.sites[block.site].points;
      for (std::size_t breakpoint = 0; breakpoint < sums.size(); ++breakpoint) {
        if (sums[breakpoint].change == 0 && sums[breakpoint].energy_offset == 0) continue;
        points.push_back({window_.breakpoints[breakpoint], points.back().power + sums[breakpoint].change,
                          points.back().energy_offset + sums[breakpoint].energy_offset});
      }
      sums.clear();
    }
  }

  void add_up_hosts() {
    HeatMap& heat_map = result_.heat_map;
    heat_map.used_mhz_ms.resize(heat_map.bands.size() * heat_map.bins);
    for (const Block& block : blocks_) {
      for (const HostReplay& host : block.hosts) {
        result_.cpu_used_mhz_ms += host.cpu_used_mhz_ms(schedule_.end);
        host.add_work(schedule_.end, result_.work);
      }
      for (std::size_t bin = 0; bin < heat_map.bins; ++bin) {
        const double before = bin > 0 ? block.used_at_bin_ends[bin - 1] : 0;
        heat_map.used_mhz_ms[(block.band * heat_map.bins) + bin] += block.used_at_bin_ends[bin] - before;
      }
    }
  }

  void add_up_tasks() {
    if (!task_shares_) return;
    result_.tasks = std::move(*task_shares_).finish();
    if (request_.on_task_shares) request_.on_task_shares(result_.tasks);
  }

  const ReplayRequest& request_;
  const Schedule& schedule_;
  const Topology& topology_;
  ThreadPool& pool_;
  const Reporter& reporter_;
  std::shared_ptr<const AttemptsByHost> attempts_by_host_;
  std::optional<TaskShares> task_shares_;
  HostReplay::Setting setting_;
  std::size_t most_gpus_ = static_cast<std::size_t>(topology_.most_gpus_of_a_host());
  std::vector<Block> blocks_;

  Window window_;
  SampleRows seen_;
  SampleRows to_write_;
  bool is_played_ = false;
  std::optional<TaskRowBuilder> task_rows_;
  Replay result_;
};

}  // namespace

Replay replay(const ReplayRequest& request, ThreadPool& pool, const Reporter& reporter) {
  return Replayer(request, pool, reporter).run();
}

}  // namespace rackcast
