#include "config/schema/normaliser.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/text.hpp"
#include "config/schema/scalars.hpp"
#include "config/schema/settings.hpp"

namespace rackcast {
namespace {

std::string hint_for_unknown(std::string_view written, const ObjectSchema& schema, std::string_view type) {
  if (const Key* key = schema.key_called(written)) {
    return fmt("; it belongs to the type {}", join(split(key->types, ' '), " or "));
  }
  std::vector<std::string_view> names = schema.key_names(type);
  for (const Key& key : schema.keys) {
    if (key.opendc3.empty() || !key.belongs_to(type)) continue;
    for (const std::string_view name : split(key.opendc3, ' ')) names.push_back(name);
  }
  return did_you_mean(written, names);
}

std::string without_percent_escapes(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned code = 0;
    const bool is_escape = text[at] == '%' && at + 2 < text.size() &&
                           std::from_chars(&text[at + 1], &text[at + 2] + 1, code, 16).ptr == &text[at + 2] + 1;
    plain += is_escape ? static_cast<char>(code) : text[at];
    if (is_escape) at += 2;
  }
  return plain;
}

// The path is empty for a URI that is not of a file on this machine.
std::optional<std::string> path_of_uri(std::string_view uri) {
  const std::string lowered = to_lower(uri);
  for (const std::string_view start : {"file://localhost/", "file:///"}) {
    if (lowered.starts_with(start)) return without_percent_escapes(uri.substr(start.size() - 1));
  }
  if (lowered.starts_with("file:") && !lowered.starts_with("file://")) return without_percent_escapes(uri.substr(5));
  const std::size_t scheme_end = lowered.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+-.");
  const bool has_scheme = scheme_end != std::string::npos && scheme_end > 1 && lowered[scheme_end] == ':';
  return has_scheme ? std::nullopt : std::optional(std::string(uri));
}

// Each type of an object that stands for a trace, and its one other key.
constexpr auto trace_forms = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"named", "name"}, {"uri", "uri"}, {"trace", "source"}, {"inline-trace", "intensities"}});

}  // namespace

Json Normaliser::object(const Json& written, const ObjectSchema& schema, const KeyPath& path) {
  if (is_refused(written)) return written;
  if (!written.is_object()) return findings_.refuse_value(written, path, "an object, in { }");
  if (&schema == &topology_schema()) return topology(written, path);
  const Json settings =
      keys_of(schema.prepare != nullptr ? schema.prepare(written, is_opendc3_) : written, schema, path);
  return schema.finish != nullptr ? schema.finish(settings, path, findings_) : settings;
}

const JsonMember* Normaliser::member_for(const Json& written, const Key& key) const {
  const JsonMember* best = nullptr;
  std::size_t best_rank = SIZE_MAX;
  for (const JsonMember& member : written.members()) {
    if (!key.is_called(member.key) || (member.value.is_null() && (!key.keeps_null || key.is_list))) continue;
    // Names rank as the table lists them; the OpenDC2 name comes before or after those of OpenDC3.
    constexpr std::size_t step = 1000;
    std::size_t rank = is_opendc3_ ? 2 * step : 0;
    if (member.key != key.name) {
      const bool is_older = !is_among(key.opendc3, member.key);
      rank = is_older ? 3 * step + key.older.find(member.key) : step + key.opendc3.rfind(member.key);
    }
    if (rank < best_rank) {
      best = &member;
      best_rank = rank;
    }
  }
  return best;
}

Json Normaliser::keys_of(const Json& written, const ObjectSchema& schema, const KeyPath& path) {
  std::string_view type;
  bool has_wrong_type = false;
  if (const Key* tag = schema.key_called("type"); tag != nullptr && tag->name == "type") {
    const std::optional<std::string_view> choice = tag->find_choice(type_of(written));
    has_wrong_type = !choice && !type_of(written).empty();
    if (!schemas_of_any_type_.contains(&schema)) type = choice.value_or("");
  }
  std::vector<JsonMember> members;
  for (const Key& key : schema.keys) {
    const JsonMember* member = key.belongs_to(type) ? member_for(written, key) : nullptr;
    if (member == nullptr) continue;
    Json setting = member->value.is_null() ? member->value : value(member->value, key, path.member(member->key));
    if (!setting.is_null() || key.keeps_null) members.push_back({std::string(key.name), std::move(setting)});
  }
  for (const JsonMember& member : written.members()) {
    const Key* key = schema.key_called(member.key);
    if (has_wrong_type || (key != nullptr && (key->belongs_to(type) || member.value.is_null()))) continue;
    findings_.unknown_key(member, path, hint_for_unknown(member.key, schema, type));
  }
  return Json::of_object(std::move(members)).at(written.origin());
}

Json Normaliser::value(const Json& written, const Key& key, const KeyPath& path) {
  if (!key.is_list || is_refused(written)) return entry(written, key, path);
  if (!written.is_list()) return findings_.refuse_value(written, path, "a list, in [ ]");
  const bool is_set = key.kind == ValueKind::table || key.kind == ValueKind::column;
  std::vector<Json> items;
  for (std::size_t index = 0; index < written.items().size(); ++index) {
    const Json& item = written.items()[index];
    Json setting = item.is_null() && key.keeps_null ? item : entry(item, key, path.item(index));
    if (is_set && (setting.is_null() || std::ranges::contains(items, setting.text(), &Json::text))) continue;
    items.push_back(std::move(setting));
  }
  return Json::of_list(std::move(items)).at(written.origin());
}

