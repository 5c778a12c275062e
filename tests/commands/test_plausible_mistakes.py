"""Inputs that are valid but most likely mistaken. Each would give a plausible figure, so it must get a warning."""

import unittest

from test_capacity import DAY, HOUR, START, CapacityTest, hosts, job
from test_generation import PLANT, SiteTest
from test_slurm_policy import slurm

GPU_POWER = {"modelType": "linear", "idlePower": 50, "maxPower": 400}


class MistakeTest(CapacityTest):
    def warnings_of(self, *arguments, **keys):
        return self.run_plan(*arguments, **keys).stderr

    def write_demand(self, **columns):
        self.write("jobs/fragments.parquet", {"id": [1], "duration": [HOUR], "cpu_usage": [500.0], **columns})


class Loads(MistakeTest):
    def gpu_warnings(self, cores):
        return self.warnings_of(
            [hosts(gpu={"count": 2, "coreCount": cores, "coreSpeed": 1400}, gpuPowerModel=GPU_POWER)]
        )

    def test_a_slower_clock_without_speedup(self):
        self.write_jobs([job(HOUR)])
        warning = self.warnings_of([hosts(), hosts(name="old", mhz=800)])
        self.assertRegex(warning, r"host .old. .*800 MHz and no speedup.*1000 MHz; there they draw more power")
        self.assertEqual(self.warnings_of([hosts(mhz=950), hosts(name="old", mhz=800, speedup=0.8)]), "")
        self.assertEqual(self.warnings_of([hosts(mhz=800)], workload={"scalingPolicy": "Perfect"}), "")

    def test_a_demand_for_one_of_the_many_cores_of_a_gpu(self):
        self.write_jobs([job(HOUR, gpu_count=1)])
        self.write_demand(gpu_usage=[1260.0])
        self.assertRegex(self.gpu_warnings(6912), "GPUs of 9676800 MHz each.*more than 1260 MHz.*almost idle")
        self.assertEqual(self.gpu_warnings(1), "")

    def test_gpus_that_are_reserved_and_never_used(self):
        self.write_jobs([job(HOUR, gpu_count=1)])
        self.assertRegex(self.gpu_warnings(1), "no gpu_usage, so the energy is too low.*--gpu-usage")
        self.write_jobs([job(HOUR)])
        self.assertEqual(self.gpu_warnings(1), "")

    def test_a_share_or_a_percentage_in_place_of_mhz(self):
        for usage, capacity, warns in ((0.9, 1000, True), (90, 64_000, True), (90, 1000, False), (0, 1000, False)):
            self.write_jobs([job(HOUR, cpu_capacity=capacity)])
            self.write_demand(cpu_usage=[float(usage)])
            warning = self.warnings_of([hosts(mhz=capacity)])
            self.assertEqual(f"cpu_usage is at most {usage}, while cpu_capacity reaches" in warning, warns, warning)


class SeveralMistakes(MistakeTest):
    """A study says each thing once, and what it says of one scenario must not hide another fault of the next."""

    def write_two_workloads(self, first, second):
        first()
        (self.folder / "jobs").rename(self.folder / "first")
        second()
        return [{"type": "ComputeWorkload", "pathToFile": name, "memoryUnit": "MiB"} for name in ("first", "jobs")]

    def test_a_constant_model_that_states_one_power(self):
        self.write_jobs([job(HOUR)])
        entries = [hosts(cpuPowerModel={"modelType": "constant", "idlePower": 100, "maxPower": 200})]
        for values in ([100, 200], [200, 100]):
            sweep = {"topology.clusters[0].hosts[0].cpuPowerModel.idlePower": values}
            self.assertIn('add "power": 200', self.refusal("validate", self.experiment(entries, sweep=sweep)))

    def test_a_warm_start_without_recorded_waits(self):
        workloads = self.write_two_workloads(
            lambda: self.write_jobs([job(HOUR, recorded_wait=0)]), lambda: self.write_jobs([job(HOUR)])
        )
        for order in (workloads, workloads[::-1]):
            experiment = self.experiment([hosts()], slurm(replayUntil=START + DAY), workloads=order)
            self.assertIn("needs the column recorded_wait", self.refusal("validate", experiment))

    def test_gpus_that_one_workload_hardly_uses_and_another_not_at_all(self):
        def write_light_use():
            self.write_jobs([job(HOUR, gpu_count=1)])
            self.write_demand(gpu_usage=[1260.0])

        workloads = self.write_two_workloads(write_light_use, lambda: self.write_jobs([job(HOUR, gpu_count=1)]))
        entries = [hosts(gpu={"count": 2, "coreCount": 6912, "coreSpeed": 1400}, gpuPowerModel=GPU_POWER)]
        self.assertRegex(self.warnings_of(entries, workloads=workloads), "(?s)almost idle.*no gpu_usage")

    def test_each_swept_signal_that_has_no_trace(self):
        self.write_jobs([job(HOUR)])
        for policy, key in (({"type": "timeshift"}, "signal"), ({"type": "batch", "shift": {}}, "shift.signal")):
            warnings = self.warnings_of([hosts()], policy, sweep={f"allocationPolicy.{key}": ["carbon", "price"]})
            self.assertRegex(warnings, "(?s)set carbonTracePath.*set priceTracePath")
        experiment = self.experiment(
            [], sweep={"topology.clusters[0].battery.batteryPolicy.signal": ["carbon", "price"]}
        )
        battery = {"capacity": 10, "chargingSpeed": 100, "batteryPolicy": {"type": "single", "carbonThreshold": 100}}
        self.write("topology.json", {"clusters": [{"hosts": [hosts()], "battery": battery}]})
        self.assertRegex(self.rackcast("validate", experiment).stderr, "(?s)set carbonTracePath.*set priceTracePath")

    def test_one_file_that_lacks_the_carbon_and_the_price_of_a_run(self):
        self.write_jobs([job(HOUR)])
        self.write("grid.csv", "timestamp,carbon_intensity,price_per_kwh\n2020-01-01,100,0.1\n2020-01-02,200,0.2\n")
        experiment = self.experiment([])
        source = {"carbonTracePath": "grid.csv", "priceTracePath": "grid.csv"}
        self.write("topology.json", {"clusters": [{"hosts": [hosts()], "powerSource": source}]})
        warnings = self.rackcast("run", experiment, "--no-report").stderr
        self.assertRegex(warnings, "(?s)operational carbon is unknown.*energy cost is unknown")

    def test_two_topologies_that_conservative_backfilling_cannot_use(self):
        self.write_jobs([job(HOUR)])
        saving = {"idleSeconds": 60, "bootSeconds": 60, "bootPower": 100, "offPower": 1}
        self.write("sleeping.json", {"clusters": [{"hosts": [hosts(powerSaving=saving)]}]})
        topologies = [{"pathToFile": name} for name in ("topology.json", "sleeping.json")]
        policy = {"type": "batch", "backfill": "conservative", "exclusive": True}
        experiment = self.experiment([hosts(), hosts(name="old", mhz=950)], policy, topologies=topologies)
        self.assertRegex(self.refusal("validate", experiment), "(?s)needs equal hosts.*has powerSaving")


