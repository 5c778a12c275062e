#include <cmath>

#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"
#include "study/size.hpp"

namespace rackcast::testing {
namespace {

void check_conditions(std::string_view text) {
  std::optional<SizeCondition> parsed;
  allow_refusal("", [&] { parsed = parse_size_condition(text); });
  if (!parsed) return;
  const SizeCondition& condition = *parsed;
  const std::size_t sign = text.find(condition.is_upper_bound ? "<=" : ">=");
  invariant(sign != std::string_view::npos, "the comparison is the one written");
  invariant(equal_ignoring_case(trim(text.substr(0, sign)), condition.column->name), "the column is the one written");
  invariant(std::isfinite(condition.bound) && number_by_libc(trim(text.substr(sign + 2))) == condition.bound,
            "the bound is the number written");
  const double beyond = std::nextafter(condition.bound, condition.is_upper_bound ? HUGE_VAL : -HUGE_VAL);
  invariant(condition.holds_for(condition.bound) && !condition.holds_for(beyond) && !condition.holds_for(std::nullopt),
            "a condition holds up to its bound and no further");
  const SizeCondition again = parse_size_condition(fmt("{}>={}", condition.column->name, condition.bound));
  invariant(again.column == condition.column && again.bound == condition.bound, "a condition survives being written");
}

}  // namespace

FuzzTarget conditions_target() {
  std::vector<std::string_view> words{"<=", ">=", "==", "=<", "e308", "e-324", "inf", "nan", "+-", "0x1p3", "1,000"};
  for (const SummaryColumn& column : summary_columns()) words.push_back(column.name);
  return {"conditions",
          check_conditions,
          80,
          {"wait_p95_s<=600", " CPU_utilization_mean >= +0.5 ", "total_cost<=-1.5e3", "tasks_late<0", "makespan<=1 h"},
          words};
}

}  // namespace rackcast::testing
