#include "config/sweep/sweep_path.hpp"

#include <map>
#include <mutex>

#include "base/number_text.hpp"
#include "base/text.hpp"
#include "config/schema/key_case.hpp"

namespace rackcast {
namespace {

std::size_t parse_entry_index(std::string_view brackets) {
  if (brackets == "[*]") return SweepStep::every_entry;
  const auto index =
      brackets.ends_with(']') ? whole_text_as<std::uint32_t>(brackets.substr(1, brackets.size() - 2)) : std::nullopt;
  if (!index) {
    throw InputError(fmt("has {} where it needs a position from [0] upwards, or [*]", in_quotes(brackets)));
  }
  return *index;
}

SweepStep parse_sweep_step(std::string_view word, const ObjectSchema& schema) {
  const std::string_view name = word.substr(0, word.find('['));
  const Key* key = schema.key_called(in_known_case(name));
  if (key == nullptr || key->is_spelling || key->kind == ValueKind::unsupported) {
    std::vector<std::string_view> names = schema.key_names();
    std::erase_if(names, [&](std::string_view known) { return schema.key(known).is_spelling; });
    const std::string hint = did_you_mean(name, names);
    throw InputError(fmt("has the unknown key {}{}", in_quotes(name),
                         hint.empty() ? fmt("; the keys there are {}", join(names, ", ")) : hint));
  }
  if (name.size() == word.size()) return {&schema, key};
  if (!key->is_list) throw InputError(fmt("has a position after {}, which is no list", name));
  return {&schema, key, parse_entry_index(word.substr(name.size()))};
}

// The keys inside `params` are in no table, so each gets a `Key` when a path first names it. Equal names share one, as
// the comparison of steps needs.
SweepStep step_into_params(std::string_view name) {
  static const ObjectSchema owner;
  static std::mutex mutex;
  static std::map<std::string, Key, std::less<>> keys;
  if (name.empty() || name.contains('[')) throw InputError("needs the name of a parameter after params");
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = keys.try_emplace(std::string(name));
  if (is_new) entry->second = key_of(entry->first, ValueKind::any);
  return {&owner, &entry->second};
}

std::string no_such_entry(const SweepStep& step, std::size_t entries) {
  return fmt("names {}[{}], but the list has {} {}; positions count from 0", step.key->name, step.entry.value(),
             entries, entries == 1 ? "entry" : "entries");
}

Json patched_list(const Json& list, std::span<const SweepStep> steps, const Json& value, PatchOutcome& outcome) {
  const std::size_t wanted = steps.front().entry.value();
  if (wanted != SweepStep::every_entry && wanted >= list.items().size()) {
    outcome.missing_entry = no_such_entry(steps.front(), list.items().size());
  }
  std::vector<Json> items;
  items.reserve(list.items().size());
  for (std::size_t index = 0; index < list.items().size(); ++index) {
    const Json& item = list.items()[index];
    if (wanted != index && wanted != SweepStep::every_entry) {
      items.push_back(item);
    } else if (steps.size() > 1) {
      items.push_back(patched(item, steps.subspan(1), value, outcome));
    } else {
      outcome.has_landed = true;
      if (!value.is_null()) items.push_back(value);
    }
  }
  return Json::of_list(std::move(items)).at(list.origin());
}

// `clusters[i]` counts through all datacenters, and a cluster's power source and battery are its datacenter's.
Json patched_datacenters(const Json& datacenters, std::span<const SweepStep> steps, const Json& value,
                         PatchOutcome& outcome) {
  const std::size_t wanted = steps.front().entry.value();
  const bool is_shared = steps.size() > 1 && (steps[1].key->name == "powerSource" || steps[1].key->name == "battery");
  std::vector<SweepStep> local(steps.begin() + (is_shared ? 1 : 0), steps.end());
  std::vector<Json> items;
  std::size_t first = 0;
  for (const Json& datacenter : datacenters.items()) {
    const Json* clusters = datacenter.find("clusters");
    const std::size_t count = clusters != nullptr ? clusters->items().size() : 0;
    const bool is_meant = wanted == SweepStep::every_entry || (wanted >= first && wanted < first + count);
    if (is_meant && !is_shared && wanted != SweepStep::every_entry) local.front().entry = wanted - first;
    items.push_back(is_meant ? patched(datacenter, local, value, outcome) : datacenter);
    first += count;
  }
  if (wanted != SweepStep::every_entry && wanted >= first) outcome.missing_entry = no_such_entry(steps.front(), first);
  return Json::of_list(std::move(items)).at(datacenters.origin());
}

// `backfill` is a choice under one type and an object under another, and a value for the one leaves the other alone.
bool has_other_form(std::span<const SweepStep> steps, std::string_view type, const Json& value) {
  const Key& key = *steps.front().key;
  if (key.choice_types.empty() || (steps.size() == 1 && (value.is_null() || is_refused(value)))) return false;
  return key.is_object_under(type) == (steps.size() == 1 && value.is_text());
}

}  // namespace

std::vector<SweepStep> parse_sweep_path(std::string_view text) {
  std::vector<SweepStep> steps;
  for (const std::string_view word : split(text, '.')) {
    if (!steps.empty()) {
      const Key& last = *steps.back().key;
      if (last.kind == ValueKind::params) {
        steps.push_back(step_into_params(trim(word)));
        continue;
      }
      if (last.schema == nullptr) throw InputError(fmt("goes on after {}, which has no keys", last.name));
      if (last.is_list && !steps.back().entry) {
        throw InputError(fmt("needs a position after {0}, such as {0}[0] or {0}[*]", last.name));
      }
    }
    steps.push_back(parse_sweep_step(trim(word), steps.empty() ? scenario_schema() : *steps.back().key->schema));
  }
  return steps;
}

Json patched(const Json& object, std::span<const SweepStep> steps, const Json& value, PatchOutcome& outcome) {
  const SweepStep& step = steps.front();
  const Key& key = *step.key;
  if (is_refused(object)) return object;
  if (!key.belongs_to(type_of(object)) || has_other_form(steps, type_of(object), value)) {
    outcome.other_type = type_of(object);
    return object;
  }
  if (steps.size() == 1 && !step.entry) {
    outcome.has_landed = true;
    return object.with(key.name, value);
  }
  if (const Json* datacenters = key.name == "clusters" ? object.find("datacenters") : nullptr) {
    if (is_refused(*datacenters)) return object;
    if (datacenters->is_list())
      return object.with("datacenters", patched_datacenters(*datacenters, steps, value, outcome));
  }
  const Json* own = object.find(key.name);
  if (own != nullptr && is_refused(*own)) return object;
  Json current =
      own != nullptr && !own->is_null() ? *own : Json(Fields(object, *step.owner)[key.name]).at(object.origin());
  if (step.entry) return object.with(key.name, patched_list(current, steps, value, outcome));
  if (current.boolean() == false) return object;
  if (current.is_null()) {
    outcome.has_landed |= value.is_null();
    if (own != nullptr || value.is_null()) return object;
    current = Json::of_object({}).at(object.origin().file ? object.origin() : value.origin());
  }
  return object.with(key.name, patched(current, steps.subspan(1), value, outcome));
}

}  // namespace rackcast
