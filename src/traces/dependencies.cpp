#include "traces/dependencies.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rackcast {
namespace {

// Gives the rows of a cycle, each a parent of the next, or none. The search keeps its own stack, since a chain may have
// millions of tasks.
std::vector<std::uint32_t> find_cycle(const std::vector<RowDependency>& dependencies, std::size_t rows) {
  if (dependencies.empty()) return {};
  std::vector<std::size_t> next_edge(rows + 1);
  for (const RowDependency& edge : dependencies) ++next_edge[edge.parent_row + 1];
  std::partial_sum(next_edge.begin(), next_edge.end(), next_edge.begin());
  enum class Visit : std::uint8_t { not_yet, on_path, done };
  std::vector<Visit> visits(rows, Visit::not_yet);
  std::vector<std::uint32_t> path;
  for (std::uint32_t root = 0; root < rows; ++root) {
    if (visits[root] == Visit::not_yet) path.push_back(root);
    while (!path.empty()) {
      const std::uint32_t row = path.back();
      visits[row] = Visit::on_path;
      if (next_edge[row] == dependencies.size() || dependencies[next_edge[row]].parent_row != row) {
        visits[row] = Visit::done;
        path.pop_back();
        continue;
      }
      const std::uint32_t child = dependencies[next_edge[row]++].child_row;
      if (visits[child] == Visit::on_path) return {std::ranges::find(path, child), path.end()};
      if (visits[child] == Visit::not_yet) path.push_back(child);
    }
  }
  return {};
}

}  // namespace

std::optional<DependencyCycle> tidy_dependencies(std::vector<RowDependency>& dependencies, std::size_t rows,
                                                 const std::function<std::string(std::size_t)>& shown_task) {
  constexpr std::size_t most_shown = 8;
  std::ranges::sort(dependencies);
  dependencies.erase(std::ranges::unique(dependencies).begin(), dependencies.end());
  const std::vector<std::uint32_t> cycle = find_cycle(dependencies, rows);
  if (cycle.empty()) return std::nullopt;
  std::string path;
  for (std::size_t step = 0; step < std::min(cycle.size(), most_shown); ++step)
    path += shown_task(cycle[step]) + " -> ";
  return DependencyCycle{cycle.front(),
                         fmt("parents and children form a cycle, so these tasks could never start: {}{}{}", path,
                             cycle.size() > most_shown ? "... -> " : "", shown_task(cycle.front()))};
}

void bridge_skipped_rows(std::vector<RowDependency>& dependencies, std::span<const std::uint8_t> is_kept,
                         const std::string& file) {
  // A skipped task between many parents and many children stands for every pair of them.
  constexpr std::size_t most_bridging_steps = 50'000'000;
  if (dependencies.empty()) return;
  std::vector<RowDependency> bridged;
  std::vector<std::uint32_t> reached_from(is_kept.size(), UINT32_MAX);
  std::vector<std::uint32_t> to_visit;
  std::size_t steps = 0;
  for (std::uint32_t parent = 0; parent < is_kept.size(); ++parent) {
    if (is_kept[parent] != 0) to_visit.push_back(parent);
    while (!to_visit.empty()) {
      const std::uint32_t row = to_visit.back();
      to_visit.pop_back();
      for (const RowDependency& edge : std::ranges::equal_range(dependencies, row, {}, &RowDependency::parent_row)) {
        if (row != parent && ++steps > most_bridging_steps) {
          throw InputError({file}, fmt("its tasks without fragments stand for more than {} links between other "
                                       "tasks; give each of them a fragment of 0 ms",
                                       with_thousands(most_bridging_steps)));
        }
        if (std::exchange(reached_from[edge.child_row], parent) == parent) continue;
        if (is_kept[edge.child_row] != 0) {
          bridged.push_back({parent, edge.child_row});
        } else {
          to_visit.push_back(edge.child_row);
        }
      }
    }
  }
  std::ranges::sort(bridged);
  dependencies = std::move(bridged);
}

}  // namespace rackcast
