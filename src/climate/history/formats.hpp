#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/sinks.hpp"
#include "climate/history/history.hpp"
#include "climate/history/job_name.hpp"
#include "io/sqlite.hpp"

namespace rackcast {

// Each reader fills a history that already has its source and its configuration.

void read_csv_attempts(History& history, std::string text, Warnings& warnings);
void read_sacct_attempts(History& history, std::string_view text, const HistoryOptions& options, Warnings& warnings);
void read_simulated_attempts(History& history, const std::filesystem::path& job_table);
// False if the experiment folder has no TOTAL_STATS file.
[[nodiscard]] bool read_total_stats_attempts(History& history, const std::filesystem::path& folder,
                                             std::string_view expid, Warnings& warnings);
void read_database_attempts(History& history, const SqliteDatabase& database, std::optional<std::int64_t> run);

// The configuration stored with `run` or, without one, with the newest run that has any.
[[nodiscard]] std::optional<Configuration> configuration_in(const SqliteDatabase& database,
                                                            std::optional<std::int64_t> run);

// Adds an attempt with all that its name tells.
JobAttempt& add_named_attempt(History& history, JobNameReader& reader, std::string_view name);

// Marks the attempt of each name that was submitted last. An unknown time is the earliest, and the later row wins a
// tie.
void mark_last_submitted(History& history);

}  // namespace rackcast
