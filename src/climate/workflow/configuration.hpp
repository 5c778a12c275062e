#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/reporter.hpp"
#include "climate/workflow/placeholders.hpp"
#include "climate/workflow/setting.hpp"

namespace rackcast {

// `WRAPPERS.W.MAX_WRAPPED` and `8`. The value is text, or a YAML list or map in brackets or braces.
struct Override {
  std::string key;
  std::string value;
};

// An Autosubmit configuration: its files merged, placeholders replaced and FOR written out. Cheap to copy.
class Configuration {
 public:
  // Replaces each `%CURRENT_X%` in `root` for which the files have a value.
  Configuration(YamlNode root, Substitution& substitution);

  // The same configuration with the requests that its jobs make when they are submitted. `node_size`, if it is one
  // count, is the value of `%CURRENT_PROCESSORS_PER_NODE%`. A request whose `%CURRENT_X%` has no value is not set.
  [[nodiscard]] Configuration as_submitted(std::string_view sim_section, std::span<const std::int64_t> node_size,
                                           Warnings& warnings) const;

  [[nodiscard]] Setting top() const { return Setting(*root_); }
  // A key at the top: `configuration["EXPERIMENT"]["NUMCHUNKS"]`.
  [[nodiscard]] Setting operator[](std::string_view key) const { return top()[key]; }
  [[nodiscard]] Setting section(std::string_view name) const { return (*this)["JOBS"][name]; }

  // The section's PLATFORM, else DEFAULT.HPCARCH, in upper case. Empty if neither is set.
  [[nodiscard]] std::string platform_name(std::string_view section_name) const;
  [[nodiscard]] Setting platform_of(std::string_view section_name) const;
  // The section's value if it is set, or else its platform's.
  [[nodiscard]] Setting resource(std::string_view section_name, std::string_view key) const;
  // The same for a key that holds counts, where 0 is not set.
  [[nodiscard]] Setting counted_resource(std::string_view section_name, std::string_view key) const;
  // The counts of that key, unless an option of the command line has `given` some in their place.
  [[nodiscard]] std::vector<std::int64_t> requested_counts(std::string_view section_name, std::string_view key,
                                                           const std::vector<std::int64_t>& given) const;

 private:
  std::shared_ptr<const YamlNode> root_;
  std::shared_ptr<const YamlNode> with_job_placeholders_;  // Null if no value holds a `%CURRENT_X%`.
};

// `path` is an experiment folder, its `conf` folder or one YAML file. The overrides act as a last POST file, whose
// values all placeholders see. An override that would have no effect is refused.
[[nodiscard]] Configuration read_configuration(const std::filesystem::path& path, Warnings& warnings,
                                               std::span<const Override> overrides = {},
                                               const std::stop_token& stop = {});

// Whether `conf_folder` holds a file that `read_configuration` would read.
[[nodiscard]] bool holds_configuration(const std::filesystem::path& conf_folder);

// The JSON that Autosubmit 3 or 4 stores with a run. Messages call it `origin`.
[[nodiscard]] Configuration stored_configuration(const std::string& json, const std::string& origin,
                                                 const std::stop_token& stop = {});

}  // namespace rackcast
