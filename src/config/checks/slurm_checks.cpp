#include "config/checks/slurm_checks.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "base/text.hpp"
#include "config/build/build_model.hpp"
#include "io/text/bare_times.hpp"
#include "model/host_names.hpp"

namespace rackcast {
namespace {

constexpr std::size_t deepest_account = 100;

class SlurmEntryChecker {
 public:
  SlurmEntryChecker(const Fields& fields, const KeyPath& path, Findings& findings)
      : fields_(fields), path_(path), findings_(findings), policy_(build_slurm_policy(fields)) {}

  void check() {
    refuse_repeats("partitions", policy_.partitions, [](const PartitionRules& one) { return in_quotes(one.name); });
    refuse_repeats("qos", policy_.qos, [](const QosRules& one) { return in_quotes(one.name); });
    refuse_repeats("associations", policy_.associations, [](const AssociationRules& one) {
      return fmt("{}the account {}", one.user ? fmt("the user {} of ", in_quotes(*one.user)) : "",
                 in_quotes(one.account));
    });
    check_partitions();
    check_accounts();
    check_recorded_priority();
  }

 private:
  void refuse(std::string_view list, std::size_t index, std::string_view complaint) {
    findings_.refuse(fields_[list].items()[index], path_.member(list).item(index), complaint);
  }

  static auto identity_of(const AssociationRules& entry) { return std::tuple(entry.account, entry.user); }
  static std::string identity_of(const auto& entry) { return entry.name; }

  template <class Entry, class Describe>
  void refuse_repeats(std::string_view list, const std::vector<Entry>& entries, const Describe& describe) {
    std::map<decltype(identity_of(entries.front())), std::size_t> first_with;
    for (std::size_t index = 0; index < entries.size(); ++index) {
      const auto [first, is_new] = first_with.try_emplace(identity_of(entries[index]), index);
      if (!is_new)
        refuse(list, index, fmt("repeats {}, which is {}[{}]", describe(entries[index]), list, first->second));
    }
  }

  void check_partitions() {
    const PartitionRules* first_default = nullptr;
    for (std::size_t index = 0; index < policy_.partitions.size(); ++index) {
      const PartitionRules& partition = policy_.partitions[index];
      if (partition.is_default && first_default != nullptr) {
        refuse("partitions", index,
               fmt("makes {} the default, which {} already is", in_quotes(partition.name),
                   in_quotes(first_default->name)));
      } else if (partition.is_default) {
        first_default = &partition;
      }
      const Json& written = fields_["partitions"].items()[index];
      if (partition.qos.empty() || std::ranges::contains(policy_.qos, partition.qos, &QosRules::name)) continue;
      if (!findings_.is_first("qos", written)) continue;
      findings_.warn(written, path_.member("partitions").item(index),
                     fmt("has the qos {}, which is not listed and so limits nothing", in_quotes(partition.qos)));
    }
  }

  // The recorded priorities hold the effect of the weights that the site had, so another weight comes on top of those.
  void check_recorded_priority() {
    const Fields priority = fields_.object("priority");
    if (priority.number("weightRecorded") == 0) return;
    const auto check_weight = [&](const Fields& weights, const KeyPath& path, std::string_view key) {
      if (!weights.has(key) || weights.number(key) == 0) return;
      if (!findings_.is_first("recorded", priority["weightRecorded"])) return;
      findings_.warn(weights[key], path.member(key),
                     "is added to the recorded priorities, which already hold the site's own weights, so the run does "
                     "not show what changing that weight would do; set weightRecorded to 0 for that");
    };
    const KeyPath path = path_.member("priority");
    for (const std::string_view key :
         {"weightAge", "weightFairshare", "weightJobSize", "weightPartition", "weightQos", "weightAssoc"}) {
      check_weight(priority, path, key);
    }
    for (const std::string_view key : tres_names) {
      check_weight(priority.object("weightTres"), path.member("weightTres"), key);
    }
  }