Json Normaliser::entry(const Json& written, const Key& key, const KeyPath& path) {
  if (is_refused(written)) return written;
  if (key.takes_as_object(written)) return object(written, *key.schema, path);
  if (const std::optional<bool> is_on = key.choice_types.empty() ? std::nullopt : written.boolean()) {
    return (*is_on ? Json::of_object({}) : Json::of_boolean(false)).at(written.origin());
  }
  if (key.kind == ValueKind::own_policy) return own_policy(written, path);
  if (key.kind == ValueKind::own_order && files_.supplied().policies.contains(written.text())) return written;
  return (is_trace(key.kind) ? trace(written, key.kind, path)
                             : normalise_scalar(written, key, path, is_opendc3_, findings_))
      .at(written.origin());
}

Json Normaliser::topology(const Json& written, const KeyPath& path) {
  static const ObjectSchema reference{{key_of("pathToFile", ValueKind::text), key_of("name", ValueKind::label)}};
  const auto read = [&](const Json& whole, const KeyPath& whole_path, bool is_inline) {
    const bool was_opendc3 = is_opendc3_;
    is_opendc3_ = is_opendc3_ || is_inline || whole.find("datacenters") != nullptr;
    for (const JsonMember& member : whole.members()) {
      if (member.key == "pathToFile") findings_.unknown_key(member, whole_path, "; the clusters are read from here");
    }
    Json settings = keys_of(whole.without("pathToFile"), topology_schema(), whole_path);
    is_opendc3_ = was_opendc3;
    return settings;
  };
  const Json* file = written.find("pathToFile");
  if (file == nullptr || file->is_null() || written.find("clusters") != nullptr ||
      written.find("datacenters") != nullptr) {
    return read(written, path, true);
  }
  const Json named = keys_of(written, reference, path);
  const Json& name = *named.find("pathToFile");
  if (is_refused(name)) return name;
  const FoundPath found = files_.find_path(name.text());
  if (!found.complaint.empty()) return findings_.refuse(*file, path.member("pathToFile"), found.complaint);
  Json whole = files_.read_object(found.path);
  if (is_refused(whole)) return whole;
  const Json settings = read(whole, {}, false).with("pathToFile", name);
  const Json* label = named.find("name");
  return label != nullptr ? settings.with("name", *label) : settings;
}

// Only a calling program can supply a policy, so in a file the key `policy` is as unknown as any other.
Json Normaliser::own_policy(const Json& written, const KeyPath& path) {
  if (files_.supplied().policies.contains(written.text())) return written;
  if (path.key != "policy") return findings_.refuse_value(written, path, "a generator function, given from Python");
  findings_.unknown_key({"policy", written}, *path.parent, "; did you mean backfill?");
  return {};
}

Json Normaliser::trace(const Json& written, ValueKind kind, const KeyPath& path) {
  if (written.is_text()) return traces_.add_file(kind, written.text(), files_.find_path(written.text()));
  if (written.is_object()) return trace_object(written, kind, path);
  if (written.is_list() && (path.key == "tasks" || path.key == "failures")) return trace_rows(written, kind, path);
  return findings_.refuse_value(written, path, "a path");
}

Json Normaliser::trace_object(const Json& written, ValueKind kind, const KeyPath& path) {
  if (is_refused(written)) return written;
  const Json* tag = written.find("type");
  if (tag == nullptr) return findings_.refuse(written, path, "lacks the key type; it may be named or uri");
  Key tag_key = choice_key("type", {{"named"}, {"uri"}, {"trace"}, {"inline-trace"}});
  if (kind != ValueKind::carbon_trace) tag_key = choice_key("type", {{"named"}, {"uri"}});
  const Json type = normalise_scalar(*tag, tag_key, path.member("type"), is_opendc3_, findings_);
  if (is_refused(type)) return refused_value();
  const std::string_view name =
      std::ranges::find_if(trace_forms, [&](auto& form) { return form.first == type.text(); })->second;
  for (const JsonMember& member : written.members()) {
    if (member.key != "type" && member.key != name)
      findings_.unknown_key(member, path, did_you_mean(member.key, {&name, 1}));
  }
  const Json* content = written.find(name);
  if (content == nullptr) return findings_.refuse(written, path, fmt("lacks the key {}", name));
  if (name == "source") return trace(*content, kind, path.member(name));
  if (name == "intensities") return trace_rows(*content, kind, path.member(name));
  const std::optional<std::string> file = name == "uri" ? path_of_uri(content->text()) : std::string(content->text());
  if (!content->is_text() || !file) {
    return findings_.refuse_value(*content, path.member(name), name == "uri" ? "a path or a file: URI" : "a path");
  }
  return traces_.add_file(kind, *file, files_.find_reference(*content, *file));
}

Json Normaliser::trace_rows(const Json& written, ValueKind kind, const KeyPath& path) {
  const Key row = object_key("", inline_row_schema(kind)).list();
  const bool was_opendc3 = std::exchange(is_opendc3_, true);
  const Json rows = value(written, row, path);
  is_opendc3_ = was_opendc3;
  bool holds = !is_refused(rows);
  for (std::size_t index = 0; index < rows.items().size(); ++index) {
    holds &= verify_settings(rows.items()[index], *row.schema, path.item(index), traces_, findings_);
  }
  return holds ? traces_.add_rows(kind, rows, settings_identity(rows, row, traces_)) : refused_value();
}

}  // namespace rackcast
