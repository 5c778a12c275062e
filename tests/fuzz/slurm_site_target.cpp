#include <algorithm>
#include <set>
#include <utility>

#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"
#include "twin/site/slurm_site.hpp"

namespace rackcast::testing {
namespace {

// All that a site's files gave, once its parts are found to agree.
std::string checked_site(const SiteFiles& files) {
  Warnings warnings;
  const SlurmSite site = read_slurm_site(files, Millis{1'800'000'000'000}, {warnings});
  invariant(site.hosts() >= 1 && site.hosts() <= 1'000'000, "a site has some nodes, and no more than the limit");
  std::set<std::string> names{site.name};
  for (const NodeEntry& entry : site.entries) {
    invariant(names.insert(entry.name).second, "an entry has a name of its own");
    invariant(entry.count >= 1 && entry.kind.cores >= 1 && entry.kind.memory_mib >= 1 && entry.kind.gpus >= 0,
              "an entry has nodes, and each has cores and memory");
  }
  for (std::size_t index = 0; index < site.partitions.size(); ++index) {
    std::int64_t hosts = 0;
    for (const Json& name : site.policy.find("partitions")->items()[index].find("hosts")->items()) {
      const auto entry = std::ranges::find(site.entries, name.text(), &NodeEntry::name);
      invariant(entry != site.entries.end(), "a partition consists of whole entries");
      hosts += entry->count;
    }
    invariant(std::cmp_equal(hosts, site.partitions[index].second), "the entries of a partition are its nodes");
  }
  invariant(site.not_modelled.empty() || !warnings.empty(), "what is not modelled gets a warning");
  const std::string policy = site.policy.dump();
  invariant(parse_json(policy, "policy", warnings).is_object(), "the policy can be read back");
  return policy + site.topology(2000, 1000).dump() + join(warnings.all(), "\n");
}

void check_slurm_conf(std::string_view bytes) {
  // An Include must not lead out of the fuzzer's own folder.
  if (bytes.contains('/') && to_lower(bytes).contains("clude")) return;
  const std::filesystem::path folder = write_fuzz_input("site/nodes.conf", "NodeName=x[1-2] CPUs=2\n").parent_path();
  check_saved_forms(bytes, [&](const std::string& saved) {
    const SiteFiles files{.conf = write_fuzz_input("site/slurm.conf", saved)};
    return result_or_refusal(folder.native(), [&] { return checked_site(files); });
  });
}

void check_slurm_dumps(std::string_view bytes) {
  const std::filesystem::path conf =
      write_fuzz_input("dumps/slurm.conf", "NodeName=n[1-8]\nNodeName=g[1-2] Gres=gpu\n");
  for (const auto dump : {&SiteFiles::associations, &SiteFiles::qos, &SiteFiles::reservations, &SiteFiles::events}) {
    const auto read = [&](const std::string& saved) {
      SiteFiles files{.conf = conf};
      const std::filesystem::path file = write_fuzz_input("dumps/dump.txt", saved);
      files.*dump = file;
      return result_or_refusal(file.native(), [&] { return checked_site(files); });
    };
    // A cell in quotes may hold a line end of its own.
    check_saved_forms(bytes, read, !bytes.contains('"'));
  }
}

}  // namespace

FuzzTarget slurm_conf_target() {
  return {"slurm_conf",
          check_slurm_conf,
          400,
          {"NodeName=DEFAULT Sockets=2 RealMemory=900\nNodeName=r[1-2]n[08-10] Feature=a,b Gres=gpu:v:2(S:0,1)\n"
           "NodeSet=s Feature=a\nPartitionName=p Nodes=s,\\\nr1n08 MaxTime=1-2:3 Default=YES # c\n",
           "ClusterName = c\nInclude nodes.conf\nPartitionName=q Nodes=ALL TRESBillingWeights=\"CPU=1,Mem=.5G\"\n",
           "NodeName=n1\nPriorityWeightTRES=GRES/gpu=-5\nPriorityFlags=NO_NORMAL_ALL\nPriorityMaxAge=7-0\n"
           "SchedulerParameters=bf_window=60,bf_interval=5,bf_x\n"},
          {"NodeName=", "PartitionName=", "NodeSet=", " Nodes=", "DEFAULT", " State=FUTURE",
           " MemSpecLimit=", " Boards=", "[1-9]", "[0-999999999999]", "Include ", "%c", "*", "\\\n", "\"", "UNLIMITED",
           "4294967295", "\r\n"}};
}

FuzzTarget slurm_dumps_target() {
  return {"slurm_dumps",
          check_slurm_dumps,
          400,
          {"Account|User|ParentName|Partition|Share|GrpTRES|MaxJobs\na||root||parent|cpu=4,mem=1.5G|\na|u||p|3||7\n",
           "Name|Priority|UsageFactor|Flags|MaxTRESPU|MaxWall\nq|5|0.500000|OverPartQOS|gres/gpu=2|1-00:00:00\n",
           "Name|TimeStart|TimeEnd|NodeName|Flags\nr|2025-01-01T00:00:00|2025-01-02T00:00:00|n[1-3,7],g1|FLEX\n",
           "NodeName|TimeStart|TimeEnd|State\nn1|2025-01-01T00:00:00|Unknown|DOWN\n"},
          {"|", "node=", "billing=", "1e308", "-1", "4294967295", "UNLIMITED", "P", "[1-999999999]", "ALL",
           "9999-12-31T23:59:59", "\r\n"}};
}

}  // namespace rackcast::testing
