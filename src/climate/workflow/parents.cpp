#include "climate/workflow/parents.hpp"

#include <algorithm>
#include <numeric>

#include "base/text.hpp"

namespace rackcast {
namespace {

// The limit on edges does not bound the work on filters that give few edges or none, so that work has its own limit.
// It cannot be told from the sizes beforehand: `CHUNKS_TO: all` is cheap if a selector applies it to one job only.
// A step is a few nanoseconds.
constexpr std::size_t most_linking_steps = 400'000'000;
constexpr std::size_t steps_per_dependency = 12;

using Coordinates = std::array<std::int32_t, 4>;

// What a job gathers on its way through a dependency's filters.
struct CollectedTargets {
  std::array<const Selection*, 4> targets{};
  bool needs_only_start = false;
};

class ParentFinder {
 public:
  explicit ParentFinder(const JobLayout& layout) : layout_(layout) {}

  void add_job(JobIndex job, const std::vector<Dependency>& dependencies) {
    job_ = job;
    const std::size_t first = parents_.links.size();
    for (const Dependency& dependency : dependencies) {
      dependency_ = &dependency;
      add_dependency();
    }
    // Of two edges from one parent, the edge that waits for the parent's end sorts first and stays.
    const auto own =
        std::ranges::subrange(parents_.links.begin() + static_cast<std::ptrdiff_t>(first), parents_.links.end());
    const auto order = [](JobLink link) { return std::uint64_t{link.job} * 2 + link.needs_only_start; };
    if (!std::ranges::is_sorted(own, {}, order)) std::ranges::sort(own, {}, order);
    const auto repeats = std::ranges::unique(own, {}, [](JobLink link) { return JobIndex{link.job}; });
    parents_.links.erase(repeats.begin(), repeats.end());
    parents_.offsets.push_back(static_cast<std::uint32_t>(parents_.links.size()));
  }

  JobLinks take() { return std::move(parents_); }

 private:
  [[nodiscard]] const WorkflowJob& job() const { return layout_.workflow.jobs[job_]; }
  [[nodiscard]] Coordinates own_coordinates() const { return {job().date, job().member, job().chunk, job().split}; }
  [[nodiscard]] std::int64_t highest(Axis axis) const {
    return axis == chunk_axis ? layout_.last_chunk : axis == split_axis ? job().splits : INT32_MAX;
  }

  [[noreturn]] void refuse(std::string_view reason) const { dependency_->setting.refuse_key(reason); }

  void spend(std::size_t steps) {
    steps_ += steps;
    if (steps_ > most_linking_steps) {
      refuse(fmt("the workflow has too many jobs, dependencies and filters to expand in {}",
                 count_of(most_linking_steps, "step")));
    }
  }

  // The job's own date, member and chunk, moved by the offset. The result is empty if that leaves the experiment.
  [[nodiscard]] std::optional<Coordinates> target() const {
    Coordinates moved = own_coordinates();
    const std::int64_t offset = dependency_->offset;
    const Running running = layout_.workflow.sections[dependency_->parent_section].running;
    if (offset == 0) return moved;
    if (job().chunk != 0 && running == Running::chunk) {
      if (job().chunk + offset < layout_.first_chunk) return std::nullopt;
      moved[chunk_axis] = static_cast<std::int32_t>(std::min<std::int64_t>(job().chunk + offset, layout_.last_chunk));
    } else if (job().member != 0 && running >= Running::member) {
      const std::int64_t member = job().member + offset;
      if (member < 1 || member > std::ssize(layout_.workflow.members)) return std::nullopt;
      moved[member_axis] = static_cast<std::int32_t>(member);
    } else if (job().date != 0 && running >= Running::date) {
      refuse("an offset over start dates is not supported");
    }
    return moved;
  }

  const DependencyFilter* matching_branch(const DependencyFilter& filter) {
    const std::int32_t value = own_coordinates()[filter.branch_axis];
    const DependencyFilter* matching = nullptr;
    for (const DependencyFilter& branch : filter.branches) {
      spend(1 + branch.selector->ranges.size());
      if (value != 0 && !branch.selector->holds(value, highest(filter.branch_axis))) continue;
      if (matching != nullptr) {
        refuse(fmt("the selectors {} and {} both match {}", in_quotes(matching->selector->setting.key()),
                   in_quotes(branch.selector->setting.key()), layout_.workflow.job_name(job_)));
      }
      matching = &branch;
    }
    return matching;
  }

  CollectedTargets collect() {
    CollectedTargets collected;
    for (const DependencyFilter* filter = &dependency_->filter; filter != nullptr; filter = matching_branch(*filter)) {
      for (std::size_t axis = 0; axis < collected.targets.size(); ++axis) {
        if (filter->targets[axis]) collected.targets[axis] = &*filter->targets[axis];
      }
      collected.needs_only_start = filter->needs_only_start.value_or(collected.needs_only_start);
    }
    return collected;
  }

  static bool asks_for_no_edge(const CollectedTargets& collected) {
    const Selection* none = nullptr;
    const Selection* other = nullptr;
    for (const Selection* target : collected.targets) {
      if (target != nullptr) (target->kind == Selection::Kind::none ? none : other) = target;
    }
    if (none != nullptr && other != nullptr) {
      none->setting.refuse(fmt("that cannot stand beside {}: {}", other->setting.key(), other->setting.written()));
    }
    return none != nullptr;
  }

