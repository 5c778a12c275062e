#include "commands/compare_command.hpp"

#include "commands/shared_options.hpp"
#include "study/compare.hpp"

namespace rackcast {

OptionTable CompareCommand::options() {
  constexpr Occurs repeats = Occurs::any_number;
  const auto condition_in = [](const GivenValue& given) { return given.read_by(parse_condition); };
  return {results_argument(results),
          {"--figure", "COLUMN", "A figure to show, in place of the main ones", as_names(request.figures), repeats},
          baseline_option(request.baseline),
          {"--pool", "SETTING", "Make one row of the runs that differ only in this, as of those with other seeds",
           as_names(request.pooled), repeats},
          {"--where", "CONDITION", "Keep the rows that meet a condition, such as 'wait_p95_s<=10min' or policy=Mem",
           as_each(request.conditions, condition_in), repeats},
          {"--best", "COLUMN", "Keep the row with the least mean of this figure", as_name(request.best)},
          {"--best-highest", "COLUMN", "Keep the row with the highest mean of this figure", as_name(best_highest)},
          {"--by", "SETTING", "Keep the best row for each value of this", as_names(request.groups), repeats},
          not_in_python({"--csv", "", "Print the rows as CSV, with every digit", as_flag(prints_csv)}),
          not_in_python(json_option(prints_json))};
}

std::vector<std::string> CompareCommand::execute(
    const Reporter& reporter, const std::function<void(const ComparedStudy&, const Comparison&)>& show) const {
  if (prints_csv && prints_json) throw UsageError("--csv and --json exclude each other");
  if (request.best && best_highest) throw UsageError("--best and --best-highest exclude each other");
  ComparisonRequest whole = request;
  if (best_highest) whole.best = best_highest;
  whole.is_highest_best = best_highest.has_value();
  if (!whole.groups.empty() && !whole.best) throw UsageError("--by needs --best or --best-highest");
  const SummaryTable summary = read_compared_summary(results, whole.best.has_value(), reporter);
  try {
    const ComparedStudy study = compared_study_of(summary);
    const Comparison comparison = compare_runs(study, whole, reporter.warnings);
    show(study, comparison);
    if (!comparison.scenarios.empty()) return {};
  } catch (const InputError& error) {
    throw error.within({results.string()});
  }
  return {whole.best ? "no row is left that meets the conditions and can be best" : "no row meets the conditions"};
}

}  // namespace rackcast
