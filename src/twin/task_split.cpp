#include "twin/task_split.hpp"

#include <algorithm>
#include <string>
#include <string_view>

#include "base/text.hpp"

namespace rackcast {
namespace {

struct SplitDate {
  std::string_view option;
  Millis time;
  bool is_given = false;

  [[nodiscard]] std::string text() const {
    return fmt("{} ({}{})", option, is_given ? "" : "by default ", iso_instant(time));
  }
};

void refuse_thin_period(const TaskSet& set, const TaskList& tasks, const SplitDate& from, const SplitDate& to,
                        const Place& log) {
  constexpr std::size_t fewest_tasks = 50;
  constexpr std::string_view remedy = "give a longer log or other dates, or make the twin's files alone with --no-test";
  if (to.time < from.time) {
    throw InputError(fmt("the dates are out of order: {} is before {}", to.text(), from.text()));
  }
  const std::string period = fmt("from {} to {}", from.text(), to.text());
  if (tasks.size() < fewest_tasks) {
    throw InputError(log, fmt("{} the log has {} with a recorded wait, and the twin needs {}; {}", period,
                              count_of(tasks.size(), "job"), fewest_tasks, remedy));
  }
  if (std::ranges::none_of(tasks, [&](std::size_t task) { return set.tasks[task].recorded_wait > Millis{0}; })) {
    throw InputError(log, fmt("{} no job has waited, so there is no error to measure; {}", period, remedy));
  }
}

}  // namespace

TaskSplit split_tasks(const TaskSet& set, Millis time_zero, const std::vector<bool>& is_impossible,
                      const SplitDates& dates, const Place& log) {
  const auto date_of = [&](std::string_view option, std::optional<Millis> given, std::size_t percent) {
    const Millis usual = time_zero + set.tasks[set.tasks.size() * percent / 100].submission;
    return SplitDate{option, given.value_or(usual), given.has_value()};
  };
  const SplitDate fit_from = date_of("--fit-from", dates.fit_from, 20);
  const SplitDate test_from = date_of("--test-from", dates.test_from, 60);
  const SplitDate test_to = date_of("--test-to", dates.test_to, 95);
  TaskSplit split{.fit_from = fit_from.time, .test_from = test_from.time, .test_to = test_to.time};
  for (std::size_t index = 0; index < set.tasks.size(); ++index) {
    const Millis submitted = time_zero + set.tasks[index].submission;
    if (submitted < split.test_from) ++split.submitted_before_test;
    if (is_impossible[index] || !set.tasks[index].recorded_wait) continue;
    if (submitted < split.test_from) {
      split.before_test.push_back(index);
      if (submitted >= split.fit_from) split.fit.push_back(index);
    } else if (submitted < split.test_to) {
      split.test.push_back(index);
    }
  }
  Problems problems;
  problems.attempt([&] { refuse_thin_period(set, split.fit, fit_from, test_from, log); });
  problems.attempt([&] { refuse_thin_period(set, split.test, test_from, test_to, log); });
  problems.throw_if_any();
  return split;
}

}  // namespace rackcast
