"""What `rackcast twin` makes of slurm.conf and of the dumps of sacctmgr."""

import json
import unittest

from harness import SANITIZERS, SHARED, CommandTest, needs_shared

LOG = (
    "JobID|Submit|Start|End|NNodes|NCPUS|TotalCPU\n"
    "1|2025-01-01T00:00:00|2025-01-01T00:10:00|2025-01-09T00:00:00|1|1|01:00\n"
)
WRITE = ("twin", "jobs.txt", "--conf", "slurm.conf", "--core-speed", 2000, "--no-test", "-o", "site")
NODES = "NodeName=n[1-8] CPUs=4\nNodeName=g[1-2] CPUs=8\n"


class SiteTest(CommandTest):
    def read(self, conf, **dumps):
        """Sets `hosts`, `policy`, `described` and `warnings`."""
        self.done = self.rackcast(*self.command(conf, dumps), "--json")
        self.described = json.loads(self.done.stdout)
        self.warnings = [line for line in self.done.stderr.splitlines() if line.startswith("warning: ")]
        (cluster,) = json.loads((self.folder / "site/topology.json").read_text())["clusters"]
        self.hosts = {entry["name"]: entry for entry in cluster["hosts"]}
        (self.policy,) = json.loads((self.folder / "site/experiment.json").read_text())["allocationPolicies"]

    def command(self, conf, dumps):
        self.write("jobs.txt", LOG)
        self.write("slurm.conf", conf)
        return [*WRITE, *(f"--{name}={self.write(f'{name}.txt', text).name}" for name, text in dumps.items())]

    def assert_refused(self, conf, pattern, **dumps):
        with self.subTest(pattern):
            self.assertRegex(self.refusal(*self.command(conf, dumps)), pattern)
            self.assertFalse((self.folder / "site").exists())


class Nodes(SiteTest):
    def test_hardware_from_defaults_that_add_up(self):
        self.read(
            "NodeName=DEFAULT Sockets=2 RealMemory=1000\n"
            "nodename=default corespersocket = 4   # Any letter case.\n"
            "NodeName=a[1-2]b[08-10,15] Feature=y,x MemSpecLimit=100 Weight=7\n"
            'NodeName=g1 Procs=3 Gres="gpu:a100:2(S:0,1),gpu,gpu:2080ti"\n'
            "NodeName=t1 ThreadsPerCore=2\n"
            "NodeName=later[1-5] State=FUTURE\n"
        )
        summary = {
            name: (entry["count"], entry["cpu"]["coreCount"], entry["memory"]["memorySize"], entry.get("features"))
            for name, entry in self.hosts.items()
        }
        expected = {
            "a1b08": (8, 8, "900 MiB", ["x", "y"]),
            "g1": (1, 3, "1000 MiB", ["gpu:2080ti", "gpu:a100"]),
            "t1": (1, 16, "1000 MiB", None),
        }
        self.assertEqual(summary, expected)
        self.assertEqual((self.hosts["a1b08"]["weight"], self.hosts["g1"]["gpu"]["count"]), (7, 4))
        self.assertEqual([self.described[key] for key in ("hosts", "cores", "gpus")], [10, 83, 4])

    def test_memory_is_ample_where_slurm_does_not_count_it(self):
        self.read("SelectTypeParameters=CR_Core\nNodeName=n1 Boards=2 SocketsPerBoard=3 RealMemory=5\n")
        self.assertEqual(self.hosts["n1"]["memory"]["memorySize"], f"{2**24} MiB")
        self.assertEqual(self.described["cores"], 6)

    def test_an_entry_has_the_nodes_that_agree_in_their_partitions(self):
        self.read(
            "NodeName=n[1-6]\nNodeName=f1 Feature=fat\nNodeName=n7\nNodeName=z1 State=FUTURE\n"
            "NodeSet=big Nodes=n1 Feature=fat\n"
            "PartitionName=all Nodes=ALL\nPartitionName=some Nodes=n[2,4],\\\nn5,z1\nPartitionName=set Nodes=big\n"
            'PartitionName=none Nodes=""\n'
        )
        self.assertEqual(
            [(name, host["count"]) for name, host in self.hosts.items()], [("n1", 1), ("n2", 3), ("n3", 3), ("f1", 1)]
        )
        hosts = [partition["hosts"] for partition in self.policy["partitions"]]
        self.assertEqual(hosts, [["n1", "n2", "n3", "f1"], ["n2"], ["n1", "f1"], []])
        self.assertEqual(self.described["partitions"], {"all": 8, "some": 3, "set": 2, "none": 0})

    def test_a_cluster_may_have_the_name_of_a_node(self):
        self.read("ClusterName=a\nNodeName=a\nNodeName=b CPUs=2\nPartitionName=p Nodes=a Default=YES\n")
        self.assertNotEqual(json.loads((self.folder / "site/topology.json").read_text())["clusters"][0]["name"], "a")

    def test_included_files(self):
        self.write("nodes.conf", "NodeName=a1\n")
        self.write("alpha.conf", "NodeName=b[1-2]\n")
        self.write("more/1.conf", "NodeName=c[1-4]\n")
        self.write("more/2.conf", "NodeName=d[1-8]\n")
        self.write("other/slurm.conf", "NodeName=e[1-16]\n")
        self.read(
            "ClusterName=alpha\nInclude /nowhere/nodes.conf\ninclude %c.conf\n"
            "Include more/*.conf\nInclude other/slurm.conf"
        )
        self.assertEqual(self.described["hosts"], 31)

    def test_a_file_saved_on_windows_with_a_comment_in_another_encoding(self):
        self.read(b"\xef\xbb\xbf# caf\xe9\r\nNodeName=n[1-2] \\\r\n  CPUs=3\r\n")
        self.assertEqual(self.described["cores"], 6)


