#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/reporter.hpp"
#include "base/thread_pool.hpp"
#include "traces/import/imported_workload.hpp"
#include "twin/site/slurm_site.hpp"
#include "twin/statement.hpp"

namespace rackcast {

struct TwinRequest {
  std::optional<std::filesystem::path> log;  // Without one, the site is only described.
  SiteFiles files;
  ImportOptions import;
  std::filesystem::path output;
  SplitDates dates;
  bool tests = true;
};

struct Twin {
  SlurmSite site;
  ImportAccount log;
  std::size_t tasks_impossible = 0;
  std::vector<std::string> missing_dumps;  // By their options.
  std::optional<TwinStatement> statement;
};

// What is wrong with a request, whatever its files hold.
[[nodiscard]] std::optional<std::string> fault_of_twin_request(const TwinRequest& request);

// Reads a site's files, fits and tests its twin, and writes the folder (docs/reference/twin.md). A refusal writes
// nothing.
[[nodiscard]] Twin make_twin(const TwinRequest& request, ThreadPool& pool, const Reporter& reporter);

}  // namespace rackcast
