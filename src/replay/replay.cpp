#include "replay/replay.hpp"

#include <algorithm>
#include <memory>
#include <optional>
#include <ranges>

#include "base/text.hpp"
#include "hosts/power_curve.hpp"
#include "replay/host_replay.hpp"
#include "replay/steps.hpp"
#include "replay/task_rows.hpp"
#include "replay/windows.hpp"

namespace rackcast {
namespace {

constexpr std::size_t most_bands = 48;
constexpr std::uint32_t most_hosts_per_block = 128;

// Neighbouring hosts of one site and band, which one thread plays. Blocks depend on the topology alone.
struct Block {
  struct CutChange {
    std::size_t cut;
    Ledger::Entry entry;
  };

  HostRange range;
  std::size_t site = 0;
  std::size_t band = 0;
  std::vector<HostReplay> hosts;
  std::vector<double> used_at_bin_ends;  // Since time zero.

  // Of the current window.
  std::vector<std::vector<TaskUsage>> usages;  // By sample.
  std::vector<CutChange> power_changes;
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
  Replayer(const ReplayRequest& request, ThreadPool& pool, const Sinks& sinks)
      : request_(request),
        schedule_(request.schedule),
        topology_(request.topology),
        pool_(pool),
        sinks_(sinks),
        rosters_(std::make_shared<const Rosters>(schedule_, topology_.host_count())),
        setting_{schedule_, *rosters_, topology_, request.time_zero, visit_shares_, request.task_rows != nullptr} {
    if (request.wants_task_energy || request.wants_task_footprints)
      visit_shares_.energy_j.resize(rosters_->visit_count());
    if (request.wants_task_footprints) visit_shares_.footprints.resize(rosters_->visit_count());
    if (request.task_rows) task_rows_.emplace(schedule_, request.task_rows);
    result_.heat_map.bands = bands_of(topology_.host_count());
    if (request.bin_width < never) {
      result_.heat_map.bins = static_cast<std::size_t>(round_up(schedule_.end, request.bin_width) / request.bin_width);
    }
    for (const HostGroup& group : topology_.groups) {
      most_gpus_ = std::max(most_gpus_, static_cast<std::size_t>(group.hardware.gpu.devices));
    }
    for (const Site& site : topology_.sites) result_.sites.push_back(idle_site(site));
    make_blocks();
  }

  Replay run() && {
    // A GPU adds about half as many values to a row as the row has without.
    const std::size_t rows_per_sample = request_.host_rows ? topology_.host_count() * (2 + most_gpus_) / 2 : 0;
    Windows windows(request_, rows_per_sample);
    while (windows.next(window_)) {
      if (request_.host_rows) host_rows_.resize(window_.samples.size() * topology_.host_count());
      gpu_rows_.resize(host_rows_.size() * most_gpus_);
      pool_.for_each(blocks_.size(), [&](std::size_t block) { play_window(blocks_[block]); });
      add_knots();
      const bool is_last = window_.cuts.back() > schedule_.end;
      if (!window_.samples.empty() || is_last) {
        pool_.for_each(is_last ? 3 : 2, [&](std::size_t table) {
          if (table == 0) write_task_rows();
          if (table == 1) write_host_rows();
          if (table == 2) add_up_tasks();
        });
      }
      sinks_.progress(in_ms(window_.cuts.back()) / in_ms(schedule_.end + one_ms));
    }
    if (task_rows_) task_rows_->flush();
    add_up_hosts();
    return std::move(result_);
  }

 private:
  [[nodiscard]] SitePower idle_site(const Site& site) const {
    SitePower power{.knots = {{Millis{0}, 0, 0}}};
    for (const HostGroup& group : groups_in(topology_, site.hosts)) {
      power.knots[0].power += Nanowatts{idle_power_nw(group)} * group.hosts.count;
      power.ceiling_w += host_ceiling_w(group) * group.hosts.count;
    }
    // In picojoules, with room for sums in 128 bits.
    if (site.pue * power.ceiling_w * 1e9 * in_ms(schedule_.end + one_ms) > 1e36) {
      throw InputError(fmt("the hosts of {} could use more than 10^24 J; check their power models, their count and pue",
                           in_quotes(site.name)));
    }
    power.steps = [&schedule = schedule_, rosters = rosters_, &topology = topology_, hosts = site.hosts](
                      Millis from, Millis to) { return power_steps(schedule, *rosters, topology, hosts, from, to); };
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
      for (std::uint32_t host = block.range.first; host < block.range.end(); ++host) {
        while (group->hosts.end() <= host) ++group;
        if (request_.host_rows || !rosters_->is_untouched(HostId{host})) {
          block.hosts.emplace_back(setting_, HostId{host}, *group);
        }
      }
    }
  }

