"""Net figures: every run of a workload is charged for the same span."""

import unittest

from harness import CommandTest
from studies import CAPACITY, CARBON, COUNT, HOUR_MS, RESULTS, START_MS, StudyTest, experiment, topology

NET = ["accounted_s", "grid_energy_net_kwh", "carbon_net_kg", "energy_cost_net"]
HOST = {
    "cpu": {"coreCount": 1, "coreSpeed": 1000},
    "memory": {"memorySize": 4096},
    "cpuPowerModel": {"modelType": "linear", "idlePower": 100, "maxPower": 200},
    "embodiedCarbon": 0,
}


class OneHost(CommandTest):
    """A host idles at 100 W and draws 200 W under a task. The first four hours have 400, 400, 400 and 100 g/kWh."""

    def setUp(self):
        super().setUp()
        self.write_carbon([400, 400, 400, 100, 100])
        self.write_tasks("jobs", [1])
        self.write_cluster()

    def write_carbon(self, hours):
        rows = [f"{START_MS + hour * HOUR_MS},{value}" for hour, value in enumerate(hours)]
        self.write("carbon.csv", "\n".join(["timestamp,carbon_intensity", *rows]))

    def write_tasks(self, folder, hours):
        tasks = [f"{task},{START_MS},1,1000,1024" for task in range(len(hours))]
        self.write(f"{folder}/tasks.csv", "\n".join(["id,submission_time,cpu_count,cpu_capacity,mem_capacity", *tasks]))
        fragments = [f"{task},{length * HOUR_MS},1000" for task, length in enumerate(hours)]
        self.write(f"{folder}/fragments.csv", "\n".join(["id,duration,cpu_usage", *fragments]))

    def write_cluster(self, host=None, source=None, **more):
        source = {"carbonTracePath": "carbon.csv", **(source or {})}
        self.write("topology.json", {"clusters": [{"hosts": [HOST | (host or {})], "powerSource": source, **more}]})

    def summary(self, **keys):
        self.write("experiment.json", experiment(**keys))
        self.done = self.rackcast("run", "experiment.json", "--summary-only")
        return self.table(f"{RESULTS}/summary.parquet")

    def assert_near(self, found, expected):
        self.assertEqual([round(value, 9) for value in found], expected)

    def test_the_tail_is_charged_at_the_intensity_of_its_own_hours(self):
        summary = self.summary(horizon="4 h")
        self.assert_near(summary["carbon_total_kg"], [0.08])
        self.assert_near(summary["carbon_net_kg"], [0.17])
        self.assert_near(summary["grid_energy_net_kwh"], [0.5])
        self.assertEqual((summary["makespan_s"], summary["accounted_s"]), ([3600], [14400]))

    def test_each_workload_has_its_own_horizon(self):
        self.write_tasks("two", [1, 1])
        self.write_tasks("three", [1, 1, 1])
        rows = [{"case": name, "workload.pathToFile": name[:-1], COUNT: 1} for name in ("two1", "three1")]
        rows += [{"case": name, "workload.pathToFile": name[:-1], COUNT: 3} for name in ("two3", "three3")]
        summary = self.summary(sweep={"case": {"rows": rows}})
        self.assertEqual(summary["makespan_s"], [7200, 10800, 3600, 3600])
        self.assertEqual(summary["accounted_s"], [7200, 10800, 7200, 10800])
        self.assertIn("Net figures charge the runs for 2 h to 3 h", self.done.stdout)
        warning = self.rackcast("compare", RESULTS, "--baseline", "case=two1").stderr
        self.assertIn("for 2 runs the baseline is charged for another span", warning)

    def test_hosts_that_save_power_are_off_in_the_tail(self):
        saving = {"idleSeconds": 600, "bootSeconds": 60, "bootPower": 150, "offPower": 10}
        self.write_cluster({"powerSaving": saving}, {"pue": 1.5, "pricePerKwh": 2})
        summary = self.summary(horizon="3 h")
        self.assert_near(summary["grid_energy_net_kwh"] + summary["energy_cost_net"], [0.33, 0.66])

    def test_what_a_battery_gains_or_loses_counts_at_the_mean_intensity(self):
        self.write_tasks("jobs", [4])
        policy = {"type": "single", "carbonThreshold": 200}
        battery = {
            "capacity": 5,
            "initialCharge": 1,
            "chargingSpeed": 100,
            "embodiedCarbon": 0,
            "batteryPolicy": policy,
        }
        self.write_cluster(battery=battery)
        summary = self.summary()
        # It gives 0.6 kWh in three hours and takes 0.1 kWh in the last, and the mean intensity is 325 g/kWh.
        self.assert_near(summary["grid_energy_kwh"] + summary["grid_energy_net_kwh"], [0.3, 0.8])
        self.assert_near(summary["carbon_total_kg"] + summary["carbon_net_kg"], [0.03, 0.1925])

    def test_a_battery_that_only_charges_changes_no_net_figure(self):
        self.write_tasks("jobs", [4])
        policy = {"type": "single", "carbonThreshold": 200}
        battery = {"capacity": 0, "chargingSpeed": 50_000, "embodiedCarbon": 0, "batteryPolicy": policy}
        self.write_cluster(source={"pricePerKwh": 2}, battery=battery)
        summary = self.summary(sweep={CAPACITY: [0, 20], "topology.clusters[0].battery.efficiency": [1, 0.8]})
        for name, value in zip(NET[1:], [0.8, 0.26, 1.6], strict=True):
            self.assert_near(summary[name], [value] * 4)

    def test_a_gain_counts_at_the_mean_only_up_to_what_the_battery_delivered(self):
        self.write_carbon([100, 400, 400, 100, 100])
        self.write_tasks("jobs", [4])
        policy = {"type": "single", "carbonThreshold": 200}
        self.write_cluster(battery={"capacity": 5, "chargingSpeed": 1000, "embodiedCarbon": 0, "batteryPolicy": policy})
        summary = self.summary()
        # It takes 2 kWh and delivers 0.4. Of the gain, 0.4 kWh count at the mean of 250 g/kWh, and 1.2 at 100 g/kWh.
        self.assert_near(summary["carbon_total_kg"] + summary["carbon_net_kg"], [0.24, 0.02])

    def test_surplus_that_a_battery_only_stores_earns_no_credit(self):
        self.write_tasks("jobs", [4])
        self.write("sun.csv", f"timestamp,capacity_factor\n{START_MS},1")
        policy = {"type": "single", "carbonThreshold": 200}
        battery = {"capacity": 0, "chargingSpeed": 1000, "embodiedCarbon": 0, "batteryPolicy": policy}
        self.write_cluster(source={"generation": [{"tracePath": "sun.csv", "peakPower": 500}]}, battery=battery)
        summary = self.summary(sweep={CAPACITY: [0, 20]})
        # In the last hour the battery takes 0.3 kWh of surplus, and 0.7 kWh from the grid.
        self.assert_near(summary["grid_energy_kwh"], [0, 0.7])
        self.assert_near(summary["grid_energy_net_kwh"] + summary["carbon_net_kg"], [0, 0, 0, 0])

    def test_a_run_that_outlasts_the_horizon_is_not_cut(self):
        self.write_tasks("jobs", [1, 1, 1])
        summary = self.summary(horizon="2 h", sweep={COUNT: [1, 3]})
        self.assertEqual(summary["accounted_s"], [10800, 7200])
        self.assertEqual(summary["carbon_net_kg"][0], summary["carbon_total_kg"][0])
        self.assertIn("the horizon of 7200 s is before the end of 1 run", self.done.stderr)

    def test_a_tail_far_beyond_the_trace_has_no_carbon(self):
        summary = self.summary(horizon="30 d")
        self.assertEqual(summary["carbon_net_kg"], [None])
        self.assert_near(summary["carbon_total_kg"] + summary["grid_energy_net_kwh"], [0.08, 72.1])
        self.assertIn("carbon_net_kg is unknown for 1 run", self.done.stderr)

    def test_the_share_of_tasks_that_are_delayed_above_the_limit(self):
        self.write_tasks("jobs", [1, 1, 1, 1])
        self.assertNotIn("tasks_delayed_share", self.summary())
        self.assertEqual(self.summary(delayLimit="1 h")["tasks_delayed_share"], [0.5])
        self.write("experiment.json", experiment(delayLimit="59 min"))
        self.rackcast("run", "experiment.json", "--summary-only", "--resume")
        self.assertEqual(self.table(f"{RESULTS}/summary.parquet")["tasks_delayed_share"], [0.75])

    def test_a_time_needs_its_unit(self):
        for key in ("horizon", "delayLimit"):
            self.write("experiment.json", experiment(**{key: 3600}))
            self.assertIn(f"{key} is 3600; it must be a time with a unit", self.refusal("validate", "experiment.json"))

    def test_size_charges_a_run_until_its_own_end_or_a_given_horizon(self):
        search = ("size", "experiment.json", "--vary", COUNT, "--min", 1, "--max", 1, "--until", "carbon_net_kg<100g")
        self.write("experiment.json", experiment())
        self.assertIn("passes  carbon_net_kg 0.08 < 0.1", self.rackcast(*search).stdout)
        self.write("experiment.json", experiment(horizon="4 h"))
        self.assertIn("fails   carbon_net_kg 0.17 >= 0.1", self.rackcast(*search, status=1).stdout)


