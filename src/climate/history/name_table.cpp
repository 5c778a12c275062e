#include "climate/history/name_table.hpp"

namespace rackcast {

NameTable::Id NameTable::add(std::string_view text) {
  const Search search{*this, text};
  if (const auto found = entries_.find(search); found != entries_.end()) return found->id;
  const auto id = static_cast<Id>(size());
  entries_.insert(Entry{search.hash, id});
  letters_ += text;
  bounds_.push_back(letters_.size());
  return id;
}

std::optional<NameTable::Id> NameTable::find(std::string_view text) const {
  const auto found = entries_.find(Search{*this, text});
  return found == entries_.end() ? std::nullopt : std::optional(found->id);
}

}  // namespace rackcast
