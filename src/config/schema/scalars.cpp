#include "config/schema/scalars.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "base/text.hpp"
#include "base/units.hpp"
#include "io/text/quantity.hpp"
#include "io/text/typed_time.hpp"
#include "model/export.hpp"

namespace rackcast {
namespace {

struct NumberForm {
  std::string_view rule;  // The rule that a value of the wrong kind is refused with.
  std::string_view unit;  // The unit of the setting, after a blank.
  std::optional<Quantity> quantity;
};

NumberForm number_form(ValueKind kind) {
  switch (kind) {
    case ValueKind::integer:
      return {"a whole number"};
    case ValueKind::frequency:
    case ValueKind::core_speed:
      return {R"(a frequency: a number of MHz, or a text such as "3.2 GHz")", " MHz", Quantity::frequency};
    case ValueKind::power:
      return {R"(a power: a number of W, or a text such as "1.5 kW")", " W", Quantity::power};
    case ValueKind::size:
      return {R"(a size: a number of MiB, or a text such as "16 GiB" or "16 GB")", " MiB", Quantity::size};
    case ValueKind::rate:
      return {R"(a rate: a number of Kibit/s, or a text such as "900 GB/s")", " Kibit/s", Quantity::rate};
    case ValueKind::energy:
    case ValueKind::datacenter_energy:
      return {R"(an energy: a number, or a text such as "40 kWh")", " kWh", Quantity::energy};
    case ValueKind::duration:
      return {R"(a time: a whole number of ms, or a text such as "5 min" or "PT5M")", " ms", Quantity::time};
    case ValueKind::instant:
      return {R"(a time since 1970: a number of ms, or a text such as "2024-03-01T12:00:00Z")", " ms", Quantity::time};
    case ValueKind::export_interval:
      return {R"(a time: a whole number, or a text such as "5 min")", " s", Quantity::time};
    default:
      return {"a number"};
  }
}

bool is_time(ValueKind kind) { return number_form(kind).quantity == Quantity::time; }

std::optional<double> number_with_unit(std::string_view text, ValueKind kind) {
  const std::optional<Quantity> quantity = number_form(kind).quantity;
  if (!quantity) return std::nullopt;
  if (kind == ValueKind::instant) {
    if (const std::optional<Millis> instant = parse_unambiguous_time(text)) return in_ms(*instant);
  }
  const std::optional<double> value = parse_quantity(text, *quantity);
  if (!value || !is_time(kind)) return value;
  return std::floor(*value) / (kind == ValueKind::export_interval ? 1000 : 1);
}

std::optional<double> bare_number(double number, ValueKind kind, bool is_opendc3) {
  if (kind == ValueKind::datacenter_energy) return number / joules_per_kwh;
  const bool is_whole = number == std::floor(number);
  // OpenDC2 has times only as whole numbers, so a fraction there suggests another unit.
  if (!is_whole && (kind == ValueKind::integer || (is_time(kind) && !is_opendc3))) return std::nullopt;
  if (!is_time(kind)) return number;
  return std::floor(number) / (kind == ValueKind::export_interval && is_opendc3 ? 1000 : 1);
}

std::string limit_text(double limit) {
  return limit == std::floor(limit) && std::abs(limit) < 1e12 ? with_thousands(static_cast<long long>(limit))
                                                              : fmt("{}", limit);
}

// The result is empty if the value is within its bounds.
std::string broken_bound(double value, const Key& key) {
  const Bounds& bounds = key.bounds;
  const std::string_view unit = number_form(key.kind).unit;
  const bool is_low = bounds.excludes_least ? value <= bounds.least : value < bounds.least;
  const bool is_high = bounds.excludes_most ? value >= bounds.most : value > bounds.most;
  if (!is_low && !is_high) return "";
  if (key.kind == ValueKind::instant) return "within the years 1 to 9999";
  if (is_high && is_time(key.kind)) return "at most 1,000 years";
  if (is_high) return fmt("{} {}{}", bounds.excludes_most ? "below" : "at most", limit_text(bounds.most), unit);
  if (key.kind == ValueKind::export_interval) return "at least 1 ms";
  if (bounds.excludes_least || (value <= 0 && bounds.least > 0 && bounds.least < 1)) return "above 0";
  return fmt("at least {}{}", limit_text(bounds.least), unit);
}

// Why a bare number was surely meant in another unit than the one that it has; empty if it may be right.
std::string complaint_of_unit(double bare, const Key& key) {
  const ValueKind kind = key.kind;
  if (key.doubts_bare_ms && std::fmod(bare, 1000) != 0) {
    return fmt(
        R"(is {0:.15g}, but a bare number is milliseconds; write its unit, as in "{0:.15g} s" or "{0:.15g} min")",
        bare);
  }
  // This is 28 Wh, less than the battery of a laptop holds.
  constexpr double least_bare_battery_j = 100'000;
  if (kind == ValueKind::core_speed && bare < least_bare_core_speed_mhz) {
    return fmt(R"(is {0:.15g}, but a bare number is MHz, and no core is that slow; write "{0:.15g} GHz")", bare);
  }
  if (kind == ValueKind::datacenter_energy && bare != 0 && bare < least_bare_battery_j) {
    return fmt(R"(is {0:.15g}, but on a datacenter a bare number is joules; write "{0:.15g} kWh" or "{0:.15g} J")",
               bare);
  }
  return "";
}

Json normalise_number(const Json& written, const Key& key, const KeyPath& path, bool is_opendc3, Findings& findings) {
  const std::optional<double> bare = written.number();
  const std::optional<double> value =
      bare ? bare_number(*bare, key.kind, is_opendc3) : number_with_unit(written.text(), key.kind);
  if (!value) {
    if (const auto word = key.find_choice(written.text())) return Json::of_text(std::string(*word));
    std::vector<std::string_view> forms = key.choice_names();
    forms.insert(forms.begin(), number_form(key.kind).rule);
    return findings.refuse_value(written, path, join(forms, " or "));
  }
  if (const std::string bound = broken_bound(*value, key); !bound.empty()) {
    return findings.refuse_value(written, path, bound);
  }
  if (const std::string complaint = bare ? complaint_of_unit(*bare, key) : ""; !complaint.empty()) {
    return findings.refuse(written, path, complaint);
  }
  if (key.kind == ValueKind::datacenter_energy && bare && *bare != 0 && findings.is_first("joules", written)) {
    findings.warn(
        written, path,
        fmt(R"(is {0:.15g}, which on a datacenter is joules; write "{0:.15g} kWh" or "{0:.15g} J" to be clear)",
            *bare));
  }
  if (key.kind == ValueKind::size && trim(written.text()).ends_with('b') && findings.is_first("bits", written)) {
    findings.warn(written, path,
                  fmt("is {}, which is {:.6g} MiB, since b is a bit; a byte is B", written.describe(), *value));
  }
  if (key.kind != ValueKind::integer) return Json::of_real(*value + 0.0);
  const std::optional<std::int64_t> whole = written.integer();
  return whole ? Json::of_integer(*whole) : findings.refuse_value(written, path, "a whole number that fits in 64 bits");
}

const Json& refuse_name(const Json& written, const std::vector<std::string_view>& names, const KeyPath& path,
                        Findings& findings) {
  return findings.refuse_value(written, path,
                               fmt("one of {}{}", join(names, ", "), did_you_mean(written.text(), names)));
}

Json normalise_choice(const Json& written, const Key& key, const KeyPath& path, Findings& findings) {
  if (const auto choice = key.find_choice(written.text())) return Json::of_text(std::string(*choice));
  std::vector<std::string_view> names;
  for (const Choice& choice : key.choices) std::ranges::copy(choice.spellings(), std::back_inserter(names));
  if (!key.choice_types.empty()) names.emplace_back("or, under slurm, false or an object");
  return refuse_name(written, names, path, findings);
}

Json drop_unwritten_table(const Json& written, const KeyPath& path, std::string_view name, Findings& findings) {
  findings.warn(written, path,
                fmt("asks for a {} table, which is not written; powerSource has its power and carbon", name));
  return {};
}

Json normalise_table(const Json& written, const KeyPath& path, Findings& findings) {
  const std::string name = to_lower(trim(written.text()));
  if (name == "cluster" || name == "datacenter") return drop_unwritten_table(written, path, name, findings);
  std::vector<std::string_view> names;
  for (const Table table : all_tables) {
    names.push_back(table_name(table));
    if (equal_ignoring_case(name, names.back())) return Json::of_text(std::string(names.back()));
  }
  return refuse_name(written, names, path, findings);
}

Json normalise_column(const Json& written, Table table, const KeyPath& path, Findings& findings) {
  if (!written.is_text()) return findings.refuse_value(written, path, "the name of a column");
  if (const std::optional<ColumnIndex> column = find_column(table, written.text())) {
    return Json::of_text(std::string(standard_columns(table)[*column].name));
  }
  std::string name = to_lower(trim(written.text()));
  std::ranges::replace(name, ' ', '_');
  // A host's GPU columns are always there.
  if (table == Table::host && std::ranges::any_of(gpu_block_columns(), [&](const ColumnSpec& column) {
        return name.starts_with(column.name) || fmt("{}_", name) == column.name;
      })) {
    return {};
  }
  std::vector<std::string_view> names;
  for (const ColumnSpec& column : standard_columns(table)) names.push_back(column.name);
  const std::string hint = did_you_mean(name, names);
  findings.warn(written, path,
                fmt("is {}, which is no column of {} and is left out{}", written.describe(), table_name(table),
                    hint.empty() ? fmt("; the columns are {}", join(names, ", ")) : hint));
  return {};
}

}  // namespace

Json normalise_scalar(const Json& written, const Key& key, const KeyPath& path, bool is_opendc3, Findings& findings) {
  switch (key.kind) {
    case ValueKind::ignored:
      return {};
    case ValueKind::label:
    case ValueKind::text:
      if (written.is_text()) return written;
      if (written.number()) return Json::of_text(written.dump());
      return key.kind == ValueKind::label ? Json() : findings.refuse_value(written, path, "a text in quotes");
    case ValueKind::params:
      return written.is_object() ? written : findings.refuse_value(written, path, "an object, in { }");
    case ValueKind::any:
      return written;
    case ValueKind::unsupported:
      return findings.refuse(written, path,
                             "is not supported: it would change the schedule, and has no settled meaning");
    case ValueKind::unwritten_table:
      return drop_unwritten_table(written, path, key.name, findings);
    case ValueKind::boolean:
      if (const std::optional<bool> flag = written.boolean()) return Json::of_boolean(*flag);
      return findings.refuse_value(written, path, "true or false");
    case ValueKind::choice:
    case ValueKind::own_order:
      return normalise_choice(written, key, path, findings);
    case ValueKind::date:
      if (const std::optional<Millis> instant = parse_unambiguous_time(written.text()))
        return Json::of_text(iso_instant(*instant));
      return findings.refuse_value(written, path,
                                   R"(a date that exists, such as "2024-03-01" or "2024-03-01T12:00:00Z")");
    case ValueKind::table:
      return normalise_table(written, path, findings);
    case ValueKind::column:
      return normalise_column(written, static_cast<Table>(key.table), path, findings);
    default:
      return normalise_number(written, key, path, is_opendc3, findings);
  }
}

std::string_view bare_unit_of(const Key& key) {
  if (key.kind == ValueKind::datacenter_energy) return "J";
  return key.unit.empty() ? trim(number_form(key.kind).unit) : key.unit;
}

}  // namespace rackcast
