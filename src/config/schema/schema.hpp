#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/time.hpp"
#include "base/units.hpp"
#include "config/schema/findings.hpp"
#include "io/json/json.hpp"

// The keys of experiment and topology files, as tables. *Settings* are JSON that has been normalised by these tables:
// keys have their current OpenDC2 names, numbers are plain and in the key's own unit, and each trace is replaced by its
// number in the `TraceCatalog`.
//
// A new key needs no thought about stored results. Where it is absent or has its default, it is left out of a run's
// fingerprint, so that the results of earlier releases can still be resumed (see config/schema/released_defaults.hpp).
namespace rackcast {

enum class ValueKind {
  ignored,
  label,  // A name for people. It changes no run, and so tells no two settings apart.
  unsupported,
  unwritten_table,
  text,
  boolean,
  choice,
  date,
  integer,
  number,
  frequency,
  core_speed,  // A frequency that is refused as a bare number below `least_bare_core_speed_mhz`.
  power,
  size,
  rate,
  energy,             // kWh.
  datacenter_energy,  // kWh, but a bare number is written in joules.
  duration,           // Whole ms.
  instant,            // Whole ms since 1970.
  export_interval,    // Seconds, but a bare number in an OpenDC3 file is written in ms.
  table,
  column,
  carbon_trace,
  price_trace,
  budget_trace,
  forecast_trace,  // A carbon or a price trace. Another key says which, so it is read with its policy.
  plant_trace,
  failure_trace,
  workload_trace,
  own_policy,  // The name of a policy that the calling program supplies.
  own_order,   // One of the key's choices, or the name of an order that the calling program supplies.
  params,      // An object with any keys, for a function that the calling program supplies.
  any,         // The value of one of those keys.
  object,
};

[[nodiscard]] constexpr bool is_numeric(ValueKind kind) {
  return kind >= ValueKind::integer && kind <= ValueKind::export_interval;
}
[[nodiscard]] constexpr bool is_trace(ValueKind kind) {
  return kind >= ValueKind::carbon_trace && kind <= ValueKind::workload_trace;
}

struct Bounds {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  bool excludes_least = false;
  bool excludes_most = false;
};

// These limits are far beyond any real value, and small enough that no product of a few settings overflows.
inline constexpr double largest_setting = 1e15;
inline constexpr double longest_setting_ms = 1000 * 365.25 * 86'400'000;
inline constexpr double most_host_power_w = 1e9;
inline constexpr Bounds from_zero{0, largest_setting};
inline constexpr Bounds above_zero{.least = 0, .excludes_least = true};
inline constexpr Bounds from_one{1};
inline constexpr Bounds zero_to_one{0, 1};

struct ObjectSchema;

// One value that a key of the kind `choice` may have.
struct Choice {
  std::string_view name;
  std::string_view other_names;  // Further spellings that are accepted, between blanks.
  std::optional<int> value;      // The enumerator that it stands for, if the model has one.

  Choice(std::string_view own_name, std::string_view others = "") : name(own_name), other_names(others) {}
  template <class Enum>
    requires std::is_enum_v<Enum>
  Choice(std::string_view own_name, Enum meaning) : name(own_name), value(static_cast<int>(meaning)) {}

  // Its name, and then its other names.
  [[nodiscard]] std::vector<std::string_view> spellings() const;
};

// Whether `name` is one of `names`, which are written between blanks. It allocates nothing.
[[nodiscard]] bool is_among(std::string_view names, std::string_view name);

// One key of an object. A member that lists several names has them between blanks.
struct Key {
  std::string_view name;
  ValueKind kind = ValueKind::ignored;
  Bounds bounds;
  const ObjectSchema* schema = nullptr;  // The keys inside, if the value is an object.
  std::vector<Choice> choices;           // A number may have some too, as words that it takes in place of a number.
  // A choice with a `schema` is a choice only under these types. Under the others it is an object or false, and has no
  // default.
  std::string_view choice_types;
  Json fallback;             // The default; null if there is none.
  std::string_view types;    // The values of the object's `type` under which the key is known; empty for all.
  std::string_view opendc3;  // Names that count before `name` in an OpenDC3 file, and after it elsewhere.
  std::string_view older;    // Names that count last.
  std::string_view unit;     // Of a plain number, whose kind names no unit. The report shows it.
  bool is_required = false;
  bool is_list = false;
  bool keeps_null = false;      // Null has a meaning of its own: as the value, or in the list.
  bool is_spelling = false;     // `ObjectSchema::finish` turns it into another key, so it cannot be swept.
  bool doubts_bare_ms = false;  // A bare number that makes no whole seconds is refused.
  std::uint8_t table = 0;       // The `Table` whose column the value names.

  [[nodiscard]] Key required() &&;
  [[nodiscard]] Key in_unit(std::string_view symbol) &&;
  [[nodiscard]] Key list() &&;
  [[nodiscard]] Key nullable() &&;
  [[nodiscard]] Key spelling() &&;
  [[nodiscard]] Key or_else(Json value) &&;
  [[nodiscard]] Key or_else(double value) &&;
  [[nodiscard]] Key or_else(const char* value) &&;
  [[nodiscard]] Key only_for(std::string_view names) &&;
  [[nodiscard]] Key in_opendc3(std::string_view names) &&;
  [[nodiscard]] Key formerly(std::string_view names) &&;

