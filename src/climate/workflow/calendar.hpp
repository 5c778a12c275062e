#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "climate/workflow/configuration.hpp"

namespace rackcast {

enum class ChunkUnit : std::uint8_t { hour, day, month, year };
inline constexpr std::array<std::string_view, 4> chunk_unit_names{"hour", "day", "month", "year"};

enum class Calendar : std::uint8_t { standard, noleap };
inline constexpr std::array<std::string_view, 2> calendar_names{"standard", "noleap"};

// The name may be in any letter case.
[[nodiscard]] std::optional<ChunkUnit> chunk_unit_named(std::string_view name);
[[nodiscard]] std::string_view name_of(ChunkUnit unit);
[[nodiscard]] std::optional<ChunkUnit> read_chunk_unit(const Setting& setting);

struct ChunkLength {
  std::int64_t size = 1;
  ChunkUnit unit = ChunkUnit::month;
};

// Reads `YYYY[MM[DD[hh[mm]]]]`. The result is empty if there is no such date.
[[nodiscard]] std::optional<std::chrono::sys_seconds> parse_start_date(std::string_view digits);
// The first 8, 10 or 12 digits of `YYYYMMDDhhmm`.
[[nodiscard]] std::string format_start_date(std::chrono::sys_seconds date, std::size_t digits);

// These functions read keys of EXPERIMENT, and give nothing if they are absent. Where no section runs per chunk,
// NUMCHUNKS and CHUNKSIZE may be 0; a chunk then has no length.
[[nodiscard]] std::optional<ChunkLength> read_chunk_length(const Configuration& configuration);
[[nodiscard]] std::vector<std::chrono::sys_seconds> read_start_dates(const Configuration& configuration);
[[nodiscard]] std::vector<std::string> read_members(const Configuration& configuration);
[[nodiscard]] std::int64_t read_first_chunk(const Configuration& configuration);  // The default is 1.
[[nodiscard]] std::optional<std::int64_t> read_last_chunk(const Configuration& configuration);

// How many of `unit`, which is no longer than the chunk's own, chunk number `chunk` holds.
// The result is empty if the chunk lies more than 22,000 years after the start date.
[[nodiscard]] std::optional<std::int64_t> units_in_chunk(std::chrono::sys_seconds start_date, ChunkLength length,
                                                         std::int64_t chunk, ChunkUnit unit, Calendar calendar);

}  // namespace rackcast
