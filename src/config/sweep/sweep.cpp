#include "config/sweep/sweep.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>
#include <utility>

#include "base/text.hpp"
#include "config/schema/settings.hpp"
#include "config/sweep/named_list.hpp"

namespace rackcast {
namespace {

// How many values are read of each path of a sweep that is too large. They are enough to show what else is wrong with
// it.
constexpr std::size_t values_always_read = 100;

std::string sweep_entry_name(std::string_view path) {
  return fmt("sweep[{}]", Json::of_text(std::string(path.substr(0, 300))).dump());
}

// Rounds away the error in the last bits, so that 3 × 0.1 is 0.3, and gives a whole number where it can.
Json tidy_number(double number) {
  if (std::abs(number) >= 1e15 || number != std::round(number)) {
    number = Json::of_text(fmt("{:.15g}", number)).number().value_or(number);
  }
  const Json real = Json::of_real(number);
  return real.integer() ? Json::of_integer(*real.integer()) : real;
}

// Counts in units of the last decimal where it can, so that no error adds up.
std::vector<Json> evenly_spaced(double from, double step, std::size_t count) {
  const auto is_whole_in = [](double number, double scale) { return std::round(number * scale) / scale == number; };
  double scale = 1;
  while (scale < 1e12 && !(is_whole_in(from, scale) && is_whole_in(step, scale))) scale *= 10;
  const bool is_decimal = scale < 1e12;
  std::vector<Json> values;
  values.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    const auto steps = static_cast<double>(index);
    values.push_back(tidy_number(is_decimal ? (std::round(from * scale) + steps * std::round(step * scale)) / scale
                                            : from + steps * step));
  }
  return values;
}

// `topology.pathToFile` replaces the whole topology.
bool names_topology_file(const SweptPath& path) {
  return !path.is_label() && path.steps.back().owner == &topology_schema() &&
         path.steps.back().key->name == "pathToFile";
}

// A number or a boolean in quotes is shown as the plain one.
Json unquoted_for(const Key& key, const Json& written) {
  if (!written.is_text()) return written;
  if (key.kind == ValueKind::boolean && written.boolean()) return Json::of_boolean(*written.boolean());
  if (!is_numeric(key.kind) || !written.number()) return written;
  return written.integer() ? Json::of_integer(*written.integer()) : Json::of_real(*written.number());
}

bool is_follower(const SweptPath& path) { return path.definition.find("of") != nullptr; }

bool has_list_of_factors(const SweptPath& path) {
  return is_follower(path) && path.definition.find("times") != nullptr && path.definition.find("times")->is_list();
}

class SweepReader {
 public:
  SweepReader(Normaliser& normaliser, const InputFiles& files, const TraceCatalog& traces, Findings& findings)
      : normaliser_(normaliser), files_(files), traces_(traces), findings_(findings) {}

  // Reads a path that follows no other, and gives it its axis.
  void read_own(SweptPath& path) {
    const std::string name = sweep_entry_name(path.text);
    const KeyPath entry{.key = name};
    if (path.is_label()) {
      read_labels(path, entry);
    } else if (!path.list.empty()) {
      read_of_named_list(path, entry);
    } else {
      read_values(path, entry);
    }
  }

  [[nodiscard]] bool is_too_large() const { return combinations_ > most_runs; }