  void check_accounts() {
    std::map<std::string_view, std::string_view> parent_of;
    for (const AssociationRules& entry : policy_.associations) {
      const bool is_plain_root = entry.account == root_account && entry.parent == root_account;
      if (!entry.user && !is_plain_root) parent_of.try_emplace(entry.account, entry.parent);
    }
    for (std::size_t index = 0; index < policy_.associations.size(); ++index) {
      const AssociationRules& entry = policy_.associations[index];
      if (entry.user || !parent_of.contains(entry.account)) continue;
      std::vector<std::string_view> line{entry.account};
      // An account that is not listed hangs from the root.
      for (std::string_view above = entry.account; above != root_account || parent_of.contains(above);) {
        above = parent_of.contains(above) ? parent_of.at(above) : root_account;
        const bool is_cycle = std::ranges::contains(line, above);
        line.push_back(above);
        if (is_cycle)
          return refuse("associations", index, fmt("has a cycle of parents: {}", in_quotes(join(line, " > "))));
        if (line.size() > deepest_account + 1) {
          return refuse("associations", index, fmt("has more than {} accounts above it", deepest_account));
        }
      }
    }
  }

  const Fields& fields_;
  const KeyPath& path_;
  Findings& findings_;
  SlurmPolicy policy_;
};

// The entry of the first host that is in none of the ranges, if there is such a host.
const HostEntry* first_entry_outside(std::vector<HostRange> ranges, std::span<const HostEntry> entries) {
  std::ranges::sort(ranges, {}, &HostRange::first);
  std::uint32_t host = 0;
  for (const HostRange range : ranges) {
    if (range.first <= host) host = std::max(host, range.end());
  }
  const auto has_host = [&](HostRange range) { return range.first <= host && host < range.end(); };
  const auto entry =
      std::ranges::find_if(entries, [&](const HostEntry& one) { return std::ranges::any_of(one.hosts, has_host); });
  return entry == entries.end() ? nullptr : &*entry;
}

}  // namespace

bool check_slurm_entries(const Fields& policy, const KeyPath& path, Findings& findings) {
  const std::size_t refusals = findings.refusal_count();
  SlurmEntryChecker(policy, path, findings).check();
  return findings.refusal_count() == refusals;
}

void check_slurm_dates(const Fields& policy, const KeyPath& path, Millis time_zero, Findings& findings) {
  // The times of such a trace count from its own start, so any small number may be one of them.
  if (time_zero < one_year) return;
  const auto check_date = [&](const Fields& owner, const KeyPath& owner_path, std::string_view key) {
    const double date_ms = in_ms(owner.millis(key));
    const std::optional<std::string_view> likelier = likelier_than_milliseconds({&date_ms, 1});
    if (!likelier || !findings.is_first("date", owner[key])) return;
    findings.refuse(owner[key], owner_path.member(key),
                    fmt(R"(is {:.0f}, which is read as milliseconds since 1970 but looks like {}; write a date such )"
                        R"(as "2025-03-01T08:00:00")",
                        date_ms, *likelier));
  };
  if (policy.has("replayUntil")) check_date(policy, path, "replayUntil");
  for (const std::string_view list : {"reservations", "downtime"}) {
    for_each_entry(policy, list, path, [&](const Fields& period, const KeyPath& where) {
      check_date(period, where, "start");
      check_date(period, where, "end");
    });
  }
}

void check_slurm_hosts(const Fields& policy, const KeyPath& path, std::span<const HostEntry> entries,
                       std::string_view label, Findings& findings) {
  const std::size_t refusals = findings.refusal_count();
  std::vector<HostRange> in_partitions;
  for (const std::string_view list : {"partitions", "reservations", "downtime"}) {
    for_each_entry(policy, list, path, [&](const Fields& owner, const KeyPath& where) {
      const std::span<const Json> names = owner["hosts"].items();
      for (std::size_t index = 0; index < names.size(); ++index) {
        try {
          const std::vector<HostRange> hosts = hosts_named(names[index].text(), entries);
          if (list == "partitions") in_partitions.insert(in_partitions.end(), hosts.begin(), hosts.end());
        } catch (const InputError& error) {
          findings.refuse(names[index], where.member("hosts").item(index),
                          fmt("is {} on the topology {}, {}", names[index].describe(), label, error.what()));
        }
      }
    });
  }
  const Json& partitions = policy["partitions"];
  if (partitions.items().empty() || findings.refusal_count() > refusals) return;
  const HostEntry* outside = first_entry_outside(std::move(in_partitions), entries);
  if (outside == nullptr || !findings.is_first("outside", partitions)) return;
  findings.warn(
      partitions, path.member("partitions"),
      fmt("leave out hosts of the topology {}, the first of them in the entry {}; they draw power, but no task "
          "of a partition runs there, so add them to the hosts of a partition or remove them",
          label, in_quotes(outside->name)));
}

}  // namespace rackcast
