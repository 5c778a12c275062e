"""groups.csv and groups.parquet: the results of each user, account, partition and QOS."""

import csv
import unittest

from harness import CommandTest

HOUR = 3_600_000
# One host of 4 cores runs these one after the other, for an hour each: they wait 0, 1, 2 and 3 hours, less 0 to 3 s.
TASKS = """id,submission_time,cpu_count,cpu_capacity,mem_capacity,user,account,recorded_wait
1,0,4,4000,1,=bo,a,0
2,1000,3,3000,1,ann,a,4000000
3,2000,4,4000,1,,b,
4,3000,2,2000,1,ann,a,8000000
"""
HOST = {
    "cpu": {"coreCount": 4, "coreSpeed": 1000},
    "memory": {"memorySize": 1000},
    "cpuPowerModel": {"modelType": "constant", "power": 500},
}
COUNT = "topology.clusters[0].hosts[0].count"


class Groups(CommandTest):
    def experiment(self, tasks=TASKS, policy=None, **keys):
        self.write("w/tasks.csv", tasks)
        self.write("w/fragments.csv", "id,duration,cpu_usage\n" + "".join(f"{n},{HOUR},1000\n" for n in range(1, 5)))
        experiment = {
            "name": "e",
            "topologies": [{"clusters": [{"hosts": [HOST]}]}],
            "workloads": [{"type": "ComputeWorkload", "pathToFile": "w"}],
            "allocationPolicies": [policy or {"type": "batch", "backfill": "none"}],
        }
        return self.write("e.json", experiment | keys)

    def rows(self, kind):
        columns = self.table("output/e/groups.parquet")
        rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
        return {row["name"]: row for row in rows if row["kind"] == kind}

    def files(self, folder="output"):
        return [(self.folder / folder / "e" / name).read_bytes() for name in ("groups.csv", "groups.parquet")]

    def test_the_figures_of_each_group(self):
        self.rackcast("run", self.experiment(), "--summary-only")
        users = self.rows("user")
        self.assertEqual(list(users), [None, "=bo", "ann"])
        waits = {"wait_mean_s": 7198, "wait_p50_s": 3599, "wait_p95_s": 10797, "recorded_wait_mean_s": 6000}
        run = {"scenario": 0, "seed": 0, "kind": "user", "name": "ann"}
        self.assertEqual(users["ann"], run | {"tasks": 2, "core_hours": 5, "energy_kwh": 1} | waits)
        self.assertIsNone(users[None]["recorded_wait_mean_s"])
        self.assertEqual({name: row["tasks"] for name, row in self.rows("account").items()}, {"a": 3, "b": 1})
        self.assertEqual([(name, row["core_hours"]) for name, row in self.rows("qos").items()], [(None, 13)])
        with (self.folder / "output/e/groups.csv").open() as file:
            self.assertEqual([row["name"] for row in csv.DictReader(file)][:3], ["", "'=bo", "ann"])

    def test_a_task_that_takes_its_host_whole_counts_all_cores(self):
        self.rackcast("run", self.experiment(policy={"type": "batch", "exclusive": True}))
        self.assertEqual(self.rows("user")["ann"]["core_hours"], 8)

    def test_the_warm_start_counts_in_no_wait(self):
        self.rackcast("run", self.experiment(policy={"type": "slurm", "replayUntil": 2000}))
        users = self.rows("user")
        self.assertEqual([users["=bo"][name] for name in ("tasks", "core_hours", "wait_mean_s")], [1, 4, None])
        self.assertEqual(
            [users["ann"][name] for name in ("tasks", "wait_mean_s", "recorded_wait_mean_s")], [2, 10797, 8000]
        )

    def test_every_way_to_run_a_study_gives_the_same_files(self):
        experiment = self.experiment(sweep={COUNT: [1, 2, 3]}, runs=2)
        self.rackcast("run", experiment)
        whole = self.files()
        self.assertEqual(set(self.table("output/e/groups.parquet")["scenario"]), {0, 1, 2})
        self.rackcast("run", experiment, "-o", "brief", "--summary-only")
        for shard in ("0/2", "1/2"):
            self.rackcast("run", experiment, "-o", "shards", "--shard", shard)
        self.rackcast("gather", "shards/e")
        self.rackcast("run", self.experiment(sweep={COUNT: [2]}, runs=2), "-o", "resumed")
        self.rackcast("run", self.experiment(sweep={COUNT: [1, 2, 3]}, runs=2), "-o", "resumed", "--resume")
        for folder in ("brief", "shards", "resumed"):
            self.assertEqual(self.files(folder), whole, folder)

    def test_a_workload_without_labels_has_none_and_keeps_none_of_an_earlier_study(self):
        self.rackcast("run", self.experiment())
        unlabelled = "".join(",".join(line.split(",")[:5]) + "\n" for line in TASKS.splitlines())
        self.rackcast("run", self.experiment(unlabelled))
        self.assertEqual(list(self.folder.glob("output/e/groups.*")), [])


if __name__ == "__main__":
    unittest.main()
