#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>

#include "results/tails.hpp"
#include "store/results_folder.hpp"

// `gather` reads no input, so a study in shards keeps what its tails depend on in the journal folder.
namespace rackcast {

// Numbers the traces of several fleets, in the order in which they are met.
using TraceNumbers = std::map<const Series*, std::size_t>;

// JSON text that is equal for two fleets only if they have the same tails.
[[nodiscard]] std::string idle_fleet_text(const IdleFleet& fleet, TraceNumbers& traces);

void write_tails(const ResultsLayout& layout, const StudyTails& tails);
// Empty if the files are missing or damaged, or are of another number of scenarios.
[[nodiscard]] std::optional<StudyTails> read_tails(const ResultsLayout& layout, std::size_t scenarios);
// Whether both files are complete, as far as their last bytes show.
[[nodiscard]] bool has_whole_tails(const ResultsLayout& layout);

}  // namespace rackcast
