#include "climate/forecast/history_readings.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"

namespace rackcast {

std::string_view name_of(ReadFrom from) {
  constexpr auto names = std::to_array<std::string_view>({"history", "option", "cpus", "conf"});
  return names.at(std::to_underlying(from));
}

std::string chunk_length_text(ChunkLength length) { return count_of(length.size, name_of(length.unit)); }

std::string recorded_cpus_text(std::int64_t cpus, std::int64_t threads_per_core) {
  std::string text = count_of(cpus, "CPU");
  if (threads_per_core == 1) return text;
  return fmt("{} ({} by --threads-per-core)", text, count_of(cpus / threads_per_core, "core"));
}

std::string_view origin_of_cores(const HistoryReading& reading) {
  constexpr auto origins = std::to_array<std::string_view>(
      {"from its configuration", "from its CPUs and --threads-per-core", "assumed from its CPUs", "assumed from CONF"});
  return origins.at(std::to_underlying(reading.cores_from));
}

std::string_view origin_of_chunk(const HistoryReading& reading) {
  if (reading.chunk_from == ReadFrom::history) return "from its configuration";
  return reading.chunk_from == ReadFrom::option ? "from --history-chunk" : "assumed from CONF";
}

std::vector<std::string> notes_on_readings(std::span<const HistoryReading> readings) {
  const auto has_cores_from = [&](ReadFrom from) {
    return std::ranges::any_of(readings, [&](const auto& read) { return read.cores && read.cores_from == from; });
  };
  std::vector<std::string> notes;
  if (std::ranges::any_of(readings, [](const auto& read) { return read.chunk && read.chunk_from == ReadFrom::conf; })) {
    notes.emplace_back(
        "If a pilot ran other chunks than those assumed, give their length, as in --history-chunk 1month.");
  }
  if (has_cores_from(ReadFrom::cpus)) {
    notes.emplace_back("If the recorded CPUs are hardware threads and not cores, give --threads-per-core.");
  }
  if (has_cores_from(ReadFrom::conf)) {
    notes.emplace_back(
        "If a pilot ran at another size than that assumed, give its files as CONF, and change the size with --set.");
  }
  return notes;
}

}  // namespace rackcast
