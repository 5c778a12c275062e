#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "io/lock_file.hpp"
#include "io/turn_marker.hpp"
#include "study/results_folder.hpp"

namespace rackcast {

// The right to write in a results folder, for as long as it lives. Different shards of one study can have it
// together; anything else is refused with a WriteError.
class ResultsClaim {
 public:
  // Sets the folder up for the study, unless it is already: moves the results of other inputs to `previous`, and
  // keeps in the journals only the runs of this study. Without a shard, the claim is for the whole folder.
  ResultsClaim(const Study& study, std::optional<std::size_t> shard, const Sinks& sinks);
  // For the whole folder, as it is.
  ResultsClaim(const ResultsLayout& layout, const Sinks& sinks);

  [[nodiscard]] bool has_moved_results() const { return has_moved_results_; }

 private:
  void wait_for_turn(TurnMarker& turn, const Sinks& sinks);
  [[noreturn]] void refuse(std::string_view who) const;

  ResultsLayout layout_;
  LockFile locks_;
  bool has_moved_results_ = false;
};

}  // namespace rackcast
