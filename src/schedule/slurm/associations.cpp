#include "schedule/slurm/associations.hpp"

namespace rackcast {

AssociationTree::AssociationTree(const SlurmPolicy& policy, const TaskSet& tasks) {
  std::map<Name, Known> known;
  for (const AssociationRules& rules : policy.associations) known[{rules.account, rules.user}].rules = &rules;
  add({root_account, std::nullopt}, known);
  for (const AssociationRules& rules : policy.associations) add({rules.account, rules.user}, known);
  for (const Task& task : tasks.tasks) {
    const auto [entry, is_new] = of_labels_.try_emplace({task.account, task.user});
    if (!is_new) continue;
    entry->second = add({label_columns[label_column("account")].text_of(task, tasks).value_or(root_account),
                         label_columns[label_column("user")].text_of(task, tasks).value_or("")},
                        known);
  }
}

std::size_t AssociationTree::add(const Name& name, std::map<Name, Known>& known) {
  auto& [rules, position] = known[name];
  if (position) return *position;
  Association added{.is_user = name.second.has_value()};
  if (!all_.empty()) {
    const std::string_view above_account = rules != nullptr ? std::string_view(rules->parent) : root_account;
    added.parent = add({added.is_user ? name.first : above_account, std::nullopt}, known);
    added.priority = all_[added.parent].priority;
    added.max_jobs = all_[added.parent].max_jobs;
  }
  if (rules != nullptr) {
    added.shares = rules->shares;
    added.total = rules->total;
    added.priority = rules->priority.value_or(added.priority);
    if (rules->max_jobs) added.max_jobs = rules->max_jobs;
  }
  all_.push_back(added);
  return position.emplace(all_.size() - 1);
}

}  // namespace rackcast