  void play_window(Block& block) {
    throw_if_stopped(sinks_.stop);
    block.power_changes.clear();
    block.usages.resize(task_rows_ ? window_.samples.size() : 0);
    for (std::vector<TaskUsage>& usages : block.usages) usages.clear();
    const Millis window_end = window_.cuts.back();
    const auto rests = [&](const HostReplay& host) { return host.rests_before(window_end); };
    if (window_.stops.empty() && std::ranges::all_of(block.hosts, rests)) return;

    if (block.usages.size() == 1 && request_.sample_interval > schedule_.end) block.usages[0].reserve(visits_in(block));
    Ledger ledger(window_.cuts);
    for (HostReplay& host : block.hosts) {
      ledger.rewind();
      for (const Stop& stop : window_.stops) {
        host.advance(stop.time, ledger);
        look_at(host, stop, block);
      }
      host.advance(window_end, ledger);
    }
    for (std::size_t cut = 0; cut < window_.cuts.size(); ++cut) {
      const Ledger::Entry& entry = ledger.entries()[cut];
      if (entry.change != 0 || entry.moment != 0) block.power_changes.push_back({cut, entry});
    }
  }

  // Each is reported once if the run has only its last sample.
  [[nodiscard]] std::size_t visits_in(const Block& block) const {
    return rosters_->first_visit(HostId{block.range.end()}) - rosters_->first_visit(HostId{block.range.first});
  }

  void look_at(HostReplay& host, const Stop& stop, Block& block) {
    if (stop.kind == Stop::Kind::bin_end) {
      block.used_at_bin_ends[stop.index] += host.cpu_used_mhz_ms(stop.time);
    } else if (stop.kind == Stop::Kind::trace_row) {
      host.weigh_footprint(stop.time);
    } else {
      const std::size_t row = (stop.index * topology_.host_count()) + index_of(host.id());
      if (request_.host_rows) {
        host.fill_row(window_.samples[stop.index], host_rows_[row], gpu_rows_.data() + (row * most_gpus_));
      }
      if (task_rows_) host.report_tasks(stop.time, block.usages[stop.index]);
    }
  }

  void add_knots() {
    std::vector<Ledger::Entry> sums;
    for (std::size_t index = 0; index < blocks_.size(); ++index) {
      const Block& block = blocks_[index];
      if (!block.power_changes.empty()) sums.resize(window_.cuts.size());
      for (const auto& [cut, entry] : block.power_changes) {
        sums[cut].change += entry.change;
        sums[cut].moment += entry.moment;
      }
      if (index + 1 < blocks_.size() && blocks_[index + 1].site == block.site) continue;
      std::vector<SitePower::Knot>& knots = result_.sites[block.site].knots;
      for (std::size_t cut = 0; cut < sums.size(); ++cut) {
        if (sums[cut].change == 0 && sums[cut].moment == 0) continue;
        knots.push_back(
            {window_.cuts[cut], knots.back().power + sums[cut].change, knots.back().moment + sums[cut].moment});
      }
      sums.clear();
    }
  }

  void write_host_rows() {
    if (request_.host_rows) request_.host_rows(host_rows_);
  }

  void write_task_rows() {
    for (std::size_t sample = 0; task_rows_ && sample < window_.samples.size(); ++sample) {
      for (Block& block : std::views::reverse(blocks_)) task_rows_->take(block.usages[sample]);
      task_rows_->add_sample(window_.samples[sample]);
    }
  }

  void add_up_hosts() {
    HeatMap& heat_map = result_.heat_map;
    heat_map.used_mhz_ms.resize(heat_map.bands.size() * heat_map.bins);
    for (const Block& block : blocks_) {
      for (const HostReplay& host : block.hosts) result_.cpu_used_mhz_ms += host.cpu_used_mhz_ms(schedule_.end);
      for (std::size_t bin = 0; bin < heat_map.bins; ++bin) {
        const double before = bin > 0 ? block.used_at_bin_ends[bin - 1] : 0;
        heat_map.used_mhz_ms[(block.band * heat_map.bins) + bin] += block.used_at_bin_ends[bin] - before;
      }
    }
  }

  void add_up_tasks() {
    if (!request_.wants_task_energy && !request_.wants_task_footprints) return;
    Shares& tasks = result_.tasks;
    tasks.energy_j.resize(schedule_.records.size());
    if (request_.wants_task_footprints) tasks.footprints.resize(schedule_.records.size());
    std::size_t visit = 0;
    for (std::size_t host = 0; host < topology_.host_count(); ++host) {
      for (const AttemptId attempt : rosters_->visits(id_at<HostId>(host))) {
        const std::size_t task = index_of(schedule_.attempt(attempt).task);
        tasks.energy_j[task] += visit_shares_.energy_j[visit];
        if (request_.wants_task_footprints) tasks.footprints[task].add(visit_shares_.footprints[visit]);
        ++visit;
      }
    }
    if (request_.on_task_shares) request_.on_task_shares(tasks);
  }

  const ReplayRequest& request_;
  const Schedule& schedule_;
  const Topology& topology_;
  ThreadPool& pool_;
  const Sinks& sinks_;
  std::shared_ptr<const Rosters> rosters_;
  Shares visit_shares_;
  HostReplay::Setting setting_;
  std::size_t most_gpus_ = 0;
  std::vector<Block> blocks_;

  Window window_;
  std::vector<HostRow> host_rows_;  // By sample, then host.
  std::vector<GpuRow> gpu_rows_;
  std::optional<TaskRowBuilder> task_rows_;
  Replay result_;
};

}  // namespace

Replay replay(const ReplayRequest& request, ThreadPool& pool, const Sinks& sinks) {
  return Replayer(request, pool, sinks).run();
}

}  // namespace rackcast
