#include "config/checks/power_checks.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "base/text.hpp"
#include "config/build/build_model.hpp"
#include "config/build/gpu_power_cap.hpp"
#include "model/power_curves.hpp"

namespace rackcast {
namespace {

constexpr std::size_t most_cap_points = 1000;

void check_cap_curve(const Fields& cap, const KeyPath& path, double idle_w, Findings& findings) {
  const std::vector<Fields> written = cap.objects("curve");
  const std::vector<CapPoint> curve = curve_of_cap(cap);
  const KeyPath curve_path = path.member("curve");
  if (curve.size() < 2 || curve.size() > most_cap_points) {
    findings.refuse(
        cap["curve"], curve_path,
        fmt("has {}; it needs from 2 to 1,000, the last for the GPU without a cap", count_of(curve.size(), "point")));
    return;
  }
  for (std::size_t index = 0; index < curve.size(); ++index) {
    const KeyPath point_path = curve_path.item(index);
    if (index > 0 && curve[index].limit_w <= curve[index - 1].limit_w) {
      findings.refuse_value(
          written[index]["limit"], point_path.member("limit"),
          fmt("above that of the point before it, {:.15g} W, since the limits must rise", curve[index - 1].limit_w));
      return;
    }
    if (curve[index].power_w < idle_w) {
      const std::string_view key = written[index].has("power") ? "power" : "limit";
      findings.refuse_value(written[index][key], point_path.member(key),
                            fmt("at least the idlePower of gpuPowerModel, which is {:.15g} W", idle_w));
    }
  }
  if (cap.number("limit") < curve.front().limit_w) {
    findings.refuse_value(cap["limit"], path.member("limit"),
                          fmt("at least {:.15g} W, the lowest limit that the curve has", curve.front().limit_w));
  }
}

}  // namespace

bool check_gpu_power_cap(const Fields& host, const KeyPath& host_path, Findings& findings) {
  if (!host.has("gpuPowerCap")) return true;
  const std::size_t refusals = findings.refusal_count();
  const KeyPath path = host_path.member("gpuPowerCap");
  const Fields model = host.object("gpuPowerModel");
  if (!host.has("gpu")) {
    findings.refuse(host["gpuPowerCap"], path, "has nothing to cap, since the host has no gpu");
  } else if (model.choice<PowerCurve>("modelType") == PowerCurve::constant) {
    findings.refuse(host["gpuPowerCap"], path,
                    "cannot lower a constant gpuPowerModel; give the GPU a model with idlePower and maxPower");
  } else {
    check_cap_curve(host.object("gpuPowerCap"), path, model.number("idlePower"), findings);
  }
  return findings.refusal_count() == refusals;
}

void check_season_of_plant(const Fields& fields, const KeyPath& path, const TraceCatalog& traces, Findings& findings) {
  constexpr double days_in_a_year = 365.2425;
  if (!fields.has("startTime")) return;
  const Plant plant = build_plant(fields, traces);
  const std::vector<Millis>& times = plant.trace->times;
  // Only a trace of most of a year has seasons to get wrong. A shorter one is a sample that is meant to be moved.
  if (times.back() - times.front() < 300 * one_day) return;
  const double days_off = std::abs(std::remainder(in_ms(plant.trace_delay) / in_ms(one_day), days_in_a_year));
  if (days_off <= 14 || !findings.is_first("season", fields["startTime"])) return;
  findings.warn(fields["startTime"], path.member("startTime"),
                fmt("shifts the seasons by {:.0f} days, since it moves the trace's first row, of {}, to {}; to keep "
                    "them, give that row's day of the year",
                    days_off, iso_date(times.front()), iso_date(times.front() + plant.trace_delay)));
}

void check_power_budget(const Fields& source, const KeyPath& source_path, const PowerBudget& budget, double idle_w,
                        Findings& findings) {
  const double traced_w = budget.trace ? std::ranges::max(budget.trace->values) : budget.fixed_w.value_or(0);
  const bool is_fixed_lower = budget.fixed_w && *budget.fixed_w <= traced_w;
  const double highest_w = is_fixed_lower ? *budget.fixed_w : traced_w;
  const double idle_load_w = source.number("pue") * idle_w;
  if (highest_w > idle_load_w) return;
  const std::string_view key = is_fixed_lower ? "powerBudget" : "powerBudgetTracePath";
  findings.refuse(source[key], source_path.member(key),
                  fmt("{} {:.15g} W, but the idle hosts alone take {:.15g} W with the pue, so no power is left for "
                      "tasks; a bare number is W",
                      is_fixed_lower ? "is" : "has a power_budget of at most", highest_w, idle_load_w));
}

}  // namespace rackcast
