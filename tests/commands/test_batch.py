"""The batch policy on whole logs, from the import to the results."""

import csv
import json
import unittest

import pyarrow.parquet as pq
from harness import SANITIZERS, SHARED, CommandTest, needs_shared

POWER_SAVING = {"idleSeconds": 600, "bootSeconds": 150, "bootPower": 125, "offPower": 10}


def topology(count, cores=1, **host):
    host = {
        "count": count,
        "cpu": {"coreCount": cores, "coreSpeed": 1000},
        "memory": {"memorySize": "64 GiB"},
        "cpuPowerModel": {"modelType": "linear", "idlePower": 95, "maxPower": 190},
        **host,
    }
    return {"clusters": [{"name": "main", "hosts": [host]}]}


class BatchTest(CommandTest):
    def experiment(self, topologies, workload, policies):
        for index, content in enumerate(topologies):
            self.write(f"topology{index}.json", content)
        experiment = {
            "name": "log",
            "topologies": [{"pathToFile": f"topology{index}.json"} for index in range(len(topologies))],
            "workloads": [{"pathToFile": str(workload), "type": "ComputeWorkload"}],
            "allocationPolicies": policies,
            "exportModels": [{"filesToExport": ["job"]}],
        }
        return self.write("experiment.json", experiment)

    def waits_s(self, scenario):
        jobs = self.table(f"output/log/raw-output/{scenario}/seed=0/job.parquet")
        times = zip(jobs["task_id"], jobs["ready_time"], jobs["start_time"], strict=True)
        return {job: (start - ready) / 1000 for job, ready, start in times}


class SmallLog(BatchTest):
    def setUp(self):
        super().setUp()
        jobs = [(1, 0, 100, 1), (2, 1, 100, 2), (3, 2, 50, 1)]
        lines = [f"{job} {at} 0 {run} {n} -1 -1 {n} {run} -1 1 1 1 1 1 1 -1 -1\n" for job, at, run, n in jobs]
        self.write("jobs.swf", "".join(lines))
        self.rackcast("import", "swf", "jobs.swf", "-o", "jobs", "--core-speed", 1000)

    def test_backfills_unless_told_not_to(self):
        policies = [{"type": "batch", "exclusive": True}, {"type": "batch", "exclusive": True, "backfill": "none"}]
        self.rackcast("run", self.experiment([topology(2, cores=2)], "jobs", policies))
        self.assertEqual(self.waits_s(0), {1: 0, 2: 99, 3: 0})
        self.assertEqual(self.waits_s(1), {1: 0, 2: 99, 3: 198})

    def test_refuses_conservative_on_shared_hosts_before_any_run(self):
        policies = [{"type": "batch"}, {"type": "batch", "backfill": "conservative"}]
        message = self.refusal("run", self.experiment([topology(2), topology(2, cores=2)], "jobs", policies))
        self.assertRegex(message, r"experiment.json:\d+:\d+: allocationPolicies\[1\] .*topology1")
        self.assertIn('tasks 1 and 2 could share one; set "exclusive": true', message)
        self.assertFalse((self.folder / "output").exists())


@needs_shared
@unittest.skipIf(SANITIZERS, "too slow under a sanitizer")
class RealLogs(BatchTest):
    def import_kth(self):
        self.rackcast(
            "import",
            "swf",
            SHARED / "data/imports/swf/kth-sp2.swf",
            "-o",
            "kth",
            "--core-speed",
            1000,
            "--processors",
            "requested",
        )

    def assert_kth_waits(self, scenario, column):
        with (SHARED / "data/imports/swf/kth-sp2-waits.csv").open() as file:
            expected = {int(row["id"]): int(row[column]) for row in csv.DictReader(file)}
        waits = self.waits_s(scenario)
        self.assertEqual(len(waits), 28_481)
        self.assertEqual([job for job in waits if waits[job] != expected[job]][:10], [], column)

    def assert_savings(self, expected):
        summary = self.table("output/log/summary.parquet")
        for row, (energy_kwh, total_wait_s, boots, off_share) in enumerate(expected):
            self.assertAlmostEqual(summary["host_energy_kwh"][row], energy_kwh, delta=0.005)
            self.assertAlmostEqual(summary["wait_mean_s"][row] * summary["tasks_total"][row], total_wait_s, delta=0.01)
            self.assertEqual(summary["host_boots"][row], boots)
            self.assertAlmostEqual(summary["host_off_share"][row], off_share, delta=0.00005)

    def test_kth_jobs_wait_as_in_other_simulators(self):
        self.import_kth()
        policies = [{"type": "batch", "backfill": backfill} for backfill in ("none", "easy", "conservative")]
        self.rackcast("run", self.experiment([topology(100)], "kth", policies))
        for scenario, column in enumerate(("fcfs", "easy", "conservative")):
            self.assert_kth_waits(scenario, column)

    def test_kth_jobs_with_exact_estimates(self):
        self.import_kth()
        file = self.folder / "kth/tasks.parquet"
        pq.write_table(pq.read_table(file).drop_columns("time_limit"), file)
        self.rackcast("run", self.experiment([topology(100)], "kth", [{"type": "batch"}]))
        self.assert_kth_waits(0, "easy_exact")

    def test_kth_with_and_without_switching_off(self):
        self.import_kth()
        topologies = [topology(100), topology(100, powerSaving=POWER_SAVING)]
        self.rackcast("run", self.experiment(topologies, "kth", [{"type": "batch"}]), "--summary-only")
        self.assert_savings([(130_613.70, 194_655_880, None, None), (110_437.08, 196_560_943, 71_196, 0.2923)])

    def test_surf_week_with_and_without_switching_off(self):
        text = (SHARED / "data/measured/surf_week_topology.json").read_text()
        always_on, saving = json.loads(text), json.loads(text)
        for cluster in saving["clusters"]:
            for host in cluster["hosts"]:
                host["powerSaving"] = POWER_SAVING
        policies = [{"type": "prefab", "policyName": "Mem"}]
        experiment = self.experiment([always_on, saving], SHARED / "data/workloads/surf_week", policies)
        self.rackcast("run", experiment, "--summary-only")
        self.assert_savings([(3582.26, 0, None, None), (2997.33, 179_850, 1199, 0.5761)])


if __name__ == "__main__":
    unittest.main()