  // Fills `chosen_` with positions among the parent section's values of one coordinate.
  void choose(Axis axis, const Selection* selection, std::int32_t natural) {
    const SectionLayout& parent = layout_.sections[dependency_->parent_section];
    const std::vector<std::int32_t>& values = parent.coordinates[axis];
    std::vector<std::size_t>& chosen = chosen_[axis];
    chosen.clear();
    const auto choose_within = [&](const CoordinateRange& range) {
      const auto first = std::ranges::lower_bound(values, range.first);
      auto at = first;
      for (; at != values.end() && *at <= range.last; ++at) {
        if ((*at - range.first) % range.step == 0) chosen.push_back(static_cast<std::size_t>(at - values.begin()));
      }
      if (chosen.size() > most_workflow_edges) {
        refuse(fmt("a filter picks more than {}", count_of(most_workflow_edges, "parent")));
      }
      spend(4 + static_cast<std::size_t>(at - first));
    };
    const Selection::Kind kind = selection == nullptr ? Selection::Kind::natural : selection->kind;
    if (!parent.has(axis) || kind == Selection::Kind::all || (kind == Selection::Kind::natural && natural == 0)) {
      spend(values.size());
      chosen.resize(values.size());
      std::iota(chosen.begin(), chosen.end(), std::size_t{0});
    } else if (kind == Selection::Kind::natural) {
      choose_within({natural, natural});
    } else {
      for (const CoordinateRange& range : selection->ranges) choose_within(range.ending_at(highest(axis)));
    }
  }

  void add_dependency() {
    spend(steps_per_dependency);
    const std::optional<Coordinates> natural = target();
    const CollectedTargets collected = collect();
    if (asks_for_no_edge(collected) || !natural) return;
    for (const Axis axis : {chunk_axis, member_axis, date_axis}) {
      choose(axis, collected.targets[axis], (*natural)[axis]);
      if (chosen_[axis].empty()) return;
    }
    const SectionLayout& parent = layout_.sections[dependency_->parent_section];
    for (const std::size_t date : chosen_[date_axis]) {
      for (const std::size_t member : chosen_[member_axis]) {
        for (const std::size_t chunk : chosen_[chunk_axis]) {
          add_cell(parent.first_job_of_cell[parent.cell(date, member, chunk)], collected);
        }
      }
    }
  }

  void add_cell(JobIndex first, const CollectedTargets& collected) {
    const std::int64_t splits = layout_.workflow.jobs[first].splits;
    const auto add_splits = [&](const CoordinateRange& range) {
      for (std::int64_t split = range.first; split <= range.last; split += range.step) {
        if (split >= 1) add_edge(first + static_cast<JobIndex>(split - 1), collected.needs_only_start);
      }
    };
    const Selection* selection = collected.targets[split_axis];
    spend(3 + (selection != nullptr ? selection->ranges.size() : 0));
    const std::int64_t own = job().split;
    if (selection == nullptr || selection->kind == Selection::Kind::all) {
      const bool is_own_cell = job_ >= first && job_ < first + splits;
      if (!is_own_cell) add_splits({1, std::max<std::int64_t>(splits, 1)});
    } else if (selection->kind == Selection::Kind::list) {
      if (splits == 0) return add_splits({1, 1});
      for (const CoordinateRange& range : selection->ranges) add_splits(range.ending_at(splits));
    } else if (own == 0 || splits == 0) {
      return;
    } else if (selection->kind == Selection::Kind::previous) {
      add_splits({own - selection->amount, std::min(own - selection->amount, splits)});
    } else if (job().splits <= splits) {
      add_splits({(own - 1) * selection->amount + 1, std::min(own * selection->amount, splits)});
    } else {
      const std::int64_t split = std::min((own + selection->amount - 1) / selection->amount, splits);
      add_splits({split, split});
    }
  }

  void add_edge(JobIndex parent, bool needs_only_start) {
    if (parent == job_) return;
    if (++edges_ > most_workflow_edges)
      refuse(fmt("the workflow has more than {}", count_of(most_workflow_edges, "edge")));
    JobLink& link = parents_.links.emplace_back();
    link.job = parent;
    link.needs_only_start = needs_only_start ? 1 : 0;
  }

  const JobLayout& layout_;
  JobIndex job_ = 0;
  const Dependency* dependency_ = nullptr;
  std::array<std::vector<std::size_t>, 3> chosen_;
  JobLinks parents_;
  std::size_t steps_ = 0;
  std::size_t edges_ = 0;
};

}  // namespace

JobLinks find_parents(const JobLayout& layout, const std::vector<std::vector<Dependency>>& dependencies,
                      const std::stop_token& stop) {
  ParentFinder finder(layout);
  for (JobIndex job = 0; job < layout.workflow.jobs.size(); ++job) {
    throw_if_stopped(stop);
    finder.add_job(job, dependencies[layout.workflow.jobs[job].section]);
  }
  return finder.take();
}

}  // namespace rackcast
