#include <algorithm>
#include <iterator>

#include "plain/draft.hpp"

namespace rackcast::testing::plain {
namespace {

using Cut = std::function<void(Draft&)>;

void erase_at(auto& items, std::size_t index) { items.erase(items.begin() + static_cast<std::ptrdiff_t>(index)); }

Cut on_hosts(const std::function<void(DraftHosts&)>& change) {
  return [change](Draft& draft) { draft.for_each_host_entry(change); };
}

Cut on_sites(const std::function<void(Site&)>& change) {
  return [change](Draft& draft) { std::ranges::for_each(draft.sites, change, &DraftSite::site); };
}

Cut on_filter_policy(const std::function<void(FilterPolicy&)>& change) {
  return [change](Draft& draft) {
    if (auto* policy = std::get_if<FilterPolicy>(&draft.settings.policy)) change(*policy);
  };
}

std::vector<Cut> feature_cuts() {
  return {[](Draft& draft) { draft.settings.failures = {}; },
          [](Draft& draft) { draft.settings.checkpoints.reset(); },
          [](Draft& draft) { draft.settings.scaling = Scaling::no_delay; },
          [](Draft& draft) { draft.settings.exports.running_totals = false; },
          on_filter_policy([](FilterPolicy& policy) { policy.time_shift.reset(); }),
          on_filter_policy([](FilterPolicy& policy) { policy.weighers.clear(); }),
          on_filter_policy([](FilterPolicy& policy) { policy.subset_size = 1; }),
          on_sites([](Site& site) { site.battery.reset(); }),
          on_sites([](Site& site) { site.carbon = nullptr; }),
          on_sites([](Site& site) { site.price = nullptr; }),
          on_hosts([](DraftHosts& hosts) { hosts.hardware.sleep.reset(); }),
          on_hosts([](DraftHosts& hosts) { hosts.hardware.gpu = {}; }),
          on_hosts([](DraftHosts& hosts) { hosts.hardware.cpu.distribution = Distribution::max_min_fairness; }),
          on_hosts([](DraftHosts& hosts) { hosts.count = (hosts.count + 1) / 2; })};
}

// Later items go first, so that the positions of the others stay valid.
std::vector<Cut> cuts_of(const Draft& whole) {
  std::vector<Cut> cuts = feature_cuts();
  for (std::size_t task = whole.tasks.size(); task-- > 0;) {
    cuts.emplace_back([task](Draft& draft) {
      if (draft.tasks.size() > 1) erase_at(draft.tasks, task);
    });
  }
  for (std::size_t site = whole.sites.size(); site-- > 0;) {
    cuts.emplace_back([site](Draft& draft) { erase_at(draft.sites, site); });
  }
  return cuts;
}

std::vector<Cut> task_cuts(const Draft& whole) {
  std::vector<Cut> cuts;
  for (std::size_t task = 0; task < whole.tasks.size(); ++task) {
    cuts.emplace_back([task](Draft& draft) { draft.tasks[task].parent_ids.clear(); });
    cuts.emplace_back([task](Draft& draft) { draft.tasks[task].task.node_count = 1; });
    cuts.emplace_back([task](Draft& draft) { draft.tasks[task].task.time_limit = never; });
    for (std::size_t step = whole.tasks[task].steps.size(); step-- > 1;) {
      cuts.emplace_back([task, step](Draft& draft) { erase_at(draft.tasks[task].steps, step); });
    }
  }
  return cuts;
}

}  // namespace

Draft shrink(Draft draft, const std::function<bool(const Draft&)>& has_fault) {
  for (const auto list_cuts : {cuts_of, task_cuts, cuts_of}) {
    for (const Cut& cut : list_cuts(draft)) {
      Draft smaller = draft;
      cut(smaller);
      if (smaller.build().topology->host_count() > 0 && has_fault(smaller)) draft = std::move(smaller);
    }
  }
  return draft;
}

}  // namespace rackcast::testing::plain
