#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/time.hpp"
#include "io/json/json.hpp"

// The values that slurm.conf and the dumps of sacctmgr share, and what they become in an experiment.
namespace rackcast {

// A setting of slurm.conf, or a cell of a dump under its heading. Each method that reads the value refuses a wrong one.
struct SlurmValue {
  std::string key;  // As it is written.
  std::string text;
  Json::Origin origin{};

  [[nodiscard]] Place place() const { return {*origin.file, origin.line}; }
  // FILE:LINE: KEY is "TEXT"; CAUSE
  [[noreturn]] void refuse(std::string_view cause) const;

  // The text as a value of a policy, which keeps its place in the file.
  [[nodiscard]] Json as_json() const { return Json::of_text(text).at(origin); }
  [[nodiscard]] bool is(std::string_view word) const;
  // INFINITE, UNLIMITED, NONE or -1.
  [[nodiscard]] bool is_unlimited() const;
  [[nodiscard]] bool yes_or_no() const;
  [[nodiscard]] std::int64_t integer(std::int64_t least = 0, std::int64_t most = UINT32_MAX) const;
  // `M`, `M:S`, `H:M:S`, `D-H`, `D-H:M` or `D-H:M:S`, rounded up to minutes. Empty if it is unlimited.
  [[nodiscard]] std::optional<Millis> time() const;
  // The parts between commas. A part `bf_window=60` has that key and text, and a part `GANG` has a key alone.
  [[nodiscard]] std::vector<SlurmValue> parts() const;
};

// The key that a resource of Slurm, such as `GRES/gpu`, has in the amounts of a policy. Empty if it has none.
[[nodiscard]] std::optional<std::string_view> amount_key_of(std::string_view resource);

// A length of time in its largest whole unit: "7 d", "90 min".
[[nodiscard]] Json length_json(Millis length);
[[nodiscard]] Json texts_json(const std::vector<std::string>& texts);

// The settings that change waits in Slurm, but not in the policy `slurm`.
class NotModelled {
 public:
  // A setting is known by its key.
  void add(const SlurmValue& setting);
  // Adds each part of the list that is one of these flags, in any letter case.
  void add_flags(const SlurmValue& list, std::initializer_list<std::string_view> flags);

  // Each name once, as it is written.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  // Warns of each setting or, if `is_strict`, refuses them all.
  void report(bool is_strict, Warnings& warnings) const;

 private:
  std::vector<std::string> names_;
  std::vector<Diagnostic> settings_;
};

}  // namespace rackcast
