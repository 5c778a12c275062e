#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/json/yaml.hpp"

namespace rackcast {

// One key of a configuration, present or not. It borrows from its Configuration.
//
// The readers give nothing for a key that is absent or empty. They refuse a value of another kind, or one that
// still holds a placeholder, with its file, line, path and value. So only what is read has to be right.
class Setting {
 public:
  explicit Setting(const YamlNode& root) : node_(&root), nearest_(&root) {}

  // The key of this map, in any case. Dots are part of the key.
  [[nodiscard]] Setting operator[](std::string_view key) const;
  // This setting if it is set, or else the other setting.
  [[nodiscard]] Setting or_else(const Setting& other) const { return is_set() ? *this : other; }

  [[nodiscard]] bool exists() const { return node_ != nullptr; }
  [[nodiscard]] bool is_set() const { return exists() && !node_->is(YamlNode::Kind::unset); }
  [[nodiscard]] bool is_text() const { return exists() && node_->is(YamlNode::Kind::text); }
  [[nodiscard]] bool is_list() const { return exists() && node_->is(YamlNode::Kind::list); }
  [[nodiscard]] bool is_map() const { return exists() && node_->is(YamlNode::Kind::map); }
  [[nodiscard]] bool is_unquoted() const { return is_text() && node_->origin().is_unquoted; }

  [[nodiscard]] const std::string& key() const { return key_; }    // "RUNNING"
  [[nodiscard]] const std::string& path() const { return path_; }  // "JOBS.SIM.RUNNING"
  // The place of the value or, if there is none, of the nearest map above it.
  [[nodiscard]] Place place() const { return nearest_->place(); }
  // The keys of a map, in the order written. A value of another kind has none.
  [[nodiscard]] std::span<const std::string> keys() const {
    return exists() ? node_->keys() : std::span<const std::string>();
  }
  // The value as it stands, with its placeholders. It is never refused.
  [[nodiscard]] std::string written() const { return exists() ? node_->written() : ""; }

  [[nodiscard]] std::optional<std::string> text() const;
  [[nodiscard]] std::optional<std::int64_t> integer(std::int64_t least, std::int64_t most = INT32_MAX) const;
  [[nodiscard]] std::optional<double> number() const;  // The number is finite.
  [[nodiscard]] std::optional<bool> flag() const;
  // Reads one of the keys for which Autosubmit takes every word but `true` for false.
  [[nodiscard]] bool is_true() const;
  // The position of the value among `choices`, in any case.
  [[nodiscard]] std::optional<std::size_t> choice(std::span<const std::string_view> choices) const;
  // The values of a map, in the order written.
  [[nodiscard]] std::vector<Setting> entries() const;
  // The entries of a list; any other value that is set is a list of one.
  [[nodiscard]] std::vector<Setting> items() const;
  // One count for each component of a heterogeneous job: `4`, `1:144:288` or a list. Empty if not set.
  [[nodiscard]] std::vector<std::int64_t> counts() const;

  // Throws `FILE:LINE:COLUMN: PATH is "VALUE"; REASON`.
  [[noreturn]] void refuse(std::string_view reason) const;
  // Throws `FILE:LINE:COLUMN: PATH: REASON`, where to show the value would not help.
  [[noreturn]] void refuse_key(std::string_view reason) const;

 private:
  [[nodiscard]] Setting below(const YamlNode* node, std::string key, std::string path) const;

  const YamlNode* node_;
  const YamlNode* nearest_;
  std::string key_;
  std::string path_;
};

}  // namespace rackcast
