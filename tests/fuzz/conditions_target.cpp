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
  const Bound bound = condition.bound;
  const std::string_view written = sign_of(bound.relation);
  const std::size_t sign = text.find(written);
  invariant(sign != std::string_view::npos, "the comparison is the one written");
  invariant(equal_ignoring_case(trim(text.substr(0, sign)), condition.column->name), "the column is the one written");
  const std::optional<double> bare = number_by_libc(trim(text.substr(sign + written.size())));
  invariant(std::isfinite(bound.limit) && bare.value_or(bound.limit) == bound.limit,
            "a bare bound is the number written");
  invariant(bound.holds_for(bound.limit) == (written != "!=" && written.ends_with('=')) &&
                bound.holds_for(std::nextafter(bound.limit, HUGE_VAL)) == (written[0] == '>' || written == "!=") &&
                bound.holds_for(std::nextafter(bound.limit, -HUGE_VAL)) == (written[0] == '<' || written == "!=") &&
                !bound.holds_for(std::nullopt),
            "a condition holds on its side of the bound, and no further");
  const SizeCondition again = parse_size_condition(fmt("{}>={}", condition.column->name, bound.limit));
  invariant(again.column == condition.column && again.bound.limit == bound.limit, "a condition survives being written");
}

}  // namespace

FuzzTarget conditions_target() {
  std::vector<std::string_view> words{"<=", ">=",    "==",    "=<", "e308", "e-324", "inf", "nan",
                                      "+-", "0x1p3", "1,000", "!=", "min",  "kWh",   "%"};
  for (const SummaryColumn& column : summary_columns()) words.push_back(column.name);
  return {"conditions",
          check_conditions,
          80,
          {"wait_p95_s<=600", " CPU_utilization_mean >= +0.5 ", "total_cost<=-1.5e3", "tasks_late<0", "makespan<=1 h"},
          words};
}

}  // namespace rackcast::testing
