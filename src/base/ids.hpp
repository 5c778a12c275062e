#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace rackcast {

// Positions in task order, host order and placement order. A task's id in its trace is `Task::id`.
enum class TaskId : std::uint32_t {};
enum class HostId : std::uint32_t {};
enum class AttemptId : std::uint32_t {};

inline constexpr AttemptId no_attempt{UINT32_MAX};

template <class Id>
  requires std::is_enum_v<Id>
[[nodiscard]] constexpr std::size_t index_of(Id id) {
  return static_cast<std::size_t>(std::to_underlying(id));
}

template <class Id>
[[nodiscard]] constexpr Id id_at(std::size_t index) {
  return static_cast<Id>(index);
}

}  // namespace rackcast
