#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "climate/metrics/formulas.hpp"
#include "climate/workflow/calendar.hpp"

// A forecast shows what it took each history to be, since a wrong size or chunk length changes every figure.
namespace rackcast {

// Recorded CPUs and counted cores that differ by no more than this factor are taken for one size.
inline constexpr double most_cpus_per_core = 1.1;

// Where the size or the chunk length of a history comes from.
enum class ReadFrom : std::uint8_t {
  history,  // Its own configuration or database says so.
  option,   // It is --history-chunk, or the recorded CPUs over --threads-per-core.
  cpus,     // Each recorded CPU is assumed to be a core.
  conf,     // It is assumed to be that of CONF before any --set.
};

// The SIM jobs of one history that had one size and one chunk length.
struct HistoryReading {
  std::string source;
  std::size_t sim_jobs = 0;
  Figure cores;  // This is k.
  ReadFrom cores_from = ReadFrom::conf;
  std::int64_t most_cpus = 0;  // These are the recorded CPUs, or 0 if there are none.
  std::optional<ChunkLength> chunk;
  ReadFrom chunk_from = ReadFrom::conf;
  Figure sypd;
};

// The name that the JSON has for it.
[[nodiscard]] std::string_view name_of(ReadFrom from);

// These give words for people, such as "12 months" and "assumed from CONF".
[[nodiscard]] std::string chunk_length_text(ChunkLength length);
[[nodiscard]] std::string recorded_cpus_text(std::int64_t cpus, std::int64_t threads_per_core);
[[nodiscard]] std::string_view origin_of_cores(const HistoryReading& reading);
[[nodiscard]] std::string_view origin_of_chunk(const HistoryReading& reading);

// Gives a sentence for each kind of assumption that was made, with the way to correct it.
[[nodiscard]] std::vector<std::string> notes_on_readings(std::span<const HistoryReading> readings);

}  // namespace rackcast
