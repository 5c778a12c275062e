#pragma once

#include <filesystem>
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

}  // namespace rackcast
