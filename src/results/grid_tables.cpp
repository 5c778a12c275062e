// The tables that come from the grid: powerSource and battery.

#include <array>

#include "results/table_writer.hpp"
#include "results/tables.hpp"

namespace rackcast {
namespace {

struct SiteRow {
  Millis time;
  Millis span;
  const SiteSupply* supply;
  std::size_t site;
  BatteryReading battery;
  Picojoules delivered = 0;  // Since the sample before.
};

// By how many joules a total has grown since the sample before.
Float in_interval(const SiteRow& row, Picojoules (SiteSupply::*total_until)(Millis) const) {
  return {in_joules((row.supply->*total_until)(row.time) - (row.supply->*total_until)(row.time - row.span))};
}

ColumnSet<SiteRow> site_columns(Table table, const Scenario& scenario) {
  ColumnSet<SiteRow> columns(table, scenario.exports, [](const SiteRow& row) { return row.site; });
  columns.keep_those_of(*scenario.topology);
  define_timestamps(columns, scenario.workload.time_zero);
  columns.define("cluster_name", [](const SiteRow& row) { return std::string_view(row.supply->site().name); });
  return columns;
}

void write_site_rows(Table table, ColumnSet<SiteRow> columns, const TableTarget& target,
                     std::span<const SiteSupply> sites, Millis end) {
  TableWriter<SiteRow> writer(target.file(table), std::move(columns), Compression::zstd, target.pool);
  const Samples samples(target.scenario.exports.interval, end);
  std::vector<SiteRow> rows;
  for (std::size_t site = 0; site < sites.size(); ++site) {
    if (table == Table::power_source || sites[site].site().battery)
      rows.push_back({.supply = &sites[site], .site = site});
  }
  for (std::int64_t index = 0; index < samples.count() && !rows.empty(); ++index) {
    throw_if_stopped(target.stop);
    for (SiteRow& row : rows) {
      row.time = samples[index].time;
      row.span = samples[index].span;
      if (table == Table::battery) {
        const BatteryReading before = std::exchange(row.battery, row.supply->battery_before(row.time));
        row.delivered = row.battery.delivered - before.delivered;
      }
      writer.add(row);
    }
  }
  writer.finish();
}

}  // namespace

void write_source_table(const TableTarget& target, std::span<const SiteSupply> sites, Millis end) {
  using Row = const SiteRow&;
  ColumnSet<SiteRow> columns = site_columns(Table::power_source, target.scenario);
  columns.define("source_name", [](Row row) { return std::string_view(row.supply->site().source_name); });
  columns.define("power_draw", [](Row row) { return Float{in_watts(row.supply->power_before(row.time))}; });
  columns.define("energy_usage", [](Row row) { return in_interval(row, &SiteSupply::energy_until); });
  columns.define("carbon_intensity", [](Row row) { return Float{row.supply->intensity_before(row.time)}; });
  columns.define("carbon_emission", [](Row row) { return Float{row.supply->carbon_g(row.time - row.span, row.time)}; });
  columns.define("energy_generated", [](Row row) { return in_interval(row, &SiteSupply::generated_until); });
  columns.define("energy_exported", [](Row row) { return in_interval(row, &SiteSupply::exported_until); });
  columns.define("energy_curtailed", [](Row row) { return in_interval(row, &SiteSupply::curtailed_until); });
  columns.define("power_budget", [](Row row) {
    return row.supply->budget().transform(
        [&](const BudgetMeter& meter) { return Float{meter.budget_before_w(row.time)}; });
  });
  columns.define("energy_over_budget", [](Row row) { return in_interval(row, &SiteSupply::over_budget_until); });
  write_site_rows(Table::power_source, std::move(columns), target, sites, end);
}

void write_battery_table(const TableTarget& target, std::span<const SiteSupply> sites, Millis end) {
  using Row = const SiteRow&;
  static constexpr auto state_names = std::to_array<std::string_view>({"IDLE", "CHARGING", "DISCHARGING"});
  ColumnSet<SiteRow> columns = site_columns(Table::battery, target.scenario);
  columns.define("battery_name", [](Row row) { return std::string_view(row.supply->site().battery->name); });
  columns.define("power_draw", [](Row row) { return Float{in_watts(row.supply->battery_output_before(row.time))}; });
  columns.define("energy_usage", [](Row row) { return Float{in_joules(row.delivered)}; });
  columns.define("embodied_carbon_emission",
                 [](Row row) { return Float{row.supply->site().battery->embodied.grams_per_ms() * in_ms(row.span)}; });
  columns.define("charge", [](Row row) { return Float{in_joules(row.battery.charge)}; });
  columns.define("capacity", [](Row row) { return Float{row.supply->site().battery->capacity_j}; });
  columns.define("battery_state", [](Row row) { return state_names[index_of(row.battery.state)]; });
  write_site_rows(Table::battery, std::move(columns), target, sites, end);
}

}  // namespace rackcast
