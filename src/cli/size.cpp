#include <algorithm>

#include "base/text.hpp"
#include "cli/commands.hpp"

namespace rackcast::cli {
namespace {

std::string size_figure_text(const SizeCondition& condition, std::optional<double> figure) {
  if (!figure) return fmt("{} is null in some run", condition.column->name);
  const bool holds = condition.bound.holds_for(figure);
  const Relation relation = holds ? condition.bound.relation : opposite_of(condition.bound.relation);
  // Rounding must not show a figure as equal to a bound that it is said to differ from.
  const std::string bound = fmt("{:.15g}", condition.bound.limit);
  std::string shown = fmt("{:.7g}", *figure);
  if (shown == bound && !Bound{relation, 0}.holds_for(0)) shown = fmt("{}", *figure);
  return fmt("{} {} {} {}", condition.column->name, shown, sign_of(relation), bound);
}

std::string size_trial_line(const SizeRequest& request, const SizeTrial& trial) {
  std::vector<std::string> parts;
  parts.reserve(request.conditions.size() + 1);
  for (std::size_t index = 0; index < request.conditions.size(); ++index) {
    parts.push_back(size_figure_text(request.conditions[index], trial.figures[index]));
  }
  if (trial.tasks_unplaceable > 0) {
    parts.push_back(fmt("no host fits {}", count_of(trial.tasks_unplaceable, "task")));
  }
  if (trial.tasks_slowed_to_limit > 0) {
    parts.push_back(fmt("{} slowed past the time limit", count_of(trial.tasks_slowed_to_limit, "task")));
  }
  if (trial.extra_work_lost_share > 0) {
    parts.push_back(fmt("{:.3g}% more of the work is lost than at --max", 100 * trial.extra_work_lost_share));
  }
  const std::size_t width = std::max(std::to_string(request.least).size(), std::to_string(request.most).size());
  return fmt("{:>{}}  {:<6}  {}\n", trial.value, width, trial.passed ? "passes" : "fails", join(parts, ", "));
}

}  // namespace

int run_size(const SizeCommand& command, Console& console) {
  const SizeRequest& request = command.request;
  const SizeResult result = command.execute(console.reporter(command.shows_progress), [&](const SizeTrial& trial) {
    if (!command.prints_json) console.print(size_trial_line(request, trial));
  });
  if (command.prints_json) console.print(size_json(request, result));
  if (!result.value) {
    console.tell("rackcast", fmt("--max {} is not enough, so no smaller value was tried", request.most));
    return 1;
  }
  if (!command.prints_json) {
    console.print(fmt("\nThe least {} that passes is {}.{}\n", request.path, *result.value,
                      *result.value == request.least ? " That is --min; less may do." : ""));
  }
  return 0;
}

}  // namespace rackcast::cli
