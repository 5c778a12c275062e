#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "io/json/json.hpp"

namespace rackcast {

// A policy that the calling program brings along. An experiment only finds it by its name and hands it on; the folder
// that runs simulations derives the interface from this class.
class SuppliedPolicy {
 public:
  virtual ~SuppliedPolicy() = default;
};

// What a program hands over in memory. An experiment has the name of each where it would have a path, or under the
// key `policy` or `order`. The bytes and the policies are borrowed for as long as the experiment lives.
struct SuppliedInputs {
  template <class Input>
  using Named = std::map<std::string, Input, std::less<>>;

  Named<Json> objects;                          // In place of JSON files.
  Named<std::vector<std::string_view>> traces;  // The bytes of a Parquet file; for a workload, tasks and fragments.
  Named<const SuppliedPolicy*> policies;        // Whole policies, and orders of the queue.
  // Workloads that differ from seed to seed. Each is asked once for the two tables of each seed, before any run.
  Named<std::function<std::vector<std::string_view>(std::int64_t seed)>> workloads_by_seed;
};

}  // namespace rackcast
