#include "config/schema/settings.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "config/schema/released_defaults.hpp"

namespace rackcast {
namespace {

bool may_name_trace(const Key& key) {
  return is_trace(key.kind) || (key.kind == ValueKind::object && std::ranges::any_of(key.schema->keys, may_name_trace));
}

class Verifier {
 public:
  Verifier(TraceCatalog& traces, Findings& findings, ListMemo<std::string>* sound_hosts)
      : traces_(traces), findings_(findings), sound_hosts_(sound_hosts) {}

  bool object(const Json& settings, const ObjectSchema& schema, const KeyPath& path) {
    if (is_refused(settings)) return false;
    const std::string_view type = type_of(settings);
    bool own_keys_hold = true;
    bool parts_hold = true;
    for (const Key& key : schema.keys) {
      // Without a type, only the keys that all types have are checked.
      if (type.empty() ? !key.types.empty() : !key.belongs_to(type)) continue;
      const Json* value = settings.find(key.name);
      if (value != nullptr && !value->is_null()) {
        own_keys_hold &= !is_refused(*value);
        parts_hold &= member(*value, key, path.member(key.name));
      } else if (key.is_required) {
        refuse_missing(settings, key, path);
        own_keys_hold = false;
      }
    }
    const std::size_t refusals = findings_.refusal_count();
    if (own_keys_hold && schema.check != nullptr) schema.check({settings, schema}, path, findings_);
    return own_keys_hold && parts_hold && findings_.refusal_count() == refusals;
  }

 private:
  bool member(const Json& value, const Key& key, const KeyPath& path) {
    if (!value.is_list()) return single(value, key, path);
    if (sound_hosts_ == nullptr || key.name != "hosts") return list(value, key, path);
    if (const auto passed_at = sound_hosts_->find(value); passed_at && *passed_at == path.text()) return true;
    if (!list(value, key, path)) return false;
    sound_hosts_->keep(value, std::make_shared<const std::string>(path.text()));
    return true;
  }

  bool list(const Json& value, const Key& key, const KeyPath& path) {
    bool holds = true;
    for (std::size_t index = 0; index < value.items().size(); ++index) {
      holds &= single(value.items()[index], key, path.item(index));
    }
    return holds;
  }

  bool single(const Json& value, const Key& key, const KeyPath& path) {
    if (is_refused(value)) return false;
    if (key.takes_as_object(value)) return object(value, *key.schema, path);
    return !is_trace(key.kind) || traces_.load(value, path, findings_);
  }

  void refuse_missing(const Json& settings, const Key& key, const KeyPath& path) {
    const std::string other =
        key.opendc3.empty() ? "" : fmt(" (in OpenDC3: {})", join(split(key.opendc3, ' '), " or "));
    const std::string choices = key.choices.empty() ? "" : fmt("; it may be {}", join(key.choice_names(), ", "));
    findings_.refuse(settings, path, fmt("lacks the key {}{}{}", key.name, other, choices));
  }

  TraceCatalog& traces_;
  Findings& findings_;
  ListMemo<std::string>* sound_hosts_;
};

std::string settings_text(const Json& settings, const Key& key, const TraceCatalog& traces, SettingsStyle style) {
  JsonWriter writer(JsonWriter::Layout::compact);
  write_settings(writer, settings, key, traces, style);
  return writer.take_text();
}

class SettingsWriter {
 public:
  SettingsWriter(JsonWriter& writer, const TraceCatalog& traces, SettingsStyle style,
                 ListMemo<std::string>* texts_of_hosts)
      : writer_(writer), traces_(traces), style_(style), texts_of_hosts_(texts_of_hosts) {}

