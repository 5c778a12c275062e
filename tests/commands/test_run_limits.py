"""A run that could not end, or would fill the memory, is refused while it is simulated."""

import unittest

from harness import SANITIZERS, CommandTest

DAY_MS = 86_400_000
YEAR_MS = 365 * DAY_MS
HOST = {
    "cpu": {"coreCount": 8, "coreSpeed": 1000},
    "memory": {"memorySize": 1000},
    "cpuPowerModel": {"modelType": "linear", "idlePower": 200, "maxPower": 400},
}


class RunLimitTest(CommandTest):
    def refused_run(self, length_ms, *, tasks=1, demand=100, host=None, cluster=None, scaling="NoDelay", **keys):
        ids = range(1, tasks + 1)
        header = "id,submission_time,cpu_count,cpu_capacity,mem_capacity\n"
        self.write("w/tasks.csv", header + "".join(f"{task},0,1,1000,1\n" for task in ids))
        self.write("w/fragments.csv", "id,duration,cpu_usage\n" + "".join(f"{i},{length_ms},{demand}\n" for i in ids))
        self.write("t.json", {"clusters": [{"hosts": [HOST | (host or {})], **(cluster or {})}]})
        experiment = {
            "topologies": [{"pathToFile": "t.json"}],
            "workloads": [{"type": "ComputeWorkload", "pathToFile": "w", "scalingPolicy": scaling}],
            "exportModels": [{"exportInterval": YEAR_MS // 1000, "filesToExport": ["service"]}],
        }
        self.rackcast("validate", self.write("e.json", experiment | keys))
        message = self.refusal("run", "e.json", "--no-progress")
        self.assertFalse(list(self.folder.glob("output/*/summary.*")))
        self.assertFalse(list(self.folder.glob("output/**/*.parquet")))
        return message

    def outages(self, *rows):
        """Each row has the ms before an outage, its ms, and its share of the hosts."""
        self.write("f.csv", "\n".join(["failure_interval,failure_duration,failure_intensity", *rows]))
        return {"failureModels": [{"type": "trace-based", "pathToFile": "f.csv"}], "maxNumFailures": [10**9]}


class QuickLimits(RunLimitTest):
    def test_the_length_of_a_run(self):
        self.assertIn("over 20,000 years", self.refused_run(YEAR_MS, demand=1e9, scaling="Perfect"))

    def test_the_energy_of_a_cluster(self):
        host = {"count": 40, "cpuPowerModel": {"modelType": "constant", "power": "1 GW"}}
        message = self.refused_run(1000 * YEAR_MS, host=host, cluster={"powerSource": {"pue": 1000}})
        self.assertIn("more than 10^24 J", message)


@unittest.skipIf(SANITIZERS, "reaches limits that are far above real use")
class SlowLimits(RunLimitTest):
    def test_outages_that_let_no_task_start(self):
        self.assertIn("1,000,000 outages in a row", self.refused_run(DAY_MS, **self.outages("0,550,1", "1,449,1")))

    def test_outages(self):
        self.assertIn("more than 100,000,000 outages", self.refused_run(DAY_MS * 9, **self.outages("1,1,0")))

    def test_interruptions(self):
        message = self.refused_run(DAY_MS, tasks=8, **self.outages("10000,10000,1"))
        self.assertIn("interrupted more than 20,000,000 times", message)

    def test_the_checkpoints_of_all_tasks(self):
        model = {"checkpointInterval": 1, "checkpointDuration": 1}
        message = self.refused_run(9_000_000, tasks=8, demand=1100, scaling="Perfect", checkpointModels=[model])
        self.assertIn("more than 50,000,000 checkpoints", message)

    def test_the_turns_of_a_fragment(self):
        host = {"cpuDistributionPolicy": {"type": "BEST_EFFORT", "updateIntervalLength": 1}}
        message = self.refused_run(30 * DAY_MS, tasks=2, demand=6000, host=host, scaling="Perfect")
        self.assertIn("more than 100,000,000 turns", message)

    def test_the_changes_of_a_battery(self):
        self.write("c.csv", "timestamp,carbon_intensity\n0,150\n")
        policy = {"type": "double", "lowerThreshold": 200, "upperThreshold": 100}
        battery = {"capacity": "1 Wh", "chargingSpeed": 1000, "batteryPolicy": policy}
        cluster = {"powerSource": {"carbonTracePath": "c.csv"}, "battery": battery}
        self.assertIn("more than 5,000,000 times", self.refused_run(100 * YEAR_MS, cluster=cluster))


if __name__ == "__main__":
    unittest.main()