class TimeLimits(MistakeTest):
    def test_a_limit_in_minutes(self):
        self.write_jobs([job(HOUR, time_limit=HOUR), job(HOUR, time_limit=120), job(HOUR, time_limit=120)])
        warning = self.warnings_of([hosts(3)])
        self.assertRegex(warning, r"2 tasks reached the time limit.* task 2, .* after 0\.12 s and has 3600 s of work")

    def test_a_task_that_ends_at_its_limit_is_not_counted(self):
        self.write_jobs([job(HOUR, time_limit=HOUR)])
        self.assertEqual(self.warnings_of([hosts()]), "")


class SlurmSettings(MistakeTest):
    def setUp(self):
        super().setUp()
        self.write_jobs([job(HOUR, partition="p", priority=5)])

    def test_hosts_in_no_partition(self):
        entries = [hosts(2, "old"), hosts(4, "new")]
        partitions = [{"name": "p", "hosts": ["old"]}, {"name": "q", "hosts": ["new[1]"]}]
        warning = self.warnings_of(entries, slurm(partitions=partitions))
        self.assertRegex(warning, "partitions leave out hosts .* the first of them in the entry .new.")
        self.assertEqual(self.warnings_of(entries, slurm(partitions=[{"name": "p", "hosts": ["main"]}])), "")
        partitions += [{"name": "r", "hosts": ["new[2-3]", "main[0-2]"]}]
        self.assertEqual(self.warnings_of(entries, slurm(partitions=partitions)), "")

    def test_a_weight_on_top_of_recorded_priorities(self):
        policy = slurm(priority={"weightRecorded": 1})
        self.assertEqual(self.warnings_of([hosts()], policy), "")
        warning = self.warnings_of([hosts()], policy, sweep={"allocationPolicy.priority.weightAge": [0, 10, 100]})
        self.assertEqual(warning.count("weightAge is added to the recorded priorities"), 1, warning)
        warning = self.warnings_of([hosts()], slurm(priority={"weightRecorded": 1, "weightTres": {"cpu": 5}}))
        self.assertIn("weightTres.cpu is added to the recorded priorities", warning)


class Traces(SiteTest):
    def test_a_year_of_sunshine_that_is_moved_to_another_season(self):
        days = [f"{START + (day - 4 * 365 - 60) * DAY},0.5" for day in range(365)]  # All of 2021.
        self.write("sun.csv", "\n".join(["timestamp,capacity_factor", *days]))
        self.site(PLANT | {"startTime": "2025-03-01"})
        self.experiment()
        self.assertRegex(
            self.rackcast("validate", "e.json").stderr, "startTime shifts the seasons by 59 days.*2021-01-01"
        )
        self.site(PLANT | {"startTime": "2025-01-01"})
        self.assertEqual(self.rackcast("validate", "e.json").stderr, "")

    def test_a_trace_that_ends_days_before_a_long_run(self):
        self.tasks((0, [1000]), (30 * 24 - 1, [1000]))
        self.site(plant=None)
        self.trace("carbon.csv", "carbon_intensity", [400] * 28 * 24)
        self.simulate()
        self.assertRegex(self.warnings, r"carbon\.csv: 2\.0 d of the run .* lie outside this carbon trace.*another row")
        self.assert_figures(carbon_operational_kg=144.4)
        self.trace("carbon.csv", "carbon_intensity", [400] * 29 * 24)
        self.simulate()
        self.assertEqual(self.warnings, "")


if __name__ == "__main__":
    unittest.main()
