#include "model/host_names.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/number_text.hpp"
#include "base/text.hpp"

namespace rackcast {
namespace {

using HostRanges = std::vector<HostRange>;

// Unset if no entry has that name. An entry may have no hosts, since a sweep may set its count to 0.
std::optional<HostRanges> hosts_of_entries(std::span<const HostEntry> entries, std::string HostEntry::* member,
                                           std::string_view name) {
  std::optional<HostRanges> found;
  for (const HostEntry& entry : entries) {
    if (entry.*member != name) continue;
    if (!found) found.emplace();
    found->insert(found->end(), entry.hosts.begin(), entry.hosts.end());
  }
  if (found) std::ranges::sort(*found, {}, &HostRange::first);
  return found;
}

std::optional<HostRanges> all_hosts_named(std::string_view name, std::span<const HostEntry> entries) {
  const std::optional<HostRanges> of_cluster = hosts_of_entries(entries, &HostEntry::cluster, name);
  const std::optional<HostRanges> of_entry = hosts_of_entries(entries, &HostEntry::name, name);
  if (of_cluster && of_entry && of_cluster != of_entry) {
    throw InputError("which names both a cluster and a host entry, with different hosts; rename one of them");
  }
  return of_cluster ? of_cluster : of_entry;
}

[[noreturn]] void refuse_unknown_hosts(std::string_view name, std::span<const HostEntry> entries) {
  std::vector<std::string_view> known;
  for (const HostEntry& entry : entries) known.insert(known.end(), {entry.cluster, entry.name});
  throw InputError(fmt("which names no cluster or host entry{}", did_you_mean(name, known)));
}

// Adds the hosts at the positions that `item` gives, such as "7" or "0-3".
void pick_hosts(HostRanges& picked, const HostRanges& all, std::string_view item) {
  const std::size_t dash = item.find('-');
  const auto first = whole_text_as<std::uint32_t>(trim(item.substr(0, dash)));
  const auto last = dash == std::string_view::npos ? first : whole_text_as<std::uint32_t>(trim(item.substr(dash + 1)));
  if (!first || !last || *last < *first) {
    throw InputError(fmt("which has {} where it needs a position or a rising range, as in [0-3,7]", in_quotes(item)));
  }
  std::uint32_t before = 0;
  for (const HostRange range : all) {
    const std::uint32_t from = std::max(*first, before);
    const std::uint32_t to = std::min(*last, before + range.count - 1);
    if (from <= to) picked.push_back({range.first + from - before, to - from + 1});
    before += range.count;
  }
  if (*last >= before) {
    throw InputError(
        fmt("which has the position {} among {}; positions count from 0", *last, count_of(before, "host")));
  }
}

}  // namespace

std::vector<HostRange> hosts_named(std::string_view text, std::span<const HostEntry> entries) {
  if (const std::optional<HostRanges> whole = all_hosts_named(text, entries)) return *whole;
  const std::size_t open = text.rfind('[');
  if (open == std::string_view::npos || !text.ends_with(']')) refuse_unknown_hosts(text, entries);
  const std::optional<HostRanges> all = all_hosts_named(text.substr(0, open), entries);
  if (!all) refuse_unknown_hosts(text.substr(0, open), entries);
  HostRanges picked;
  for (const std::string_view item : split(text.substr(open + 1, text.size() - open - 2), ',')) {
    pick_hosts(picked, *all, item);
  }
  return picked;
}

}  // namespace rackcast
