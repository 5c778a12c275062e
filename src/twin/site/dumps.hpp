#pragma once

#include <filesystem>
#include <optional>

#include "base/reporter.hpp"
#include "base/time.hpp"
#include "twin/site/nodes.hpp"

// The output of `sacctmgr -P show ...`. Each function gives one list of the policy `slurm`.
namespace rackcast {

[[nodiscard]] Json read_associations(const std::filesystem::path& file, NotModelled& not_modelled,
                                     const Reporter& reporter);
[[nodiscard]] Json read_qos(const std::filesystem::path& file, NotModelled& not_modelled, const Reporter& reporter);

// A reservation or an event that has no end lasts until `log_end`. Without a log, it is left out.
[[nodiscard]] Json read_reservations(const std::filesystem::path& file, const SiteNodes& nodes,
                                     std::optional<Millis> log_end, NotModelled& not_modelled,
                                     const Reporter& reporter);
[[nodiscard]] Json read_events(const std::filesystem::path& file, const SiteNodes& nodes, std::optional<Millis> log_end,
                               const Reporter& reporter);

}  // namespace rackcast
