#pragma once

#include <chrono>
#include <filesystem>
#include <string>

namespace rackcast {

// Lets processes take short turns, also on a file system whose locks fail or do not reach other machines, as is
// common with Lustre and BeeGFS. The marker is a symbolic link whose text names the machine and the process that has
// the turn: making a link is one atomic step on all of them.
//
// Unlike a lock, a marker outlives a process that is killed. It is therefore removed when its process is seen to be
// gone, or when it has stood for far longer than a turn lasts.
class TurnMarker {
 public:
  explicit TurnMarker(std::filesystem::path path);
  ~TurnMarker();
  TurnMarker(const TurnMarker&) = delete;
  TurnMarker& operator=(const TurnMarker&) = delete;

  // False while another process has the turn. The turn lasts as long as this object.
  [[nodiscard]] bool try_take();

 private:
  [[nodiscard]] std::string holder() const;

  std::filesystem::path path_;
  bool is_taken_ = false;
  std::string awaited_holder_;
  std::chrono::steady_clock::time_point awaited_since_ = std::chrono::steady_clock::now();
};

}  // namespace rackcast
