#include "traces/import/electricity_maps.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "io/files/safe_file.hpp"
#include "io/parquet/parquet_writer.hpp"
#include "io/text/typed_table.hpp"
#include "traces/cells.hpp"

namespace rackcast {
namespace {

enum MapsColumn : std::size_t { maps_time, maps_intensity, maps_zone };

// The small 2 does not survive a save in Windows-1252.
std::vector<std::string> intensity_headings(Intensity intensity) {
  std::vector<std::string> headings;
  const auto scopes = intensity == Intensity::direct ? std::vector{"direct"} : std::vector{"Life cycle", "LCA"};
  for (const char* two : {"₂", "2", "?", "â‚‚"}) {
    for (const char* scope : scopes) headings.push_back(fmt("Carbon intensity gCO{}eq/kWh ({})", two, scope));
  }
  return headings;
}

}  // namespace

void ElectricityMapsReader::add(std::string text, const std::string& file) {
  const std::vector<std::string> headings = intensity_headings(intensity_);
  const std::vector<TableColumn> columns{
      {"Datetime (UTC)", true}, {headings.front(), true, {headings.begin() + 1, headings.end()}}, {"Zone id"}};
  Warnings none;
  const TypedTable table(std::move(text), file, columns, none, UnknownColumns::ignore);
  files_.push_back(file);
  account_.records += table.rows();
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const std::optional<Millis> time = table.time(row, maps_time);
    if (!time) table.refuse(row, maps_time, "each row needs a time");
    const std::string_view zone = table.text(row, maps_zone);
    if (zone_.empty()) zone_ = zone;
    if (!zone.empty() && !equal_ignoring_case(zone, zone_)) {
      table.refuse(row, maps_zone,
                   fmt("earlier rows are of the zone {}, and a trace is for one zone", in_quotes(zone_)));
    }
    if (table.text(row, maps_intensity).empty()) {
      ++account_.skipped["no intensity"];
    } else {
      rows_.push_back({*time, required_amount(table, row, maps_intensity), files_.size() - 1, table.place(row).line});
    }
  }
}

ImportedCarbon ElectricityMapsReader::finish() {
  if (rows_.empty()) {
    throw InputError({join(files_, ", ")}, fmt("no row has a carbon intensity ({})", account_.in_brief()));
  }
  std::ranges::stable_sort(rows_, {}, &Row::time);
  ImportedCarbon carbon{.account = account_};
  const Row* before = nullptr;
  for (const Row& row : rows_) {
    if (before == nullptr || before->time != row.time) {
      carbon.times_ms.push_back(row.time.count());
      carbon.intensities.push_back(row.intensity);
      before = &row;
    } else if (before->intensity == row.intensity) {
      ++carbon.account.skipped["repeats an earlier row"];
    } else {
      throw InputError({files_[row.file], row.line},
                       fmt("the carbon intensity is {}, but {}:{} has {} for the same time", row.intensity,
                           files_[before->file], before->line, before->intensity));
    }
  }
  carbon.account.made = carbon.times_ms.size();
  return carbon;
}

void ImportedCarbon::write(const std::filesystem::path& file) const {
  if (file.has_parent_path()) make_folders(file.parent_path());
  ParquetWriter writer(file, {{"timestamp", ColumnType::timestamp}, {"carbon_intensity", ColumnType::float64}});
  const std::array<ColumnView, 2> columns{{{std::span(times_ms)}, {std::span(intensities)}}};
  writer.append(columns, times_ms.size());
  writer.finish();
}

}  // namespace rackcast
