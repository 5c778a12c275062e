#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "base/thread_pool.hpp"
#include "base/time.hpp"
#include "base/units.hpp"

namespace rackcast {

struct PowerStep {
  Millis time;
  Nanowatts power;  // The power from that time on.
};

// Every step of a site's power within a part of a run.
struct StepSpan {
  // So many neighbouring steps form a *block*. Its extremes often show that none of its steps needs a closer look.
  static constexpr std::size_t block_size = 16;

  struct Extremes {
    Nanowatts least;
    Nanowatts most;
  };

  StepSpan(const std::vector<PowerStep>& steps, Millis to);

  std::vector<Nanowatts> powers;
  std::vector<Millis> times;         // When each step begins, and then when the span ends.
  std::vector<Picojoules> energies;  // From the start of the span until each of those times.
  std::vector<Extremes> blocks;      // Only of whole blocks.
};

// The steps of a site's power, for all runs of one replay. They cost a second replay, so a run is cut into spans of
// equal length, and a span is replayed when the first run asks for it. Spans are kept for the other runs until
// `most_kept` steps are in memory; any further span is replayed for each run. Any thread may call.
class SharedSteps {
 public:
  struct Source {
    // Lists a step at `from`, and one for each change in (from, to).
    std::function<std::vector<PowerStep>(Millis from, Millis to)> steps_between;
    // Into how many spans the run is best cut. It is called only if some run asks for steps.
    std::function<std::size_t()> count_spans = [] { return std::size_t{1}; };
    std::size_t most_kept = 1;
  };

  SharedSteps(Source source, Millis end);

  // There is at least one. The first begins at time zero, and the last ends with the run.
  [[nodiscard]] std::size_t span_count() const { return slots().size(); }
  [[nodiscard]] std::shared_ptr<const StepSpan> span(std::size_t index) const;
  // A step at `from`, which lies within the run, and one for each change in (from, to).
  [[nodiscard]] std::vector<PowerStep> between(Millis from, Millis to) const;

  // Replays side by side all the spans that can be kept.
  void replay_ahead(ThreadPool& pool) const;

 private:
  struct Slot {
    std::mutex mutex;
    std::shared_ptr<const StepSpan> span;
  };

  [[nodiscard]] std::vector<Slot>& slots() const;
  [[nodiscard]] std::shared_ptr<const StepSpan> replayed_span(std::size_t index) const;
  // Null if the span is not in memory and there is no room for it.
  [[nodiscard]] std::shared_ptr<const StepSpan> kept_span(std::size_t index) const;

  Source source_;
  Millis end_;
  mutable std::once_flag is_cut_;
  mutable Millis span_length_{0};
  mutable std::vector<Slot> slots_;
  mutable std::atomic<std::size_t> steps_kept_ = 0;
};

}  // namespace rackcast
