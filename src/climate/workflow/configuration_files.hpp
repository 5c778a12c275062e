#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "base/reporter.hpp"
#include "climate/workflow/placeholders.hpp"
#include "io/json/yaml.hpp"

namespace rackcast {

// The files of a configuration, each parsed into a map, in four layers from the lowest to the highest.
struct ConfigurationFiles {
  std::vector<YamlNode> minimal;
  std::vector<YamlNode> pre;
  std::vector<YamlNode> main;
  std::vector<YamlNode> post;
};

[[nodiscard]] ConfigurationFiles read_configuration_files(const std::filesystem::path& path, Substitution& substitution,
                                                          Warnings& warnings);

// The entries of a folder, in the order of their names. Hidden files are skipped, since editors and macOS leave them
// behind.
std::vector<std::filesystem::path> entries_named(const std::filesystem::path& folder,
                                                 bool (*is_wanted)(std::string_view));

}  // namespace rackcast