  // `factors` is the follower's column of factors, or null if it has no list of them.
  void read_following(SweptPath& path, const SweptPath& leader, const SweptPath* factors) {
    static const ObjectSchema schema{{key_of("of", ValueKind::text), key_of("times", ValueKind::number)}};
    const std::string name = sweep_entry_name(path.text);
    const KeyPath entry{.key = name};
    const Json definition = factors != nullptr ? path.definition.without("times") : path.definition;
    const Json settings = normaliser_.object(definition, schema, entry);
    const std::vector<Json> times =
        factors != nullptr ? factors->written : std::vector{Fields(settings, schema)["times"]};
    if (times.empty() || std::ranges::any_of(times, is_refused)) return;
    if (!times[0].is_null() && !is_numeric(leader.steps.back().key->kind)) {
      return path.refuse(findings_, fmt("multiplies {}, which is no number", leader.text));
    }
    path.axes = leader.axes;
    if (factors != nullptr) path.axes.push_back(factors->axes.front());
    for (std::size_t index = 0; index < leader.written.size(); ++index) {
      const Json& followed = leader.settings[index];
      for (const Json& factor : times) {
        Json written = leader.written[index];
        if (factor.number() && followed.number()) {
          written = tidy_number(*followed.number() * *factor.number());
          // A bare number would be read as joules.
          if (path.steps.back().key->kind == ValueKind::datacenter_energy) {
            written = Json::of_text(written.dump() + " kWh");
          }
          written = std::move(written).at(path.definition.origin());
        }
        path.settings.push_back(is_refused(followed) ? followed : setting_of(path, written, entry));
        path.written.push_back(std::move(written));
        path.is_left_alone.push_back(!leader.sets(index));
      }
    }
  }

 private:
  void add_axis(SweptPath& path, std::size_t unread = 0) {
    if (path.written.empty()) return;
    path.axes = {last_axis_ = {axis_count_++, path.written.size(), unread}};
    combinations_ *= static_cast<double>(path.written.size());
  }

  void read_labels(SweptPath& path, const KeyPath& entry) {
    if (path.definition.items().empty()) path.refuse(findings_, "is an empty list; it needs a factor");
    std::unordered_set<std::string> seen;
    for (const Json& item : path.definition.items()) {
      Json label = item;
      if (path.list.empty()) {
        label = item.number() ? tidy_number(*item.number()) : findings_.refuse_value(item, entry, "a number");
      }
      if (!is_refused(label) && seen.insert(label.dump()).second) path.written.push_back(std::move(label));
    }
    path.settings = path.written;
    add_axis(path);
  }

  // The labels of the list come before its paths, so the latest axis is theirs.
  void read_of_named_list(SweptPath& path, const KeyPath& entry) {
    for (const Json& value : path.definition.items()) {
      path.settings.push_back(setting_of(path, value, entry));
      path.written.push_back(unquoted_for(*path.steps.back().key, value).at(value.origin()));
    }
    path.axes = {last_axis_};
  }

  void read_values(SweptPath& path, const KeyPath& entry) {
    const std::vector<Json> listed = listed_values(path.definition, entry);
    const Key& key = names_topology_file(path) ? *path.steps.front().key : *path.steps.back().key;
    std::unordered_set<std::string> seen;
    std::size_t unread = 0;
    for (std::size_t index = 0; index < listed.size(); ++index) {
      if (index >= values_always_read && combinations_ * static_cast<double>(path.written.size()) > most_runs) {
        unread = listed.size() - index;
        break;
      }
      Json setting = setting_of(path, listed[index], path.definition.is_list() ? entry.item(index) : entry);
      const bool has_effect = key.kind != ValueKind::ignored && key.kind != ValueKind::label;
      if (!seen.insert(has_effect ? settings_identity(setting, key, traces_) : listed[index].dump()).second) continue;
      path.written.push_back(unquoted_for(key, listed[index]).at(listed[index].origin()));
      path.settings.push_back(std::move(setting));
    }
    add_axis(path, unread);
  }

  std::vector<Json> listed_values(const Json& definition, const KeyPath& entry) {
    if (!definition.items().empty()) return {definition.items().begin(), definition.items().end()};
    if (is_refused(definition)) return {};
    std::vector<Json> values;
    if (definition.find("files") != nullptr) {
      values = matching_files(definition, entry);
    } else if (definition.find("from") != nullptr || definition.find("to") != nullptr) {
      values = range_of(definition, entry);
    } else {
      findings_.refuse_value(definition, entry,
                             R"(a list of values, {"from", "to", "step"}, {"files"} or {"of", "times"})");
    }
    for (Json& value : values) value = std::move(value).at(definition.origin());
    return values;
  }

