"""The commands init, validate and show."""

import unittest

from harness import CommandTest


class ExperimentCommands(CommandTest):
    def setUp(self):
        super().setUp()
        self.rackcast("init", ".")

    def experiment(self, **keys):
        workloads = [{"type": "ComputeWorkload", "pathToFile": "workload"}]
        self.write("e.json", {"topologies": [{"pathToFile": "topology.json"}], "workloads": workloads, **keys})
        return "e.json"

    def test_the_example_is_valid_from_inside_and_outside(self):
        for options in ({"cwd": self.folder}, {"cwd": self.folder / "workload"}):
            done = self.rackcast("--strict", "validate", self.folder / "experiment.json", **options)
            self.assertEqual(done.stderr, "")
            self.assertIn("is valid: 6 scenarios, 6 runs", done.stdout)
        self.assertFalse((self.folder / "output").exists())

    def test_the_example_runs_without_a_warning(self):
        self.assertEqual(self.rackcast("run", "--no-progress", "--summary-only", "experiment.json").stderr, "")
        summary = self.table("output/example/summary.parquet")
        self.assertEqual(summary["tasks_completed"], summary["tasks_total"])
        at_once, shifted = summary["carbon_operational_kg"][2::3]
        self.assertLess(shifted, at_once)

    def test_init_overwrites_nothing(self):
        mine = self.write("other/topology.json", "mine")
        self.assertIn("topology.json already exists", self.refusal("init", "other"))
        self.assertEqual(list(mine.parent.iterdir()), [mine])
        self.assertEqual(mine.read_text(), "mine")

    def test_validate_lists_the_problems_of_every_file(self):
        topology = self.folder / "topology.json"
        topology.write_text(topology.read_text().replace('"coreCount": 32', '"coreCount": -4'))
        self.write("carbon.parquet", "not Parquet")
        (self.folder / "workload/fragments.parquet").unlink()
        lines = self.refusal("validate", self.experiment(runs=0)).splitlines()
        self.assertEqual(len(lines), 4, lines)
        for line, part in zip(
            lines, ("runs is 0", "coreCount is -4", "carbon.parquet", "fragments.parquet"), strict=True
        ):
            self.assertIn(part, line)

    def test_validate_reads_the_trace_of_a_workload_with_a_wrong_key(self):
        (self.folder / "workload/fragments.parquet").unlink()
        workload = {"type": "ComputeWorkload", "pathToFile": "workload", "sampleFraction": 0}
        message = self.refusal("validate", self.experiment(workloads=[workload]))
        self.assertRegex(message, "sampleFraction is 0.*\n.*fragments.parquet: the file is missing")

    def test_the_shortest_export_interval_is_named(self):
        experiment = self.experiment(exportModels=[{"exportInterval": "0.5 ms"}])
        self.assertIn('"0.5 ms"; it must be at least 1 ms', self.refusal("validate", experiment))

    def test_a_setting_without_its_expected_effect_is_warned_of(self):
        def host(key, *values):
            return {"sweep": {f"topology.clusters[0].hosts[0].{key}": values}}

        def battery(lower):
            policy = {"type": "double", "lowerThreshold": lower, "upperThreshold": 200}
            whole = {"capacity": 1, "chargingSpeed": 1, "batteryPolicy": policy}
            return {"sweep": {"topology.clusters[0].battery": [whole]}}

        def outages(share):
            hour, hosts = ({"type": "constant", "value": value} for value in (1, share))
            model = {"type": "custom", "iatSampler": hour, "durationSampler": hour, "nohSampler": hosts}
            return {"failureModels": [model]}

        def shifting(**keys):
            workload = {"type": "ComputeWorkload", "pathToFile": "workload", "deferAll": True}
            policy = {"type": "timeshift", "weighers": [{"type": "Ram"}], **keys}
            return {"allocationPolicies": [policy], "workloads": [workload]}

        def footprint(table):
            return {"exportModels": [{"taskFootprint": True, "filesToExport": [table]}]}

        def checkpoints(interval):
            return {"checkpointModels": [{"checkpointInterval": interval}]}

        constant = {"modelType": "constant", "idlePower": 50, "maxPower": 90}
        curves = host("cpuPowerModel.modelType", "linear", "powerLaw")["sweep"]
        exponents = host("cpuPowerModel.exponent", 1, 2)
        for warning, odd, sound in [
            ("only the modelType powerLaw reads exponent", exponents, {"sweep": exponents["sweep"] | curves}),
            ("no host has a GPU", host("gpuPowerModel.idlePower", 1, 2), host("cpuPowerModel.idlePower", 1, 2)),
            ("default of 400 W", host("cpuPowerModel", constant), host("cpuPowerModel", constant | {"power": 90})),
            ("is 300, above upperThreshold", battery(lower=300), battery(lower=200)),
            ("nohSampler.value is 5, but is a share", outages(5), outages(1)),
            ("ignores its weighers", shifting(), shifting(memorize=False)),
            ("checkpointInterval of 86400 ms", checkpoints(86400), checkpoints("86400 s")),
            ("filesToExport lacks job", footprint("host"), footprint("job")),
        ]:
            with self.subTest(warning):
                self.assertEqual(self.rackcast("validate", self.experiment(**odd)).stderr.count(warning), 1)
                self.assertEqual(self.rackcast("validate", self.experiment(**sound)).stderr, "")

    def csv_workload(self, columns, tasks, fragments):
        self.write("w/tasks.csv", f"id,submission_time,cpu_count,cpu_capacity,mem_capacity{columns}\n{tasks}")
        self.write("w/fragments.csv", f"id,duration,cpu_usage\n{fragments}")
        experiment = self.experiment(workloads=[{"type": "ComputeWorkload", "pathToFile": "w"}])
        return self.rackcast("validate", experiment)

    def test_an_id_keeps_its_zeros_when_only_the_tasks_have_words(self):
        done = self.csv_workload("", "007,0,1,1,1\nb,0,1,1,1\n", "007,9,1\n")
        self.assertIn("Workload w: 1 task", done.stdout)

    def test_validate_says_which_memory_unit_it_inferred(self):
        self.assertIn("memory in MiB (inferred)", self.rackcast("validate", self.experiment()).stdout)
        self.assertNotIn("inferred", self.rackcast("validate", "experiment.json").stdout)

    def test_partitions_without_a_cluster_are_named_if_others_have_one(self):
        for partitions, warning in ((["main", "debug"], '"debug"'), (["long", "debug"], None)):
            tasks = {"id": [1, 2], "submission_time": [0, 0], "cpu_count": [1, 1], "cpu_capacity": [1.0, 1.0]}
            self.write("workload/tasks.parquet", {**tasks, "mem_capacity": [0, 0], "partition": partitions})
            self.write("workload/fragments.parquet", {"id": [1, 2], "duration": [9, 9], "cpu_usage": [1.0, 1.0]})
            message = self.rackcast("validate", self.experiment()).stderr
            self.assertRegex(message, f"1 partition that no cluster.*{warning}$" if warning else "^$")

    def test_show_gives_hardware_and_rows(self):
        host = {"name": "n", "count": 3, "cpu": {"coreCount": 8, "coreSpeed": "2 GHz"}, "memory": {"size": "1 GiB"}}
        host["gpu"] = {"count": 2, "coreCount": 10, "coreSpeed": 900}
        task = {"id": 1, "submissionTime": "2024-01-01", "duration": "1 d", "cpuCoreCount": 2, "cpuCapacity": 1}
        task |= {"memory": 1, "fragments": [{"duration": "1 d", "cpuUsage": 1}]}
        file = self.experiment(
            topologies=[{"clusters": [{"name": "c", "count": 2, "hosts": [host]}]}],
            workloads=[{"type": "inline", "tasks": [task]}],
            exportModels=[{"exportInterval": "1 h", "filesToExport": ["host", "service"]}],
            runs=2,
            sweep={"workload.scalingPolicy": ["NoDelay", "Perfect"]},
        )
        lines = [" ".join(line.split()) for line in self.rackcast("show", file).stdout.splitlines()]
        for line in (
            "Experiment without a name: 2 scenarios, 4 runs",
            'workload.scalingPolicy 2 "NoDelay", "Perfect"',
            "Topology inline: 6 hosts, 48 cores",
            "c n 6 8 cores at 2000 MHz 1,024 MiB 2 x 10 cores at 900 MHz",
            "service 100 4.4 kB",
        ):
            self.assertIn(line, lines)
        self.assertTrue(any(line.startswith("host 600 ") for line in lines), lines)


if __name__ == "__main__":
    unittest.main()