class Policy(SiteTest):
    def test_priority_and_backfill(self):
        self.read(
            NODES + "PriorityWeightAge=10 PriorityWeightQOS=20\nPriorityWeightTRES=CPU=1,Mem=2G,GRES/gpu=-3\n"
            "PriorityMaxAge=1-12\nPriorityDecayHalfLife=0\nPriorityCalcPeriod=1:01\nPriorityFavorSmall=yes\n"
            "FairShareDampeningFactor=5\nPriorityFlags=NO_FAIR_TREE,MAX_TRES,NO_NORMAL_QOS,SMALL_RELATIVE_TO_TIME\n"
            "SchedulerParameters=defer,bf_interval=45,bf_window=2880,bf_resolution=600,max_job_bf=9,bf_max_job_user=2\n"
        )
        priority = {
            "weightAge": 10,
            "weightQos": 20,
            "weightTres": {"cpu": 1, "mem": 2 / 1024, "gpu": -3},
            "maxAge": "36 h",
            "decayHalfLife": "0 s",
            "calcPeriod": "2 min",
            "dampening": 5,
            "favorSmall": True,
            "fairShare": "classic",
            "maxTres": True,
            "smallRelativeToTime": True,
            "unscaled": ["weightQos"],
        }
        backfill = {"interval": "45 s", "window": "2 d", "resolution": "10 min", "maxJobTest": 9, "maxJobUser": 2}
        self.assertEqual(self.policy, {"type": "slurm", "priority": priority, "backfill": backfill})
        self.assertEqual(self.warnings, [])

    def test_without_priorities_or_backfill(self):
        for setting in ("SchedulerType=sched/builtin", "SchedulerParameters=bf_interval=-1"):
            self.read(f"{NODES}PriorityType=priority/basic\nPriorityWeightAge=1\n{setting}\n")
            self.assertEqual(self.policy, {"type": "slurm", "backfill": False})

    def test_partitions(self):
        self.read(
            NODES + "PartitionName=DEFAULT Nodes=n[1-8] MaxTime=90 PriorityTier=4\n"
            "PartitionName=a Default=YES Priority=3 DefaultTime=1:00:01 TRESBillingWeights=CPU=2,Mem=0.5G\n"
            "PartitionName=b MaxTime=INFINITE OverSubscribe=EXCLUSIVE QOS=Wide TRESBillingWeights=Mem=2\n",
            qos="Name\nwide\n",
        )
        first = {"default": True, "tier": 3, "jobFactor": 3, "maxTime": "90 min", "defaultTime": "61 min"}
        second = {"exclusive": True, "tier": 4, "qos": "wide"}
        expected = [
            {"name": "a", "hosts": ["n1"], **first, "billing": {"cpu": 2, "mem": 0.5}},
            {"name": "b", "hosts": ["n1"], **second, "billing": {"mem": 2048}},
        ]
        self.assertEqual(self.policy["partitions"], expected)

    def test_an_unknown_qos_gets_a_warning(self):
        self.read(NODES + "PartitionName=a Nodes=ALL QOS=wide\n")
        self.assertRegex("".join(self.warnings), 'slurm.conf:3: .*"wide" are unknown, because --qos is not given')

    def test_what_is_not_modelled_is_named_with_its_line(self):
        lines = {
            "PreemptType": "PreemptType=preempt/qos",
            "gang": "PreemptMode=suspend,gang",
            "SuspendTime": "SuspendTime=0",
            "CR_Socket_Memory": "SelectTypeParameters=CR_Socket_Memory",
            "CALCULATE_RUNNING": "PriorityFlags=FAIR_TREE,CALCULATE_RUNNING",
            "bf_max_job_assoc": "SchedulerParameters=bf_continue,bf_yield_sleep=1,bf_max_job_assoc=3",
            "License/x": "PriorityWeightTRES=License/x=1",
            "shard": "NodeName=n1 Gres=shard:4",
            "Shared": "PartitionName=p Nodes=n1 Shared=FORCE:2 LLN=NO",
        }
        conf = "\n".join([*lines.values(), "OverTimeLimit=0", "TopologyPlugin=topology/flat", "Unheard=of"])
        self.assert_refused_by_strict(conf, len(lines))
        self.read(conf)
        self.assertCountEqual(self.described["not_modelled"], lines)
        expected = [
            f'warning: slurm.conf:{line}: "{name}" is not modelled, and can change waits'
            for line, name in enumerate(lines, 1)
        ]
        self.assertCountEqual(self.warnings, expected)

    def assert_refused_by_strict(self, conf, count):
        self.assertEqual(self.refusal(*self.command(conf, {}), "--strict").count("--strict refuses it"), count)
        self.assertFalse((self.folder / "site").exists())


