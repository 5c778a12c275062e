#pragma once

#include <set>

#include "config/build/trace_catalog.hpp"
#include "config/schema/findings.hpp"
#include "config/schema/input_files.hpp"
#include "config/schema/schema.hpp"
#include "io/json/json.hpp"

namespace rackcast {

// Turns JSON as written, in any accepted spelling, into settings. A wrong value is reported and becomes
// `refused_value()`. Missing keys are left to `verify_settings`, since a sweep may supply them.
class Normaliser {
 public:
  Normaliser(InputFiles& files, TraceCatalog& traces, Findings& findings)
      : files_(files), traces_(traces), findings_(findings) {}

  void set_opendc3(bool is_opendc3) { is_opendc3_ = is_opendc3; }
  [[nodiscard]] bool is_opendc3() const { return is_opendc3_; }
  // Objects of this schema may then hold the keys of all their types.
  void allow_every_type(const ObjectSchema& schema) { schemas_of_any_type_.insert(&schema); }

  [[nodiscard]] Json object(const Json& written, const ObjectSchema& schema, const KeyPath& path);
  // The value of a key, and one entry of it if it is a list.
  [[nodiscard]] Json value(const Json& written, const Key& key, const KeyPath& path);
  [[nodiscard]] Json entry(const Json& written, const Key& key, const KeyPath& path);

 private:
  [[nodiscard]] Json keys_of(const Json& written, const ObjectSchema& schema, const KeyPath& path);
  [[nodiscard]] const JsonMember* member_for(const Json& written, const Key& key) const;
  [[nodiscard]] Json topology(const Json& written, const KeyPath& path);
  [[nodiscard]] Json own_policy(const Json& written, const KeyPath& path);
  [[nodiscard]] Json trace(const Json& written, ValueKind kind, const KeyPath& path);
  [[nodiscard]] Json trace_object(const Json& written, ValueKind kind, const KeyPath& path);
  [[nodiscard]] Json trace_rows(const Json& written, ValueKind kind, const KeyPath& path);

  InputFiles& files_;
  TraceCatalog& traces_;
  Findings& findings_;
  bool is_opendc3_ = false;
  std::set<const ObjectSchema*> schemas_of_any_type_;
};

}  // namespace rackcast