  // Whether an object of this type may have the key. That is so too while the object's type is not known.
  [[nodiscard]] bool belongs_to(std::string_view type) const;
  // Whether a key that has `choice_types` takes an object, and no choice, in an object of this type.
  [[nodiscard]] bool is_object_under(std::string_view type) const;
  // Whether the keys of `schema` describe this value of the key.
  [[nodiscard]] bool takes_as_object(const Json& value) const {
    return kind == ValueKind::object || (schema != nullptr && value.is_object());
  }
  [[nodiscard]] bool is_called(std::string_view written) const;
  // The name of the choice that `written` spells. Letter case, "-" and "_" make no difference.
  [[nodiscard]] std::optional<std::string_view> find_choice(std::string_view written) const;
  [[nodiscard]] std::vector<std::string_view> choice_names() const;
};

[[nodiscard]] Key key_of(std::string_view name, ValueKind kind, Bounds bounds = {});
[[nodiscard]] Key flag_key(std::string_view name, bool fallback);
// A time since 1970, within the years 1 to 9999.
[[nodiscard]] Key instant_key(std::string_view name);
// A length of time that is so seldom meant in ms that a bare number must make whole seconds.
[[nodiscard]] Key length_key(std::string_view name, double least_ms = 1);
[[nodiscard]] Key choice_key(std::string_view name, std::vector<Choice> choices);
// The key `signal`, which chooses the trace of a site that a policy or a battery follows.
[[nodiscard]] Key signal_key();
[[nodiscard]] Key object_key(std::string_view name, const ObjectSchema& schema);

class Fields;

// The keys and rules of one kind of object.
struct ObjectSchema {
  std::vector<Key> keys;
  // These two rewrite spellings that another name for a key cannot express: `prepare` before the keys are read, and
  // `finish` after.
  Json (*prepare)(const Json& written, bool is_opendc3) = nullptr;
  Json (*finish)(const Json& settings, const KeyPath& path, Findings& findings) = nullptr;
  // Rules that tie keys together. It sees only objects whose own keys are all right.
  void (*check)(const Fields& fields, const KeyPath& path, Findings& findings) = nullptr;

  [[nodiscard]] const Key& key(std::string_view name) const;
  [[nodiscard]] const Key* key_called(std::string_view written) const;
  [[nodiscard]] std::vector<std::string_view> key_names(std::string_view type = "") const;
};

// The value of `type` in the settings of an object, or nothing.
[[nodiscard]] std::string_view type_of(const Json& settings);
// An object whose only key is `type`.
[[nodiscard]] Json object_of_type(const char* type);

// Reads the keys of one object's settings, and gives the default of a key that is absent. It borrows the settings.
class Fields {
 public:
  Fields(const Json& settings, const ObjectSchema& schema) : settings_(&settings), schema_(&schema) {}

  [[nodiscard]] const Json& json() const { return *settings_; }
  [[nodiscard]] const ObjectSchema& schema() const { return *schema_; }
  [[nodiscard]] const Json& operator[](std::string_view name) const;
  [[nodiscard]] bool has(std::string_view name) const { return !(*this)[name].is_null(); }
  [[nodiscard]] bool is_given(std::string_view name) const;
  [[nodiscard]] bool flag(std::string_view name) const { return (*this)[name].boolean().value(); }
  [[nodiscard]] double number(std::string_view name) const { return (*this)[name].number().value(); }
  [[nodiscard]] std::int64_t integer(std::string_view name) const { return (*this)[name].integer().value(); }
  [[nodiscard]] Millis millis(std::string_view name) const { return Millis{integer(name)}; }
  [[nodiscard]] std::optional<Millis> optional_millis(std::string_view name) const;
  [[nodiscard]] std::string_view text(std::string_view name) const { return (*this)[name].text(); }
  [[nodiscard]] std::vector<std::string> texts(std::string_view name) const;
  [[nodiscard]] Fields object(std::string_view name) const { return {(*this)[name], *schema_->key(name).schema}; }
  [[nodiscard]] std::vector<Fields> objects(std::string_view name) const;

  [[nodiscard]] const Choice& chosen(std::string_view name) const;
  template <class Enum>
  [[nodiscard]] Enum choice(std::string_view name) const {
    return static_cast<Enum>(chosen(name).value.value());
  }

 private:
  const Json* settings_;
  const ObjectSchema* schema_;
};

// Calls `visit(entry, its path)` for each object in a list of the object at `path`.
template <class Visit>
void for_each_entry(const Fields& owner, std::string_view list, const KeyPath& path, const Visit& visit) {
  const KeyPath list_path = path.member(list);
  std::size_t index = 0;
  for (const Fields& entry : owner.objects(list)) visit(entry, list_path.item(index++));
}

// Whether the `order` of a batch policy is a function that the calling program supplies.
[[nodiscard]] bool has_own_order(const Fields& policy);

[[nodiscard]] const ObjectSchema& power_model_schema();
[[nodiscard]] const ObjectSchema& topology_schema();
[[nodiscard]] const ObjectSchema& slurm_backfill_schema();
// Adds the keys that only the policy `slurm` has.
[[nodiscard]] ObjectSchema with_slurm_keys(ObjectSchema policy);
[[nodiscard]] const ObjectSchema& experiment_schema();
// What one scenario takes from the experiment's lists, under the names with which a sweep path starts.
[[nodiscard]] const ObjectSchema& scenario_schema();
// One row of a trace that is written out in the experiment or the topology, in place of a path.
[[nodiscard]] const ObjectSchema& inline_row_schema(ValueKind trace);

}  // namespace rackcast
