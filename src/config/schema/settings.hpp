#pragma once

#include <string>

#include "config/build/trace_catalog.hpp"
#include "config/schema/findings.hpp"
#include "config/schema/list_memo.hpp"
#include "config/schema/schema.hpp"
#include "io/json/json_writer.hpp"

namespace rackcast {

// Checks what only whole settings show: required keys, rules between keys, and the traces that they name, which
// it reads. False if any part is wrong, also one that was refused earlier. `sound_hosts`, if given, keeps
// the path at which a list of hosts has passed, so that it is not checked there again.
[[nodiscard]] bool verify_settings(const Json& settings, const ObjectSchema& schema, const KeyPath& path,
                                   TraceCatalog& traces, Findings& findings,
                                   ListMemo<std::string>* sound_hosts = nullptr);

// The first three styles leave out a key that has its default, unless released_defaults.hpp lists it.
enum class SettingsStyle {
  identity,     // Each trace is its number. Within one experiment, only equal settings give equal text.
  fingerprint,  // Each trace is its path or its own fingerprint, so the text is the same in every process.
  tracker,      // For trackr.json. Each trace is its path, or "" if it is written out.
  file,         // Only the keys that were given, in a form that can be read again.
};

// Writes one value of a key (for a list, one entry) with the keys of objects in the order of their tables.
// `texts_of_hosts`, if given, keeps the text of each list of hosts. It serves one style, and a compact writer.
void write_settings(JsonWriter& writer, const Json& settings, const Key& key, const TraceCatalog& traces,
                    SettingsStyle style, ListMemo<std::string>* texts_of_hosts = nullptr);
// Adds the files of the traces that a value names.
void add_trace_files(std::vector<std::filesystem::path>& files, const Json& settings, const Key& key,
                     const TraceCatalog& traces);
[[nodiscard]] std::string settings_identity(const Json& settings, const Key& key, const TraceCatalog& traces);

}  // namespace rackcast