class WholeStudies(StudyTest):
    def setUp(self):
        super().setUp()
        self.write(
            "price.csv", "timestamp,price_per_kwh\n" + "".join(f"{START_MS + h * HOUR_MS},{h % 7}\n" for h in range(96))
        )
        self.sites = topology()
        [main] = self.sites["clusters"]
        main["powerSource"] |= {"pue": 1.3, "priceTracePath": "price.csv", "pricePerKwh": 0.1}
        gpu = {"gpu": {"count": 2, "coreCount": 1, "coreSpeed": 1000}, "embodiedCarbon": 700}
        source = {"carbonTracePath": "carbon/b.csv", "pricePerKwh": 0.3}
        self.sites["clusters"].append({"name": "other", "hosts": [main["hosts"][0] | gpu], "powerSource": source})
        self.write("topology.json", self.sites)
        self.paths = {COUNT: [1, 2, 4], CARBON: ["carbon/a.csv", "carbon/b.csv"], CAPACITY: [0, 2]}

    def net(self, results=RESULTS):
        summary = self.table(f"{results}/summary.parquet")
        return [summary[name] for name in NET]

    def test_they_are_those_of_a_run_that_really_idles_until_the_horizon(self):
        self.sweep(self.paths | {CAPACITY: [0]}, horizon="60.5 h")
        self.run_study("--summary-only")
        net = self.net()
        # A last task without any load keeps the run going until the horizon. It starts on the next whole second.
        for name, row in (("tasks", f"99,{START_MS + 60 * HOUR_MS - 1},1,1,1"), ("fragments", "99,1800000,0")):
            self.write(f"jobs/{name}.csv", (self.folder / f"jobs/{name}.csv").read_text() + f"\n{row}")
        self.run_study("--summary-only")
        idled = self.table(f"{RESULTS}/summary.parquet")
        for found, name in zip(net, ["makespan_s", "grid_energy_kwh", "carbon_total_kg", "energy_cost"], strict=True):
            for one, other in zip(found, idled[name], strict=True):
                self.assertAlmostEqual(one, other, delta=other / 1e12, msg=name)

    def test_they_are_the_same_with_any_threads_in_shards_and_after_resume(self):
        workloads = [{"type": "ComputeWorkload", "pathToFile": "jobs", "sampleFraction": share} for share in (1, 0.6)]
        self.sweep(self.paths | {COUNT: [2, 4]}, workloads=workloads, runs=2)
        self.run_study("--summary-only", "-o", "resumed")
        self.sweep(self.paths, workloads=workloads, runs=2)
        self.run_study("--summary-only", "-p", 1)
        expected = self.net()
        summary = self.table(f"{RESULTS}/summary.parquet")
        self.assertNotEqual(summary["accounted_s"], summary["makespan_s"])
        self.assertNotIn(None, expected[2] + expected[3])
        self.run_study("--summary-only", "-p", 3, "-o", "threads")
        self.assertIn("32 finished earlier", self.run_study("--summary-only", "--resume", "-o", "resumed").stdout)
        for shard in range(3):
            self.run_study("--summary-only", "--shard", f"{shard}/3", "-o", "shards")
        for file in ("experiment.json", "topology.json", "price.csv", "carbon/a.csv", "carbon/b.csv"):
            (self.folder / file).unlink()
        self.rackcast("gather", "shards/study")
        for folder in ("threads", "resumed", "shards"):
            self.assertEqual(self.net(f"{folder}/study"), expected, folder)

    def test_another_horizon_needs_no_simulation(self):
        self.run_study("--summary-only")
        self.sweep({COUNT: [2, 3, 4], CARBON: ["carbon/a.csv", "carbon/b.csv"]}, horizon="3 d")
        self.assertIn("0 runs simulated", self.run_study("--summary-only", "--resume").stdout)
        self.assertEqual(self.net()[0], [259_200] * 6)

    def test_gather_refuses_damaged_tails_until_a_shard_mends_them(self):
        self.run_study("--summary-only", "--shard", "0/1")
        for name in ("tails.json", "tails.parquet"):
            file = self.folder / RESULTS / "journal" / name
            file.write_bytes(file.read_bytes()[:-9])
            self.assertIn(f"{name}: is missing or damaged", self.refusal("gather", RESULTS))
            self.run_study("--summary-only", "--shard", "0/1", "--resume")
            self.rackcast("gather", RESULTS)


if __name__ == "__main__":
    unittest.main()
