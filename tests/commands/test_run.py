"""The forms of `run`, and runs whose inputs are accepted but doubtful or extreme."""

import shlex
import unittest

from harness import CommandTest

HOUR_MS = 3_600_000
DAY_MS = 24 * HOUR_MS
HOST = {
    "cpu": {"coreCount": 4, "coreSpeed": 1000},
    "memory": {"memorySize": 1000},
    "cpuPowerModel": {"modelType": "linear", "idlePower": 200, "maxPower": 400},
}


class RunCase(CommandTest):
    def inputs(self, length_ms=HOUR_MS, clusters=({"hosts": [HOST]},), scaling="NoDelay", **keys):
        """One task of 100 MHz, submitted at the start of 1970."""
        self.write("work/tasks.csv", "id,submission_time,cpu_count,cpu_capacity,mem_capacity\n7,0,1,1000,1\n")
        self.write("work/fragments.csv", f"id,duration,cpu_usage\n7,{length_ms},100\n")
        self.write("t.json", {"clusters": clusters})
        workloads = [{"type": "ComputeWorkload", "pathToFile": "work", "scalingPolicy": scaling}]
        self.write("e.json", {"name": "e", "topologies": [{"pathToFile": "t.json"}], "workloads": workloads, **keys})

    def warnings(self):
        return self.rackcast("run", "e.json", "--summary-only", "--no-progress").stderr


class CommandLine(RunCase):
    def test_the_forms_of_opendc_go_with_a_command(self):
        self.inputs()
        for words in (["--strict", "run", "--experiment-path", "e.json"], ["-strict", "--experiment-path=e.json"]):
            self.assertIn("Results of 1 run", self.rackcast(*words, "--summary-only").stdout)
        self.assertIn("is valid", self.rackcast("validate", "--experiment-path", "e.json").stdout)

    def test_the_hint_after_a_shard_can_be_typed_as_it_is(self):
        self.inputs(name="it's $HOME")
        hint = self.rackcast("run", "e.json", "--shard", "0/1").stdout.split("After the last shard: rackcast ")[1]
        self.assertIn("Results of 1 run", self.rackcast(*shlex.split(hint)).stdout)


class FacilityKeys(RunCase):
    def tables(self):
        self.rackcast("run", "e.json")
        return {file.name: file.read_bytes() for file in self.folder.glob("output/e/raw-output/0/seed=0/*")}

    def test_prices_and_default_values_change_no_byte_of_a_table(self):
        self.inputs()
        without = self.tables()
        self.assertEqual(len(without), 6)
        host = {**HOST, "embodiedCarbon": 1000, "expectedLifetime": 5, "powerSaving": None}
        self.inputs(clusters=[{"hosts": [host], "powerSource": {"pue": 1, "pricePerKwh": 0.3}}])
        self.assertEqual(self.tables(), without)
        self.inputs(clusters=[{"hosts": [HOST], "powerSource": {"pue": 1.5}}])
        changed = [name for name, content in self.tables().items() if content != without[name]]
        self.assertEqual(changed, ["powerSource.parquet"])


class DoubtfulRuns(RunCase):
    def carbon_cluster(self, first_day, days):
        rows = "".join(f"1970-01-{first_day + day:02} 00:00,100\n" for day in range(days))
        self.write("carbon.csv", "timestamp,carbon_intensity\n" + rows)
        return {"name": "traced", "hosts": [HOST], "powerSource": {"carbonTracePath": "carbon.csv"}}

    def test_a_run_that_is_largely_outside_its_trace_is_told(self):
        for first_day, days, run_days, warning in [
            (1, 5, 20, "75% of the run .1970-01-01 to 1970-01-21. lies outside this carbon trace"),
            (5, 10, 10, "40% of the run"),
            (1, 18, 20, "2.0 d of the run .* another row stands in"),
            (1, 2, 3, "^$"),
            (10, 2, 3, "wholly outside"),
        ]:
            self.inputs(run_days * DAY_MS, [self.carbon_cluster(first_day, days)])
            self.assertRegex(self.warnings(), warning)

    def test_a_site_that_emits_nothing_beside_one_that_does_is_told(self):
        self.inputs(clusters=[self.carbon_cluster(1, 2), {"name": "bare", "hosts": [HOST]}])
        self.assertIn('"bare" has no carbon trace, though others have one', self.warnings())

    def test_a_power_curve_that_goes_below_zero_is_refused(self):
        # With a factor of 0.5 it is lowest at a load of 1/16, an eighth of its range under its idle power.
        def set_idle_power(idle_w):
            model = {"modelType": "mse", "idlePower": idle_w, "maxPower": idle_w + 800, "calibrationFactor": 0.5}
            self.inputs(clusters=[{"hosts": [{**HOST, "cpuPowerModel": model}]}])

        set_idle_power(90)
        self.assertRegex(self.refusal("run", "e.json"), "t.json.*cpuPowerModel falls to -10 W")
        set_idle_power(100)
        self.assertEqual(self.warnings(), "")

    def test_countless_checkpoints_are_refused(self):
        model = {"checkpointInterval": 1, "checkpointDuration": 1}
        for scaling in ("NoDelay", "Perfect"):
            self.inputs(300 * DAY_MS, scaling=scaling, checkpointModels=[model])
            self.assertIn("task 7 would write more than 10,000,000 checkpoints", self.refusal("run", "e.json"))
        # Gaps of 1, 2, 4, ... ms: 26 of them fit in a day.
        self.inputs(DAY_MS, checkpointModels=[{**model, "checkpointIntervalScaling": 2}])
        self.assertEqual(self.warnings(), "")
        self.assertEqual(self.table("output/e/summary.parquet")["makespan_s"], [86_400.026])


if __name__ == "__main__":
    unittest.main()
