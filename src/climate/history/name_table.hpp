#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rackcast {

// Numbers distinct texts in the order they are added. The empty text is always number 0.
class NameTable {
 public:
  using Id = std::uint32_t;

  NameTable() { add(""); }

  Id add(std::string_view text);
  [[nodiscard]] std::optional<Id> find(std::string_view text) const;
  // The text is valid until the next `add`.
  [[nodiscard]] std::string_view operator[](Id id) const {
    return {letters_.data() + bounds_[id], bounds_[id + 1] - bounds_[id]};
  }
  [[nodiscard]] std::size_t size() const { return bounds_.size() - 1; }

 private:
  // The letters of all names lie in one string, so that a million names do not take a million allocations. The set
  // therefore holds only numbers, and a search brings along the table in which to look up their letters.
  struct Entry {
    std::uint32_t hash;
    Id id;
    bool operator==(const Entry&) const = default;
  };
  struct Search {
    const NameTable& table;
    std::string_view text;
    std::uint32_t hash = static_cast<std::uint32_t>(std::hash<std::string_view>{}(text));
    bool operator==(const Entry& entry) const { return hash == entry.hash && table[entry.id] == text; }
  };
  struct StoredHash {
    using is_transparent = void;  // NOLINT(readability-identifier-naming): the name is the standard's.
    std::size_t operator()(const auto& key) const { return key.hash; }
  };

  std::string letters_;
  std::vector<std::size_t> bounds_{0};
  boost::unordered_flat_set<Entry, StoredHash, std::equal_to<>> entries_;
};

}  // namespace rackcast