  void value(const Json& settings, const Key& key) {
    if (settings.is_null() || is_refused(settings)) {
      writer_.null();
    } else if (settings.is_list() && texts_of_hosts_ != nullptr && key.name == "hosts") {
      writer_.raw(*texts_of_hosts_->get(settings, [&] { return settings_text(settings, key, traces_, style_); }));
    } else if (settings.is_list()) {
      writer_.begin_list();
      for (const Json& item : settings.items()) value(item, key);
      writer_.end_list();
    } else if (key.takes_as_object(settings)) {
      object(settings, key);
    } else if (is_trace(key.kind) && style_ != SettingsStyle::identity) {
      trace(traces_[settings]);
    } else if (key.kind == ValueKind::datacenter_energy) {
      writer_.value(fmt("{} kWh", settings.number().value()));
    } else if (key.kind == ValueKind::core_speed && style_ == SettingsStyle::file &&
               settings.number().value() < least_bare_core_speed_mhz) {
      writer_.value(fmt("{} MHz", settings.number().value()));
    } else if (is_numeric(key.kind) && settings.integer()) {
      writer_.value(*settings.integer());
    } else {
      settings.write_to(writer_);
    }
  }

 private:
  void object(const Json& settings, const Key& owner) {
    const Fields fields(settings, *owner.schema);
    const auto released = std::ranges::find(defaults_of_0_2, owner.name, &ReleasedDefaults::object);
    const auto is_written = [&](const Key& key) {
      if (style_ == SettingsStyle::file) return fields.is_given(key.name);
      if (key.kind == ValueKind::label || (!fields.has(key.name) && !key.keeps_null)) return false;
      return (released != defaults_of_0_2.end() && is_among(released->keys, key.name)) ||
             !is_default(fields[key.name], key);
    };
    writer_.begin_object();
    for (const Key& key : owner.schema->keys) {
      if (!key.belongs_to(type_of(settings)) || !is_written(key)) continue;
      writer_.key(key.name);
      value(fields[key.name], key);
    }
    writer_.end_object();
  }

  [[nodiscard]] bool is_default(const Json& setting, const Key& key) const {
    if (key.fallback.is_null()) return setting.is_null();
    return settings_identity(setting, key, traces_) == settings_identity(key.fallback, key, traces_);
  }

  void trace(const CatalogTrace& named) {
    if (style_ == SettingsStyle::fingerprint && !named.fingerprint.empty()) {
      writer_.begin_list().value(named.fingerprint).end_list();
    } else if (named.rows.is_null() || style_ == SettingsStyle::tracker) {
      writer_.value(named.written);
    } else {
      // Only topologies are written as files, and their only trace with rows is that of carbon.
      writer_.begin_object().key("type").value("inline-trace").key("intensities");
      value(named.rows, object_key("", inline_row_schema(named.kind)));
      writer_.end_object();
    }
  }

  JsonWriter& writer_;
  const TraceCatalog& traces_;
  SettingsStyle style_;
  ListMemo<std::string>* texts_of_hosts_;
};

}  // namespace

bool verify_settings(const Json& settings, const ObjectSchema& schema, const KeyPath& path, TraceCatalog& traces,
                     Findings& findings, ListMemo<std::string>* sound_hosts) {
  return Verifier(traces, findings, sound_hosts).object(settings, schema, path);
}

void write_settings(JsonWriter& writer, const Json& settings, const Key& key, const TraceCatalog& traces,
                    SettingsStyle style, ListMemo<std::string>* texts_of_hosts) {
  SettingsWriter(writer, traces, style, texts_of_hosts).value(settings, key);
}

void add_trace_files(std::vector<std::filesystem::path>& files, const Json& settings, const Key& key,
                     const TraceCatalog& traces) {
  if (settings.is_null() || !may_name_trace(key)) return;
  if (settings.is_list()) {
    for (const Json& item : settings.items()) add_trace_files(files, item, key, traces);
  } else if (key.kind == ValueKind::object) {
    for (const Key& inner : key.schema->keys) {
      const Json* value = inner.belongs_to(type_of(settings)) ? settings.find(inner.name) : nullptr;
      if (value != nullptr) add_trace_files(files, *value, inner, traces);
    }
  } else if (is_trace(key.kind) && traces[settings].rows.is_null()) {
    std::ranges::move(traces.store().files_of(traces[settings].found.path), std::back_inserter(files));
  }
}

std::string settings_identity(const Json& settings, const Key& key, const TraceCatalog& traces) {
  return settings_text(settings, key, traces, SettingsStyle::identity);
}

}  // namespace rackcast
