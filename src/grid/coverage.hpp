#pragma once

#include "model/topology.hpp"

namespace rackcast {

// How much of a run a trace has no data for. Before the trace, after it and in its gaps, a simulation
// goes on with the value of a row that was recorded for another time.
//
// A row normally stands for all the time until the next one, and the last row for as long as the one before it. But
// where the next row is over a day away, and over ten times as far as is usual in that trace, rows are missing: the
// row then stands for one usual step, and the rest is a *gap*. So an hourly trace that jumps from January to April has
// a gap, while a monthly trace has none. A trace of a single row is a constant, and covers all times.
struct TraceCoverage {
  Millis run{0};      // At least 1 ms, so that a run without length is either covered or not.
  Millis outside{0};  // Before the trace or after it.
  Millis in_gaps{0};

  [[nodiscard]] Millis missing() const { return outside + in_gaps; }
  // Whether a total over the run can be trusted. The last few tasks often outlast a trace, which changes little.
  [[nodiscard]] bool is_enough() const;
};

// `time_zero` is since 1970, and `end` counts from it.
[[nodiscard]] TraceCoverage coverage_of(const Series& series, Millis time_zero, Millis end);

// Whether every site has the carbon intensity or the price for such a run. A sum over only some sites, or over only
// some of the time, is no total.
[[nodiscard]] bool knows_total(const Topology& topology, Signal signal, Millis time_zero, Millis end);

// Whether the traces of all plants cover such a run. If not, nobody knows what the sites took from the grid.
[[nodiscard]] bool knows_generation(const Topology& topology, Millis time_zero, Millis end);

}  // namespace rackcast
