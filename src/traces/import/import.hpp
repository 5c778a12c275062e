#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/reporter.hpp"
#include "traces/import/imported_workload.hpp"

namespace rackcast {

struct ImportRequest {
  std::string format;
  std::vector<std::filesystem::path> inputs;
  std::filesystem::path output;  // A folder for a workload, a file for a carbon trace.
  ImportOptions options;
  bool takes_direct_intensity = false;
};

struct ImportResult {
  ImportAccount account;
  bool is_workload = true;  // Otherwise a carbon trace.
};

[[nodiscard]] std::span<const std::string_view> import_format_names();

// What is wrong with a request, whatever its files hold.
[[nodiscard]] std::optional<std::string> fault_of_request(const ImportRequest& request);

// Writes nothing unless the whole input could be read.
[[nodiscard]] ImportResult import_trace(const ImportRequest& request, const Reporter& reporter);

}  // namespace rackcast
