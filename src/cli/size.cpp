#include "study/size.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/experiment_options.hpp"
#include "cli/shared_options.hpp"

namespace rackcast::cli {
namespace {

SizeRequest size_request_of(const Arguments& arguments) {
  SizeRequest request{.source = experiment_source_of(arguments),
                      .path = arguments.text("--vary").value(),
                      .least = arguments.integer("--min", -largest_size_value, largest_size_value).value(),
                      .most = arguments.integer("--max", -largest_size_value, largest_size_value).value()};
  if (request.least > request.most) {
    throw UsageError(fmt("--min is {}; it must be at most --max, which is {}", request.least, request.most));
  }
  for (const std::string& text : arguments.all("--until")) {
    try {
      request.conditions.push_back(parse_size_condition(text));
    } catch (const InputError& error) {
      throw UsageError(fmt("--until is {}; {}", in_quotes(text), error.what()));
    }
  }
  return request;
}

std::string size_figure_text(const SizeCondition& condition, std::optional<double> figure) {
  if (!figure) return fmt("{} is null in some run", condition.column->name);
  const bool holds = condition.holds_for(figure);
  const std::string_view upper = holds ? "<=" : ">";
  const std::string_view lower = holds ? ">=" : "<";
  // Rounding must not show a near miss as equal to its bound.
  const std::string bound = fmt("{:.15g}", condition.bound);
  std::string shown = fmt("{:.7g}", *figure);
  if (shown == bound && !holds) shown = fmt("{}", *figure);
  return fmt("{} {} {} {}", condition.column->name, shown, condition.is_upper_bound ? upper : lower, bound);
}

std::string size_trial_line(const SizeRequest& request, const SizeTrial& trial) {
  std::vector<std::string> parts;
  parts.reserve(request.conditions.size() + 1);
  for (std::size_t index = 0; index < request.conditions.size(); ++index) {
    parts.push_back(size_figure_text(request.conditions[index], trial.figures[index]));
  }
  if (trial.tasks_unplaceable > 0) {
    parts.push_back(fmt("no host fits {}", count_of(static_cast<std::size_t>(trial.tasks_unplaceable), "task")));
  }
  if (trial.tasks_slowed_to_limit > 0) {
    parts.push_back(
        fmt("{} slowed past the time limit", count_of(static_cast<std::size_t>(trial.tasks_slowed_to_limit), "task")));
  }
  if (trial.extra_work_lost_share > 0) {
    parts.push_back(fmt("{:.3g}% more of the work is lost than at --max", 100 * trial.extra_work_lost_share));
  }
  const std::size_t width = std::max(std::to_string(request.least).size(), std::to_string(request.most).size());
  return fmt("{:>{}}  {:<6}  {}\n", trial.value, width, trial.passed ? "passes" : "fails", join(parts, ", "));
}

int run_size(const Arguments& arguments, Console& console) {
  const SizeRequest request = size_request_of(arguments);
  const bool wants_json = arguments.has("--json");
  ThreadPool pool(threads_of(arguments));
  const SizeResult result =
      find_size(request, pool, console.reporter(!arguments.has("--no-progress")), [&](const SizeTrial& trial) {
        if (!wants_json) console.print(size_trial_line(request, trial));
      });
  if (wants_json) console.print(size_json(request, result));
  if (!result.value) {
    console.tell("rackcast", fmt("--max {} is not enough, so no smaller value was tried", request.most));
    return 1;
  }
  if (!wants_json) {
    console.print(fmt("\nThe least {} that passes is {}.{}\n", request.path, *result.value,
                      *result.value == request.least ? " That is --min; less may do." : ""));
  }
  return 0;
}

}  // namespace

Command size_command() {
  return {"size", "Find the least value of a setting, such as a number of hosts, that meets some bounds",
          with_experiment_options({
              {"--vary", "SWEEP_PATH", "The setting, as in a sweep: 'topology.clusters[0].hosts[0].count'", true},
              {"--min", "A", "The least whole value to try", true},
              {"--max", "B", "The greatest whole value to try", true},
              {"--until", "CONDITION", "A bound on a summary column, such as 'wait_p95_s<=600'", true, true},
              json_option,
              parallelism_option,
              no_progress_option,
          }),
          run_size};
}

}  // namespace rackcast::cli
