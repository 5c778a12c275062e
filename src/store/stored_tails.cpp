#include "store/stored_tails.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "io/files/safe_file.hpp"
#include "io/parquet/parquet_reader.hpp"
#include "results/summary_table.hpp"

namespace rackcast {
namespace {

Column number_column(std::string name) { return {.name = std::move(name), .kind = CellKind::number}; }

// The rows of all traces follow one another, each with the number of its trace.
void write_tail_traces(const std::filesystem::path& file, const TraceNumbers& numbers) {
  std::vector<const Series*> in_order(numbers.size());
  for (const auto& [series, number] : numbers) in_order[number] = series;
  Column traces = number_column("trace");
  Column times = number_column("time_ms");
  Column values = number_column("value");
  for (std::int64_t number = 0; const Series* series : in_order) {
    traces.integers.insert(traces.integers.end(), series->times.size(), number++);
    for (const Millis time : series->times) times.integers.push_back(time.count());
    values.reals.insert(values.reals.end(), series->values.begin(), series->values.end());
  }
  write_summary_parquet({.columns = {std::move(traces), std::move(times), std::move(values)}}, file);
}

std::vector<SharedSeries> read_tail_traces(const std::filesystem::path& file) {
  const ParquetReader source(file);
  const Column numbers = source.read("trace");
  const Column times = source.read("time_ms");
  const Column values = source.read("value");
  std::vector<std::shared_ptr<Series>> traces;
  for (std::size_t row = 0; row < source.rows(); ++row) {
    if (row == 0 || numbers.integers.at(row) != numbers.integers[row - 1]) traces.push_back(std::make_shared<Series>());
    traces.back()->times.emplace_back(times.integers.at(row));
    traces.back()->values.push_back(values.reals.at(row));
  }
  return {traces.begin(), traces.end()};
}

Plant plant_in(const Json& stored, const std::vector<SharedSeries>& traces) {
  return {.trace = traces.at(static_cast<std::size_t>(stored["trace"].integer().value())),
          .peak_w = stored["peak_w"].number().value(),
          .trace_delay = Millis{stored["delay_ms"].integer().value()},
          .carbon_g_per_kwh = stored["carbon_g_per_kwh"].number().value()};
}

std::size_t number_of_trace(const SharedSeries& series, TraceNumbers& traces) {
  return traces.try_emplace(series.get(), traces.size()).first->second;
}

void write_generation(JsonWriter& json, const Site& site, TraceNumbers& traces) {
  json.key("export_limit_w").value(site.export_limit_w).key("export_price").value(site.export_price_per_kwh);
  json.key("plants").begin_list();
  for (const Plant& plant : site.plants) {
    json.begin_object().key("trace").value(number_of_trace(plant.trace, traces)).key("peak_w").value(plant.peak_w);
    json.key("delay_ms").value(plant.trace_delay.count());
    json.key("carbon_g_per_kwh").value(plant.carbon_g_per_kwh).end_object();
  }
  json.end_list();
}

IdleFleet idle_fleet_in(const Json& sites, const std::vector<SharedSeries>& traces) {
  IdleFleet fleet;
  for (const Json& stored : sites.items()) {
    Site& site = fleet.topology.sites.emplace_back();
    fleet.hosts_power_w.push_back(stored["hosts_power_w"].number().value());
    site.hosts.count = static_cast<std::uint32_t>(stored["hosts"].number().value());
    site.pue = stored["pue"].number().value();
    for (const SiteTrace& kind : site_traces) {
      if (const auto trace = stored[kind.name].number()) {
        site.*kind.series = traces.at(static_cast<std::size_t>(*trace));
      }
      if (kind.flat != nullptr) site.*kind.flat = stored[fmt("flat_{}", kind.name)].number();
    }
    for (const Json& plant : stored["plants"].items()) site.plants.push_back(plant_in(plant, traces));
    site.export_limit_w = stored["export_limit_w"].number();
    site.export_price_per_kwh = stored["export_price"].number().value_or(0);
  }
  return fleet;
}

std::vector<std::uint32_t> numbers_in(const Json& list) {
  std::vector<std::uint32_t> numbers;
  for (const Json& item : list.items()) numbers.push_back(static_cast<std::uint32_t>(item.integer().value()));
  return numbers;
}

StudyTails tails_in(const ResultsLayout& layout) {
  Warnings none;
  const Json json = read_json(layout.tails(), none);
  const std::vector<SharedSeries> traces = read_tail_traces(layout.tail_traces());
  StudyTails tails{.fleet_of_scenario = numbers_in(json["fleet_of_scenario"]),
                   .workload_of_scenario = numbers_in(json["workload_of_scenario"])};
  if (const auto horizon_ms = json["horizon_ms"].integer()) tails.horizon = Millis{*horizon_ms};
  for (const Json& fleet : json["fleets"].items()) tails.fleets.push_back(idle_fleet_in(fleet, traces));
  return tails;
}

}  // namespace

std::string idle_fleet_text(const IdleFleet& fleet, TraceNumbers& traces) {
  JsonWriter json(JsonWriter::Layout::compact);
  json.begin_list();
  for (std::size_t index = 0; const Site& site : fleet.topology.sites) {
    json.begin_object().key("hosts_power_w").value(fleet.hosts_power_w[index++]);
    json.key("hosts").value(site.hosts.count).key("pue").value(site.pue);
    for (const SiteTrace& kind : site_traces) {
      if (const SharedSeries& series = site.*kind.series) {
        json.key(kind.name).value(number_of_trace(series, traces));
      }
      if (kind.flat != nullptr && site.*kind.flat) json.key(fmt("flat_{}", kind.name)).value(site.*kind.flat);
    }
    if (!site.plants.empty()) write_generation(json, site, traces);
    json.end_object();
  }
  return json.end_list().text();
}

void write_tails(const ResultsLayout& layout, const StudyTails& tails) {
  TraceNumbers traces;
  JsonWriter json(JsonWriter::Layout::compact);
  json.begin_object().key("horizon_ms").value(tails.horizon.transform([](Millis time) { return time.count(); }));
  json.key("fleets").begin_list();
  for (const IdleFleet& fleet : tails.fleets) json.raw(idle_fleet_text(fleet, traces));
  json.end_list().key("fleet_of_scenario").list(tails.fleet_of_scenario);
  json.key("workload_of_scenario").list(tails.workload_of_scenario);
  write_tail_traces(layout.tail_traces(), traces);
  write_file(layout.tails(), json.end_object().text() + "\n");
}

std::optional<StudyTails> read_tails(const ResultsLayout& layout, std::size_t scenarios) {
  StudyTails tails;
  try {
    tails = tails_in(layout);
  } catch (const InputError&) {
    return std::nullopt;
  } catch (const std::bad_optional_access&) {
    return std::nullopt;
  } catch (const std::out_of_range&) {
    return std::nullopt;
  }
  const bool fits = tails.fleet_of_scenario.size() == scenarios && tails.workload_of_scenario.size() == scenarios &&
                    std::ranges::max(tails.fleet_of_scenario) < tails.fleets.size();
  return fits ? std::optional(std::move(tails)) : std::nullopt;
}

bool has_whole_tails(const ResultsLayout& layout) {
  return file_ends_with(layout.tails(), "]}\n") && is_whole_parquet(layout.tail_traces());
}

}  // namespace rackcast
