#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/reporter.hpp"

namespace rackcast {

struct AcceptedJob {
  std::string id;
  std::string cluster;         // Empty unless sbatch chose among clusters.
  bool has_succeeded = false;  // Of use after --wait.
};

// Why a word of the user's cannot go to sbatch: it would undo what `submit` asks for.
[[nodiscard]] std::optional<std::string> fault_of_sbatch_option(std::string_view word);

// Runs a whole sbatch command. Refuses, with Slurm's own words, if that names no job; `job` says what was wanted.
[[nodiscard]] AcceptedJob run_sbatch(std::vector<std::string> words, std::string_view job, const Reporter& reporter);

}  // namespace rackcast
