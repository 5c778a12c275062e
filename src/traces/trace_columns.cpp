#include "traces/trace_columns.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace rackcast {
namespace {

std::string letters_of(std::string_view name) {
  std::string letters = to_lower(name);
  std::erase_if(letters, [](char letter) { return letter == '_' || letter == ' ' || letter == '-'; });
  return letters;
}

// But for letter case and what stands between words; a long name may also be one letter off.
bool is_spelt_like(std::string_view written, std::string_view name) {
  constexpr std::size_t long_name = 7;
  if (written.size() > 2 * name.size()) return false;
  return edit_distance(letters_of(written), letters_of(name)) <= (name.size() >= long_name ? 1U : 0U);
}

}  // namespace

std::vector<TraceColumn> trace_columns(TraceTable table) {
  switch (table) {
    case TraceTable::tasks:
      return {{{"id", true}, TraceCell::id},
              {{"submission_time", true, {"submissionTime", "start_time"}}, TraceCell::time},
              {{"cpu_count", true}, TraceCell::number},
              {{"cpu_capacity", true}, TraceCell::number},
              {{"mem_capacity", true}, TraceCell::number},
              {{"name"}, TraceCell::text},
              {{"duration"}, TraceCell::number},
              {{"gpu_count"}, TraceCell::number},
              {{"gpu_capacity"}, TraceCell::number},
              {{"parents"}, TraceCell::id_list},
              {{"children"}, TraceCell::id_list},
              {{"deferrable"}, TraceCell::flag},
              {{"nature"}, TraceCell::text},
              {{"deadline"}, TraceCell::time},
              {{"node_count"}, TraceCell::number},
              {{"time_limit"}, TraceCell::number},
              {{"partition"}, TraceCell::text},
              {{"recorded_wait"}, TraceCell::number},
              {{"gpu_mem_capacity"}, TraceCell::unused},
              {{"stop_time"}, TraceCell::unused}};
    case TraceTable::fragments:
      return {{{"id", true}, TraceCell::id},
              {{"duration", true}, TraceCell::number},
              {{"cpu_usage", true}, TraceCell::number},
              {{"gpu_usage"}, TraceCell::number},
              {{"timestamp"}, TraceCell::unused},
              {{"cpu_count"}, TraceCell::unused},
              {{"gpu_count"}, TraceCell::unused}};
    case TraceTable::carbon:
      return {{{"timestamp", true}, TraceCell::time}, {{"carbon_intensity", true}, TraceCell::number}};
    case TraceTable::price:
      return {{{"timestamp", true}, TraceCell::time},
              {{"price_per_kwh"}, TraceCell::price},
              {{"price_per_mwh"}, TraceCell::price}};
    case TraceTable::failures:
      return {{{"failure_interval", true}, TraceCell::number},
              {{"failure_duration", true}, TraceCell::number},
              {{"failure_intensity", true}, TraceCell::number}};
  }
  std::unreachable();
}

void check_column_spelling(const ColumnSource& source, TraceTable table, Warnings& warnings) {
  const std::vector<TraceColumn> known = trace_columns(table);
  const auto known_letters = [](const TraceColumn& column) { return letters_of(column.heading.name); };
  Problems problems;
  for (const auto& [heading, type] : known) {
    if (heading.is_required || type == TraceCell::unused || source.has(heading.name)) continue;
    for (const std::string& written : source.column_names()) {
      if (!is_spelt_like(written, heading.name)) continue;
      // cpu_count is no slip for gpu_count.
      const auto same = std::ranges::find(known, letters_of(written), known_letters);
      if (same != known.end() && same->heading.name != heading.name) continue;
      const Place place{source.file()};
      if (heading.name == "name") {
        warnings.add(place, fmt("the column {} is unknown and is ignored; did you mean name?", in_quotes(written)));
      } else {
        problems.add(place, fmt("the column {} is unknown; rename it to {}, or drop it if it means something else",
                                in_quotes(written), heading.name));
      }
    }
  }
  problems.throw_if_any();
}

}  // namespace rackcast