class Dumps(SiteTest):
    def test_associations(self):
        self.read(
            NODES,
            associations="Account|User|Par Name|Partition|Share|Priority|GrpJobs|GrpTRES|MaxJobs|\n"
            "a||root||parent|3|5|cpu=1K,mem=1.50G,billing=9||\na|u||x|2||||4|\na|u||y|7|||||\n",
        )
        account = {"shares": "parent", "priority": 3, "total": {"jobs": 5, "cpu": 1024, "mem": 1536}}
        user = {"account": "a", "user": "u", "shares": 2, "maxJobs": 4}
        self.assertEqual(self.policy["associations"], [{"account": "a", "parent": "root", **account}, user])
        self.assertEqual(self.described["not_modelled"], ["billing", "Partition"])

    def test_qos(self):
        self.read(
            NODES,
            qos="Name|Priority|UsageFactor|Flags|GrpTRES|MaxJobsPU|MaxTRESPU|MaxTRESPA|MaxWall\n"
            "long|10|0.500000|DenyOnLimit,OverPartQOS|node=4|2|gres/gpu=1|mem=100|7-00:00:00\n",
        )
        limits = {"total": {"node": 4}, "perUser": {"jobs": 2, "gpu": 1}, "perAccount": {"mem": 100}}
        expected = {"name": "long", "priority": 10, "usageFactor": 0.5, "maxWall": "7 d", **limits}
        self.assertEqual((self.policy["qos"], self.described["not_modelled"]), ([expected], ["OverPartQOS"]))

    def test_reservations_and_events(self):
        start, end = "2025-01-02T00:00:00", "2025-01-03T00:00:00"
        self.read(
            NODES,
            reservations=f"Name|TimeStart|TimeEnd|NodeName|Flags\nr|{start}|{end}|n[1-3,7],g[1-3]|FLEX\nlicence|{start}|{end}||\n",
            events=f"NodeName|TimeStart|TimeEnd|State\nn2|{start}|Unknown|DOWN\ngone|{start}|{end}|DOWN\n",
        )
        reservation = {"name": "r", "start": start, "end": end, "hosts": ["n1[0-2,6]", "g1"]}
        self.assertEqual(self.policy["reservations"], [reservation])
        self.assertEqual(self.policy["downtime"], [{"start": start, "end": "2025-01-09T00:00:00", "hosts": ["n1[1]"]}])
        for warning in ('reservations.txt:2: .* "g3"', 'events.txt:3: .* "gone"', 'reservations.txt:2: "FLEX"'):
            self.assertRegex(self.done.stderr, warning)

    def test_a_dump_saved_by_a_spreadsheet(self):
        self.read(NODES, qos='\ufeffOur QOS\r\n\r\nNAME;usagefactor;GrpJobs;GrpTRES\r\nq;0,5;3.0;"cpu=2"\r\n')
        self.assertEqual(self.policy["qos"], [{"name": "q", "usageFactor": 0.5, "total": {"jobs": 3, "cpu": 2}}])


