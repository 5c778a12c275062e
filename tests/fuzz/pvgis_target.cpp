#include <algorithm>
#include <functional>

#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"
#include "traces/traces.hpp"

namespace rackcast::testing {
namespace {

std::string checked_plant_trace(const std::string& bytes) {
  const std::filesystem::path file = write_fuzz_input("plant.csv", bytes);
  return result_or_refusal(file.parent_path().native(), [&] {
    ThreadPool pool(1);
    Warnings warnings;
    const SharedSeries series = TraceStore(pool, warnings).series({file, TraceTable::plant});
    const std::vector<Millis>& times = series->times;
    invariant(!times.empty() && std::ranges::adjacent_find(times, std::greater_equal()) == times.end(),
              "the times of a trace rise");
    const bool is_download = bytes.starts_with("Latitude") && !to_lower(bytes).contains("capacity");
    std::string text;
    for (std::size_t row = 0; row < times.size(); ++row) {
      invariant(is_in_years_1_to_9999(times[row]), "a time lies in the years 1 to 9999");
      invariant(!is_download || times[row] % one_hour == Millis{0}, "a row of PVGIS begins on the hour");
      invariant(series->values.at(row) >= 0 && series->values[row] <= 2, "a capacity factor is from 0 to 2");
      text += fmt("{} {}\n", times[row].count(), series->values[row]);
    }
    return text;
  });
}

void check_pvgis(std::string_view bytes) {
  // Between quotes, a line end is a part of the value.
  check_saved_forms(bytes, checked_plant_trace, !bytes.contains('"'));
}

}  // namespace

FuzzTarget pvgis_target() {
  return {
      "pvgis",
      check_pvgis,
      300,
      {"Latitude:\t52.0\n\nNominal power (kWp):\t2.0\ntime,P,Int\n20230621:1110,1502.4,0\n20230621:1210,0,0\n\nP: W\n",
       "Latitude;52;\r\nNominal power (kWp):;1,5;\r\ntime;P;\r\n20240229:2359;0,5;\r\n;;\r\nPVGIS;;\r\n",
       "timestamp,capacity_factor\n2025-03-12T01:00Z,0.5\n2025-03-12T02:00Z,2\n"},
      {"Latitude", "Nominal power", "time,", ",P", "P:", "\n\n", "\r\n", "00010101:0000", "99991231:2400", "1,500",
       "e308", "e-308", "-1", "nan", "\xEF\xBB\xBF"}};
}

}  // namespace rackcast::testing
