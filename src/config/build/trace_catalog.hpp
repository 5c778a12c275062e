#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "config/schema/input_files.hpp"
#include "config/schema/schema.hpp"
#include "io/json/json.hpp"
#include "traces/traces.hpp"

namespace rackcast {

// A trace that an experiment names or writes out.
struct CatalogTrace {
  ValueKind kind = ValueKind::carbon_trace;
  std::string written;  // The path as written. It is empty if the rows are written out instead.
  FoundPath found;
  Json rows;                // The settings of the rows that are written out, or null.
  std::string fingerprint;  // It stands for written rows or a supplied table, which have no file.

  // Filled by `TraceCatalog::load`. The files of a workload are read later, with its options.
  std::optional<bool> is_sound;
  SharedSeries series;
  std::shared_ptr<const std::vector<Outage>> outages;
  std::shared_ptr<const InlineWorkload> tasks;
};

// The traces of an experiment. Settings name a trace by its number in this catalog, and traces that are written alike
// have the same number.
class TraceCatalog {
 public:
  explicit TraceCatalog(TraceStore& store) : store_(store) {}

  [[nodiscard]] Json add_file(ValueKind kind, std::string_view written, FoundPath found);
  // The rows have passed their checks; `text` is equal for equal ones.
  [[nodiscard]] Json add_rows(ValueKind kind, Json rows, std::string text);

  // Lets all threads read the carbon, price, budget and plant traces, which `load` would read one after the other.
  void read_series_ahead(const std::stop_token& stop) const;
  // Reads a trace at the first call, and reports its problems then. False if it has any.
  bool load(const Json& number, const KeyPath& path, Findings& findings);
  [[nodiscard]] const CatalogTrace& operator[](const Json& number) const;
  [[nodiscard]] TraceStore& store() const { return store_; }

 private:
  [[nodiscard]] Json add(CatalogTrace trace, std::string identity);
  void read(CatalogTrace& trace) const;

  TraceStore& store_;
  std::vector<CatalogTrace> traces_;
  std::map<std::tuple<ValueKind, std::string, std::string>, std::size_t> numbers_;
};

}  // namespace rackcast
