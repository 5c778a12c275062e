#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "results/compare/comparison.hpp"

// The parts of a comparison as `compare`, `run` and `gather` print them.
namespace rackcast::cli {

// What follows an amount of a figure: " EUR" for money, and otherwise nothing, since the figure's name has its unit.
[[nodiscard]] std::string currency_after(const SummaryColumn& figure, std::string_view currency);

// A table of the first `count` rows, with the settings that set them apart.
[[nodiscard]] std::string compared_rows_text(const Comparison& comparison, std::size_t count);

// After an empty line, a table of how each figure's change is spread. Without a baseline the text is empty.
[[nodiscard]] std::string spread_text(const Comparison& comparison);

// After an empty line, the terms of the comparison: what a row and a change are, and the span that runs are charged
// for.
[[nodiscard]] std::string terms_text(const ComparedStudy& study, const Comparison& comparison);

}  // namespace rackcast::cli
