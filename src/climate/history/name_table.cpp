#include "climate/history/name_table.hpp"

#include <functional>
#include <utility>

namespace rackcast {
namespace {

std::uint32_t hash_of_name(std::string_view text) {
  return static_cast<std::uint32_t>(std::hash<std::string_view>{}(text));
}

}  // namespace

std::size_t NameTable::slot_of(std::string_view text, std::uint32_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = hash & mask;
  while (slots_[slot].id != vacant && (slots_[slot].hash != hash || (*this)[slots_[slot].id] != text)) {
    slot = (slot + 1) & mask;
  }
  return slot;
}

void NameTable::grow() {
  for (const Slot& old : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
    if (old.id == vacant) continue;
    std::size_t slot = old.hash & (slots_.size() - 1);
    while (slots_[slot].id != vacant) slot = (slot + 1) & (slots_.size() - 1);
    slots_[slot] = old;
  }
}

NameTable::Id NameTable::add(std::string_view text) {
  if (2 * size() >= slots_.size()) grow();
  const std::uint32_t hash = hash_of_name(text);
  Slot& slot = slots_[slot_of(text, hash)];
  if (slot.id == vacant) {
    slot = {hash, static_cast<Id>(size())};
    letters_ += text;
    bounds_.push_back(letters_.size());
  }
  return slot.id;
}

std::optional<NameTable::Id> NameTable::find(std::string_view text) const {
  const Id id = slots_[slot_of(text, hash_of_name(text))].id;
  return id == vacant ? std::nullopt : std::optional(id);
}

}  // namespace rackcast
