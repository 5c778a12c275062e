#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace rackcast {

struct RowDependency {
  std::uint32_t parent_row;
  std::uint32_t child_row;
  auto operator<=>(const RowDependency&) const = default;
};

struct DependencyCycle {
  std::size_t row;  // The row of one task on the cycle.
  std::string message;
};

// Sorts the dependencies among `rows` tasks and leaves each once. Gives a cycle if there is one.
[[nodiscard]] std::optional<DependencyCycle> tidy_dependencies(
    std::vector<RowDependency>& dependencies, std::size_t rows,
    const std::function<std::string(std::size_t)>& shown_task);

// Keeps the order that skipped tasks stood for: of A -> B -> C without B, C still waits for A. The dependencies must
// be tidy, and stay so. `is_kept` has an entry for each row, and `file` is for a refusal.
void bridge_skipped_rows(std::vector<RowDependency>& dependencies, std::span<const std::uint8_t> is_kept,
                         const std::string& file);

}  // namespace rackcast
