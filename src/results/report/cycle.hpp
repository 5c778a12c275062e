#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

#include "io/json/json_writer.hpp"

namespace rackcast {

// A long list in short. The scenarios of a study are a product of lists, so a setting holds each value for a number of
// rows and then starts over: a, a, b, b, a, a, b, b has the stride 2 and the values a, b. A list without such a pattern
// has the stride 1 and all its values.
template <class Value>
struct Cycle {
  std::size_t stride = 0;
  std::vector<Value> values;

  // The list must not be empty.
  explicit Cycle(const std::vector<Value>& list) : stride(list.size()) {
    for (std::size_t row = 1; row < list.size() && stride > 1; ++row) {
      if (list[row] != list[row - 1]) stride = std::gcd(stride, row);
    }
    for (std::size_t row = 0; row < list.size(); row += stride) values.push_back(list[row]);
    for (std::size_t period = 1; 2 * period <= values.size(); ++period) {
      const auto repeated = values.begin() + static_cast<std::ptrdiff_t>(period);
      if (values.size() % period == 0 && std::equal(repeated, values.end(), values.begin())) values.resize(period);
    }
  }

  void put(JsonWriter& json) const {
    json.begin_object().key("stride").value(stride).key("values").list(values).end_object();
  }
};

}  // namespace rackcast