  std::vector<Json> matching_files(const Json& definition, const KeyPath& entry) {
    static const ObjectSchema schema{{key_of("files", ValueKind::text)}};
    const Json settings = normaliser_.object(definition, schema, entry);
    const Json& pattern = Fields(settings, schema)["files"];
    if (is_refused(pattern)) return {};
    MatchedPaths matched = files_.matches(pattern.text());
    if (!matched.complaint.empty()) {
      findings_.refuse(definition, entry.member("files"), fmt("is {}, which {}", pattern.dump(), matched.complaint));
    }
    std::vector<Json> values;
    values.reserve(matched.paths.size());
    for (std::string& file : matched.paths) values.push_back(Json::of_text(std::move(file)));
    return values;
  }

  std::vector<Json> range_of(const Json& definition, const KeyPath& entry) {
    constexpr Bounds any{-1e100, 1e100};
    static const ObjectSchema schema{{key_of("from", ValueKind::number, any), key_of("to", ValueKind::number, any),
                                      key_of("step", ValueKind::number, any).or_else(1)}};
    const Json settings = normaliser_.object(definition, schema, entry);
    const Fields range(settings, schema);
    if (!range.has("from") || !range.has("to")) findings_.refuse(definition, entry, "needs both from and to");
    if (!range["from"].number() || !range["to"].number() || !range["step"].number()) return {};
    const double from = range.number("from");
    const double step = range.number("step");
    const double steps = step == 0 ? -1 : std::floor((range.number("to") - from) / step + 1e-9);
    if (steps >= 0 && steps < most_runs) return evenly_spaced(from, step, static_cast<std::size_t>(steps) + 1);
    findings_.refuse(
        definition, entry,
        steps < 0 ? fmt("never gets from {:.15g} to {:.15g} with a step of {:.15g}", from, range.number("to"), step)
                  : fmt("has {:.15g} values; an experiment may have 1,000,000 runs", steps + 1));
    return {};
  }

  Json setting_of(const SweptPath& path, const Json& written, const KeyPath& entry) {
    if (written.is_null()) return written;
    if (names_topology_file(path)) {
      return normaliser_.object(Json::of_object({{"pathToFile", written}}).at(written.origin()), topology_schema(),
                                entry);
    }
    const SweepStep& step = path.steps.back();
    // A path is in the OpenDC2 spelling, and so are the units of its numbers. An object is in the form of its file.
    const bool was_opendc3 = normaliser_.is_opendc3();
    if (step.key->kind == ValueKind::export_interval) normaliser_.set_opendc3(false);
    if (was_opendc3 && written.number() && step.key->kind == ValueKind::export_interval) {
      path.warn(findings_,
                R"(has bare numbers, which in a sweep are seconds; write them with a unit, such as "300 s")");
    }
    Json setting =
        step.entry ? normaliser_.entry(written, *step.key, entry) : normaliser_.value(written, *step.key, entry);
    normaliser_.set_opendc3(was_opendc3);
    return setting;
  }

