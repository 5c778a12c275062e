#include <algorithm>
#include <iterator>

#include "plain/draft.hpp"

namespace rackcast::testing::plain {
namespace {

using Reduction = std::function<void(Draft&)>;

void erase_at(auto& items, std::size_t index) { items.erase(items.begin() + static_cast<std::ptrdiff_t>(index)); }

Reduction on_hosts(const std::function<void(DraftHosts&)>& change) {
  return [change](Draft& draft) { draft.for_each_host_entry(change); };
}

Reduction on_sites(const std::function<void(Site&)>& change) {
  return [change](Draft& draft) { std::ranges::for_each(draft.sites, change, &DraftSite::site); };
}

Reduction on_filter_policy(const std::function<void(FilterPolicy&)>& change) {
  return [change](Draft& draft) {
    if (auto* policy = std::get_if<FilterPolicy>(&draft.settings.policy)) change(*policy);
  };
}

Reduction on_slurm_policy(const std::function<void(SlurmPolicy&)>& change) {
  return [change](Draft& draft) {
    if (auto* policy = std::get_if<SlurmPolicy>(&draft.settings.policy)) change(*policy);
  };
}

// The policy `slurm` names hosts, which must not go.
Reduction unless_hosts_are_named(const Reduction& reduce) {
  return [reduce](Draft& draft) {
    if (!std::holds_alternative<SlurmPolicy>(draft.settings.policy)) reduce(draft);
  };
}

std::vector<Reduction> feature_reductions() {
  return {[](Draft& draft) { draft.settings.failures = {}; },
          [](Draft& draft) { draft.settings.checkpoints.reset(); },
          [](Draft& draft) { draft.settings.scaling = Scaling::no_delay; },
          [](Draft& draft) { draft.settings.exports.running_totals = false; },
          on_filter_policy([](FilterPolicy& policy) { policy.time_shift.reset(); }),
          on_filter_policy([](FilterPolicy& policy) { policy.weighers.clear(); }),
          on_filter_policy([](FilterPolicy& policy) { policy.subset_size = 1; }),
          on_slurm_policy([](SlurmPolicy& policy) { policy.backfill.reset(); }),
          on_slurm_policy([](SlurmPolicy& policy) { policy.replay_until.reset(); }),
          on_slurm_policy([](SlurmPolicy& policy) { policy.partitions.clear(); }),
          on_slurm_policy([](SlurmPolicy& policy) { policy.qos.clear(); }),
          on_slurm_policy([](SlurmPolicy& policy) { policy.associations.clear(); }),
          on_slurm_policy([](SlurmPolicy& policy) { policy.reservations.clear(); }),
          on_slurm_policy([](SlurmPolicy& policy) { policy.downtime.clear(); }),
          on_sites([](Site& site) { site.battery.reset(); }),
          on_sites([](Site& site) { site.budget.trace = nullptr; }),
          on_sites([](Site& site) { site.budget.fixed_w.reset(); }),
          on_sites([](Site& site) { site.plants.clear(); }),
          on_sites([](Site& site) { site.carbon = nullptr; }),
          on_sites([](Site& site) { site.price = nullptr; }),
          on_hosts([](DraftHosts& hosts) { hosts.hardware.sleep.reset(); }),
          on_hosts([](DraftHosts& hosts) { hosts.hardware.speedup.reset(); }),
          on_hosts([](DraftHosts& hosts) { hosts.hardware.gpu = {}; }),
          on_hosts([](DraftHosts& hosts) { hosts.hardware.cpu.distribution = Distribution::max_min_fairness; }),
          unless_hosts_are_named(on_hosts([](DraftHosts& hosts) { hosts.count = (hosts.count + 1) / 2; }))};
}

// Later items go first, so that the positions of the others stay valid.
std::vector<Reduction> reductions_of(const Draft& whole) {
  std::vector<Reduction> reductions = feature_reductions();
  for (std::size_t task = whole.tasks.size(); task-- > 0;) {
    reductions.emplace_back([task](Draft& draft) {
      if (draft.tasks.size() > 1) erase_at(draft.tasks, task);
    });
  }
  for (std::size_t site = whole.sites.size(); site-- > 0;) {
    reductions.push_back(unless_hosts_are_named([site](Draft& draft) { erase_at(draft.sites, site); }));
  }
  return reductions;
}

std::vector<Reduction> task_reductions(const Draft& whole) {
  std::vector<Reduction> reductions;
  for (std::size_t task = 0; task < whole.tasks.size(); ++task) {
    reductions.emplace_back([task](Draft& draft) { draft.tasks[task].parent_ids.clear(); });
    reductions.emplace_back([task](Draft& draft) { draft.tasks[task].task.node_count = 1; });
    reductions.emplace_back([task](Draft& draft) { draft.tasks[task].task.time_limit = never; });
    for (std::size_t step = whole.tasks[task].steps.size(); step-- > 1;) {
      reductions.emplace_back([task, step](Draft& draft) { erase_at(draft.tasks[task].steps, step); });
    }
  }
  return reductions;
}

}  // namespace

Draft shrink(Draft draft, const std::function<bool(const Draft&)>& has_fault) {
  for (const auto list_reductions : {reductions_of, task_reductions, reductions_of}) {
    for (const Reduction& reduce : list_reductions(draft)) {
      Draft smaller = draft;
      reduce(smaller);
      if (smaller.build().topology->host_count() > 0 && has_fault(smaller)) draft = std::move(smaller);
    }
  }
  return draft;
}

}  // namespace rackcast::testing::plain
