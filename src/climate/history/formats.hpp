#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/reporter.hpp"
#include "climate/history/history.hpp"
#include "io/sqlite.hpp"

namespace rackcast {

// Each reader fills a history that already has its source and its configuration.

// Refuses what sacct prints without bars.
[[nodiscard]] bool is_sacct_output(std::string_view text, const std::string& file);

void read_csv_attempts(History& history, std::string text, Warnings& warnings, const std::stop_token& stop = {});
void read_sacct_attempts(History& history, std::string_view text, const HistoryOptions& options, Warnings& warnings,
                         const std::stop_token& stop = {});
void read_simulated_attempts(History& history, const std::filesystem::path& job_table, const std::stop_token& stop);
// Returns false if the experiment folder has no TOTAL_STATS file.
[[nodiscard]] bool read_total_stats_attempts(History& history, const std::filesystem::path& folder,
                                             std::string_view expid, Warnings& warnings,
                                             const std::stop_token& stop = {});
void read_database_attempts(History& history, const SqliteDatabase& database, std::optional<std::int64_t> run);

// The configuration stored with `run` or, without one, with the newest run that has any.
[[nodiscard]] std::optional<Configuration> configuration_in(const SqliteDatabase& database,
                                                            std::optional<std::int64_t> run,
                                                            const std::stop_token& stop);

// Returns false if nothing has that path. Refuses a path that may be there and cannot be reached, such as a link to
// nothing, since the figures would be computed without it.
[[nodiscard]] bool is_present(const std::filesystem::path& path);

}  // namespace rackcast