  Normaliser& normaliser_;
  const InputFiles& files_;
  const TraceCatalog& traces_;
  Findings& findings_;
  double combinations_ = 1;
  std::size_t axis_count_ = 0;
  SweptAxis last_axis_;
};

// The path that `follower` names under `of`, or null.
const SweptPath* leader_of(const SweptPath& follower, std::span<const SweptPath> paths) {
  try {
    const std::vector<SweepStep> steps = parse_sweep_path(follower.definition.find("of")->text());
    const auto found = std::ranges::find(paths, steps, &SweptPath::steps);
    return found == paths.end() ? nullptr : &*found;
  } catch (const InputError&) {
    return nullptr;
  }
}

// Leaders come first, so that a path may follow one that follows another.
void read_followers(std::vector<SweptPath>& paths, SweepReader& reader, Findings& findings) {
  std::vector<SweptPath*> waiting;
  for (SweptPath& path : paths) {
    if (is_follower(path)) waiting.push_back(&path);
  }
  while (!waiting.empty()) {
    const auto ready = std::ranges::find_if(
        waiting, [&](const SweptPath* path) { return !std::ranges::contains(waiting, leader_of(*path, paths)); });
    if (ready == waiting.end()) return waiting.front()->refuse(findings, "follows a cycle of paths with of");
    SweptPath& path = **ready;
    waiting.erase(ready);
    if (const SweptPath* leader = leader_of(path, paths)) {
      // The column of factors stands right after its path.
      reader.read_following(path, *leader, has_list_of_factors(path) ? &path + 1 : nullptr);
    } else {
      path.refuse(findings, fmt("follows {}, which is not swept", path.definition.find("of")->describe()));
    }
  }
}

// A sweep that is too large is refused later. It keeps enough values to show what else is wrong with it.
void keep_few_values(SweptPath& path) {
  // A follower has a value for each of its leader's and each factor, so few factors are kept.
  const std::size_t kept = path.is_label() && path.list.empty() ? 1 : values_always_read;
  if (path.written.size() <= kept) return;
  SweptAxis& axis = path.axes.front();
  axis.unread += std::exchange(axis.values, kept) - kept;
  path.written.resize(kept);
  path.settings.resize(kept);
}

// With `may_replace`, the path takes the place of one that sets the same key, unless a named list sets either.
void add_swept_path(std::vector<SweptPath>& paths, SweptPath path, bool may_replace, Findings& findings) {
  const auto same = path.is_label() ? paths.end() : std::ranges::find(paths, path.steps, &SweptPath::steps);
  if (same == paths.end()) {
    paths.push_back(std::move(path));
  } else if (!same->list.empty() || !path.list.empty()) {
    const auto list_of = [](const SweptPath& one) { return one.list.empty() ? "a list of its own" : one.list; };
    path.refuse(findings, fmt("is set by two lists, {} and {}; keep it in one", list_of(*same), list_of(path)));
  } else if (may_replace) {
    *same = std::move(path);
  } else {
    path.refuse(findings, fmt("sets the same key as {}", same->text));
  }
}

}  // namespace

void SweptPath::refuse(Findings& findings, std::string_view complaint) const {
  findings.refuse(definition, {.key = sweep_entry_name(text)}, complaint);
}

void SweptPath::warn(Findings& findings, std::string_view complaint) const {
  findings.warn(definition, {.key = sweep_entry_name(text)}, complaint);
}

std::vector<SweptPath> read_swept_paths(const Json& sweep, std::span<const JsonMember> additions,
                                        const InputFiles& files, Findings& findings) {
  if (!sweep.is_null() && !sweep.is_object()) findings.refuse_value(sweep, {.key = "sweep"}, "an object, in { }");
  std::vector<SweptPath> paths;
  const auto add = [&](const JsonMember& member, bool may_replace) {
    if (is_named_list(member)) {
      std::erase_if(paths, [&](const SweptPath& path) { return path.list == member.key; });
      for (SweptPath& path : read_named_list(member, files, findings)) {
        add_swept_path(paths, std::move(path), may_replace, findings);
      }
      return;
    }
    SweptPath path{.text = member.key, .definition = member.value};
    try {
      path.steps = parse_sweep_path(member.key);
    } catch (const InputError& error) {
      return path.refuse(findings, error.what());
    }
    add_swept_path(paths, std::move(path), may_replace, findings);
  };
  for (const JsonMember& member : sweep.members()) add(member, false);
  for (const JsonMember& member : additions) add(member, true);
  for (auto path = paths.begin(); path != paths.end(); ++path) {
    if (!has_list_of_factors(*path)) continue;
    path = paths.insert(path + 1, {.text = path->text + ".times", .definition = *path->definition.find("times")});
  }
  return paths;
}

void read_swept_values(std::vector<SweptPath>& paths, Normaliser& normaliser, const InputFiles& files,
                       const TraceCatalog& traces, Findings& findings) {
  SweepReader reader(normaliser, files, traces, findings);
  for (SweptPath& path : paths) {
    if (!is_follower(path)) reader.read_own(path);
  }
  if (reader.is_too_large()) std::ranges::for_each(paths, keep_few_values);
  read_followers(paths, reader, findings);
  std::erase_if(paths, [](const SweptPath& path) { return path.written.empty(); });
  for (SweptPath& path : paths) {
    if (names_topology_file(path)) path.steps.pop_back();
  }
}

}  // namespace rackcast