class Refusals(SiteTest):
    def test_slurm_conf(self):
        self.write("loop.conf", "Include slurm.conf\n")
        for line, pattern in {
            "{% if gpus %}": "not of the form KEY=VALUE; give the file that this template makes",
            'NodeName=x Feature="a': "quote .* is not closed",
            'NodeName="x CPUs=4"': "has taken in a setting",
            "NodeName=x CPUs=many": 'CPUs is "many"',
            "NodeName=x RealMemory=10 MemSpecLimit=10": 'MemSpecLimit is "10"',
            "NodeName=x Gres=gpu:a100:two": "GPUs must be written as",
            "NodeName=x[3-1]": '"3-1" .* backwards',
            "NodeName=x[1-3": "not closed",
            "NodeName=x[a-c]": '"a-c" in a bracket',
            "NodeName=n[8-9]": '"n8" is defined twice',
            "PartitionName=p Nodes=n[8-9]": '"n9", which no NodeName defines',
            "PartitionName=p MaxTime=2h": 'MaxTime is "2h"',
            "PriorityCalcPeriod=0": "at least one minute",
            "PriorityWeightAge=-1": 'PriorityWeightAge is "-1"',
            "SchedulerParameters=bf_interval=0": 'bf_interval is "0"',
            "PartitionName=p TRESBillingWeights=CPU=x": "list of weights",
            "Include absent.conf": '"absent.conf" does not exist',
            "Include slurm.conf": "circular",
        }.items():
            self.assert_refused(NODES + line, f"slurm.conf:3: .*{pattern}")
        self.assert_refused(NODES + "Include loop.conf", "loop.conf:1: .*circular")
        self.assert_refused(NODES + "PartitionName=p \\\n MaxTime=x", "slurm.conf:4: MaxTime")
        self.assert_refused(NODES + "PartitionName=p\nPartitionName=p", "slurm.conf:4: .*earlier line")
        self.assert_refused(NODES + "PartitionName=p Default=YES\nPartitionName=q Default=YES", ':4: .*so has "p"')
        self.assert_refused("ClusterName=x\nNodeName=n1 State=FUTURE\n", "slurm.conf: defines no nodes")

    def test_dumps(self):
        accounts = "Account|User|ParentName|Share\n"
        times = "NodeName|TimeStart|TimeEnd\n"
        for pattern, dump in {
            "associations.txt:1: .*lacks the column User.*sacctmgr -P show associations": {
                "associations": "Account\na\n"
            },
            "associations.txt:3: .*cluster=NAME": {"associations": accounts + "a|||1\na|||1\n"},
            "associations.txt:2: .*cycle": {"associations": accounts + "a||b|1\nb||a|1\n"},
            'associations.txt:2: Share is "-3"': {"associations": accounts + "a|||-3\n"},
            "qos.txt:1: .*did you mean MaxJobsPU": {"qos": "Name|Max Jobs PU\nq|1\n"},
            "qos.txt:3: .*earlier row": {"qos": "Name|Priority\nq|1\nq|2\n"},
            'qos.txt:2: GrpTRES is "cpu=4,me\\+"': {"qos": "Name|GrpTRES\nq|cpu=4,me+\n"},
            "reservations.txt:1: .*lacks the column Name": {"reservations": times},
            "events.txt:2: TimeEnd .*before the start": {"events": times + "n1|2025-01-02|2025-01-01\n"},
        }.items():
            self.assert_refused(NODES, pattern, **dump)

    def test_limits(self):
        self.assert_refused("NodeName=a[1-1000]b[0-1000]", "slurm.conf:1: .*more than 1,000,000 nodes")
        self.assert_refused("NodeName=" + "a[1-999999999]" * 9, "more than 1,000,000 nodes")
        self.assert_refused("NodeName=" + "a" * 101, "longer than 100 characters")
        self.assert_refused(NODES + "PartitionName=p Nodes=n[1-99999999]", "more than 20,000,000 names")
        self.assert_refused(NODES + "".join(f"PartitionName=p{n}\n" for n in range(10_001)), "10,000 partitions")
        self.write("empty.conf", "")
        self.assert_refused("Include empty.conf\n" * 1000, "slurm.conf:1000: .*more than 1,000 files")
        if not SANITIZERS:
            self.assert_refused(b" " * (2**24 + 1), "larger than 16 MiB")
            self.assert_refused(NODES, "larger than 64 MiB", qos=b" " * (2**26 + 1))


@needs_shared
class RealConfigurations(CommandTest):
    FOLDER = SHARED / "data/slurm/conf"

    def test_each_gives_its_size_and_what_is_not_modelled(self):
        for name, expected in json.loads((self.FOLDER / "expected.json").read_text()).items():
            with self.subTest(name):
                site = json.loads(self.rackcast("twin", "--conf", self.FOLDER / f"{name}.conf", "--json").stdout)
                # The reference has a family of names, such as CR_Socket_Memory, by what they start with.
                found = [text.removesuffix("_Memory") for text in site.pop("not_modelled")]
                self.assertCountEqual(found, expected.pop("not_modelled"))
                self.assertEqual(site, expected)

    def test_a_template_is_refused(self):
        self.assertIn("template.conf:1: ", self.refusal("twin", "--conf", self.FOLDER / "archer2-template.conf"))


if __name__ == "__main__":
    unittest.main()
