#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "base/reporter.hpp"
#include "io/files/lock_file.hpp"
#include "io/files/turn_marker.hpp"
#include "store/planned_study.hpp"

namespace rackcast {

// The right to write in a results folder, for as long as this object lives. Different shards of one study can have
// it together; any other second writer is refused with a WriteError.
class ResultsLock {
 public:
  // Sets the folder up for the study, unless it is already: moves the results of other inputs to `previous`, and
  // keeps in the journals only the runs of this study. Without a shard, the lock is for the whole folder.
  ResultsLock(const Study& study, std::optional<std::size_t> shard, const Reporter& reporter);
  // Locks the whole folder, and changes nothing in it.
  ResultsLock(const ResultsLayout& layout, const Reporter& reporter);

  [[nodiscard]] bool has_moved_results() const { return has_moved_results_; }

 private:
  void wait_for_turn(TurnMarker& turn, const Reporter& reporter);
  [[noreturn]] void refuse(std::string_view who) const;

  ResultsLayout layout_;
  LockFile locks_;
  bool has_moved_results_ = false;
};

}  // namespace rackcast
