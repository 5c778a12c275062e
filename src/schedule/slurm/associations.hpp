#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "model/policies.hpp"
#include "model/workload.hpp"

namespace rackcast {

// An account, or a user within one.
struct Association {
  std::size_t parent = 0;  // The root, which is the first, is its own parent.
  bool is_user = false;
  std::optional<double> shares = 1;  // Unset for "parent".
  TresLimits total;
  // These two are those of the nearest ancestor that has them.
  double priority = 0;
  std::optional<std::int64_t> max_jobs;
};

// The associations that the policy lists or that any task names. Each comes after its parent.
class AssociationTree {
 public:
  AssociationTree(const SlurmPolicy& policy, const TaskSet& tasks);

  [[nodiscard]] std::span<const Association> all() const { return all_; }
  // The position of the task's user within its account.
  [[nodiscard]] std::size_t of(const Task& task) const { return of_labels_.at({task.account, task.user}); }

 private:
  // An account, and a user or none. The names are borrowed, and are needed only while the tree is built.
  using Name = std::pair<std::string_view, std::optional<std::string_view>>;
  struct Known {
    const AssociationRules* rules = nullptr;
    std::optional<std::size_t> position;
  };

  std::size_t add(const Name& name, std::map<Name, Known>& known);

  std::vector<Association> all_;
  boost::unordered_flat_map<std::pair<std::int32_t, std::int32_t>, std::size_t> of_labels_;
};

}  // namespace rackcast
