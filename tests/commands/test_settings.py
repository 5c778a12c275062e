"""Experiment and topology files give the right figure, a null, or a refusal that names the cause."""

import json
import shutil
import unittest

from harness import CommandTest

HOUR_MS = 3_600_000


def power(watts):
    return {"modelType": "constant", "power": watts}


def host(watts=100, **keys):
    hardware = {"cpu": {"coreCount": 2, "coreSpeed": 1000}, "memory": {"memorySize": 1024}}
    return hardware | {"cpuPowerModel": power(watts)} | keys


def cluster(*hosts, **keys):
    return {"hosts": list(hosts) or [host()], **keys}


def workload(**keys):
    return {"type": "ComputeWorkload", "pathToFile": "w", "memoryUnit": "MiB", **keys}


def with_keys(change, value):
    """A copy of plain JSON in which `change` has been applied to every key."""
    if isinstance(value, list):
        return [with_keys(change, item) for item in value]
    if isinstance(value, dict):
        return {change(key): with_keys(change, item) for key, item in value.items()}
    return value


class SettingsTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write_tasks([""])
        self.write("carbon.csv", "timestamp,carbon_intensity\n2024-05-01 00:00,300\n2024-05-02 00:00,300\n")

    def write_tasks(self, partitions, folder="w"):
        """A task for each partition, which fills a host for two hours."""
        rows = "".join(f"{task},2024-05-01 00:00,2,2000,1,{name}\n" for task, name in enumerate(partitions))
        self.write(f"{folder}/tasks.csv", "id,submission_time,cpu_count,cpu_capacity,mem_capacity,partition\n" + rows)
        rows = "".join(f"{task},{2 * HOUR_MS},2000\n" for task in range(len(partitions)))
        self.write(f"{folder}/fragments.csv", "id,duration,cpu_usage\n" + rows)

    def experiment(self, *clusters, folder=".", **keys):
        self.write(f"{folder}/t.json", {"clusters": list(clusters) or [cluster()]})
        lists = {"topologies": [{"pathToFile": "t.json"}], "workloads": [workload()]}
        self.write(f"{folder}/e.json", {"name": "e", **lists, **keys})
        return f"{folder}/e.json"

    def summary(self, file, *options):
        """Runs the experiment, and keeps what it warned of in `self.warnings`."""
        self.warnings = self.rackcast("run", "--strict", "--no-progress", "--no-report", file, *options).stderr
        return self.table("output/e/summary.parquet")

    def assert_figures(self, found, wanted):
        self.assertEqual([figure if figure is None else round(figure, 9) for figure in found], wanted)


class LetterCase(SettingsTest):
    def test_every_kind_of_key_may_be_in_any_case(self):
        carbon = {"type": "uri", "uri": "carbon.csv"}
        site = cluster({"importFrom": "host.json", "count": 3}, powerSource={"carbon": carbon})
        experiment = {
            "name": "e",
            "topologies": [{"clusters": [site]}],
            "workloads": [workload()],
            "allocationPolicies": [{"policyType": "Mem"}],
            "sweep": {"topology.clusters[0].powerSource.pue": {"from": 1, "to": 2, "step": 1}},
        }
        for change in (str.upper, str.lower):
            self.write("host.json", host(50, count=7))
            self.write("e.json", with_keys(change, experiment))
            self.assert_figures(self.summary("e.json")["carbon_operational_kg"], [0.09, 0.18])
            self.assertEqual(self.warnings, "")

    def test_two_cases_of_a_key_are_a_repeated_key(self):
        summary = self.summary(self.experiment(cluster(powerSource={"pue": 2, "Pue": 3})))
        self.assert_figures(summary["grid_energy_kwh"], [0.6])
        self.assertRegex(self.warnings, r't\.json:\d+:\d+: the key "pue" is repeated')

    def test_a_partition_finds_its_cluster_in_another_case_and_shares_its_queue(self):
        self.write_tasks(["Fat", "FAT", "fat"])
        for policy in ({"type": "batch"}, {"type": "batch", "backfill": "conservative"}, {"type": "prefab"}):
            clusters = cluster(host(count=3), name="thin"), cluster(name="fat")
            summary = self.summary(self.experiment(*clusters, allocationPolicies=[policy]))
            self.assertEqual((summary["makespan_s"], self.warnings), ([6 * 3600], ""))
            starts = self.table("output/e/raw-output/0/seed=0/job.parquet")["start_time"]
            self.assertEqual(starts, sorted(starts))

    def test_a_partition_prefers_its_own_case_and_is_named_if_two_others_match(self):
        clusters = cluster(host(count=2), name="FAT"), cluster(name="fat")
        self.write_tasks(["fat", "fat"])
        self.assertEqual(self.summary(self.experiment(*clusters))["makespan_s"], [4 * 3600])
        self.write_tasks(["Fat"] * 3)
        self.assertEqual(self.summary(self.experiment(*clusters))["makespan_s"], [2 * 3600])
        self.assertRegex(self.warnings, 'may use any cluster: "Fat"')


class PathsWithTwoReadings(SettingsTest):
    def test_a_copy_of_a_study_runs_until_one_of_its_inputs_differs(self):
        self.experiment(cluster(powerSource={"carbonTracePath": "carbon.csv"}))
        shutil.copytree(self.folder, self.folder / "copy", ignore=shutil.ignore_patterns("copy"))
        self.write("copy/w/.DS_Store", "")
        self.assertEqual((self.summary("copy/e.json")["tasks_total"], self.warnings), ([1], ""))
        self.write_tasks(["", ""], "copy/w")
        self.write("copy/carbon.csv", "timestamp,carbon_intensity\n2024-05-01 00:00,1\n")
        message = self.refusal("validate", "copy/e.json")
        for name in ("w", "carbon.csv"):
            self.assertIn(f"could be {self.folder.resolve() / name} or {self.folder.resolve()}/copy/{name}", message)
        self.rackcast("run", "--no-report", "e.json", cwd=self.folder / "copy")
        self.assertEqual(self.table("copy/output/e/summary.parquet")["tasks_total"], [2])

    def test_a_pattern_must_match_the_same_files_in_both_folders(self):
        file = self.experiment(folder="copy", sweep={"workload.pathToFile": {"files": "w*"}})
        self.rackcast("validate", file)
        self.write_tasks([""], "copy/week")
        self.assertIn("matches other files in the working directory than in copy", self.refusal("validate", file))


class Units(SettingsTest):
    def test_a_core_speed_in_ghz_is_refused_wherever_it_stands(self):
        def gpu(speed):
            return cluster(host(gpu={"coreCount": 8, "coreSpeed": speed}, gpuPowerModel=power(1)))

        self.assertRegex(self.refusal("validate", self.experiment(gpu("1.41"))), r'gpu\.coreSpeed .*"1\.41 GHz"')
        sweep = {"topology.clusters[0].hosts[0].cpu.coreSpeed": [2000, 3]}
        self.assertRegex(self.refusal("validate", self.experiment(sweep=sweep)), r'coreSpeed.*"3 GHz"')
        for speed in ("1.41 GHz", "1.41 MHz", 10):
            self.rackcast("validate", self.experiment(gpu(speed)))

    def test_a_checkpoint_interval_in_seconds_is_refused(self):
        file = self.experiment(checkpointModels=[{"checkpointInterval": 1800}])
        self.assertIn('write "1800 s"', self.refusal("validate", file))
        file = self.experiment(checkpointModels=[{"checkpointInterval": 1800, "checkpointDuration": 10}])
        self.assertEqual(self.rackcast("validate", file).stderr, "")

    def test_the_battery_of_a_datacenter_in_bare_kwh_is_refused(self):
        battery = {"capacity": 500, "chargingSpeed": 1, "policy": {"type": "single", "carbonThreshold": 1}}
        file = self.experiment(topologies=[{"datacenters": [{"clusters": [cluster()], "battery": battery}]}])
        self.assertRegex(self.refusal("validate", file), 'capacity is 500.*joules; write "500 kWh"')

    def test_a_sample_of_more_than_the_trace_is_refused(self):
        for keys in ({"workloads": [workload(sampleFraction=1.5)]}, {"sweep": {"workload.sampleFraction": [1, 1.5]}}):
            self.assertRegex(self.refusal("validate", self.experiment(**keys)), r"sampleFraction is 1\.5.*demand")

    def test_an_export_interval_of_any_length_gives_the_last_sample(self):
        intervals = [10**11, 2**63 - 1, 1e308, "9e15 h"]
        self.summary(self.experiment(exportModels=[{"exportInterval": interval} for interval in intervals]))
        for scenario in range(len(intervals)):
            for table in ("host", "powerSource"):
                rows = self.table(f"output/e/raw-output/{scenario}/seed=0/{table}.parquet")
                self.assertEqual((rows["timestamp"], rows["energy_usage"]), ([2 * HOUR_MS], [720_000]))


class MissingData(SettingsTest):
    def test_a_made_up_power_model_is_named_once_for_each_kind(self):
        bare = host(cpuPowerModel=None)
        with_gpu = host(gpu={"coreCount": 8, "coreSpeed": 1000})
        sweep = {"topology.clusters[0].count": [1, 2]}
        self.summary(self.experiment(cluster(with_gpu, bare, bare, bare | {"count": 0}), sweep=sweep))
        cpus, gpus = self.warnings.splitlines()
        self.assertRegex(cpus, r"hosts\[1\] has no cpuPowerModel.*200 to 400 W \(2 entries")
        self.assertRegex(gpus, r"hosts\[0\] has no gpuPowerModel")

    def test_a_constant_power_that_would_be_ignored_is_refused(self):
        model = {"modelType": "constant", "idlePower": 90, "maxPower": 90}
        self.assertIn('add "power": 90', self.refusal("validate", self.experiment(cluster(host(cpuPowerModel=model)))))

    def test_embodied_carbon_without_a_lifetime_is_refused(self):
        file = self.experiment(cluster(host(embodiedCarbon=800, expectedLifetime=0)))
        self.assertRegex(self.refusal("validate", file), "embodiedCarbon .*expectedLifetime is 0")

    def test_time_shifting_without_its_trace_says_that_tasks_are_held(self):
        policy = {"type": "timeshift", "signal": "price"}
        summary = self.summary(self.experiment(workloads=[workload(deferAll=True)], allocationPolicies=[policy]))
        self.assertEqual(summary["makespan_s"], [6 * 3600])
        self.assertRegex(self.warnings, "holds each deferrable task until its latest start.*no price trace")


class FilesOfOtherTools(SettingsTest):
    def test_a_name_makes_no_second_scenario(self):
        topologies = [{"pathToFile": "t.json", "name": name} for name in "ab"]
        file = self.experiment(topologies=topologies, workloads=[workload(name=name) for name in "ab"])
        self.assertEqual((self.summary(file)["scenario"], self.warnings), ([0], ""))

    def test_the_tracker_has_a_failure_model_only_with_failures(self):
        self.summary(self.experiment(failureModels=[None, {"type": "no"}, {"type": "prefab", "prefabName": "Pl05Exp"}]))
        entries = json.loads((self.folder / "output/e/trackr.json").read_text())
        self.assertEqual(["failureModel" in entry for entry in entries], [False, False, True])
        self.assertEqual(entries[2]["topology"], {"pathToFile": "t.json"})
        for key in ("workload", "allocationPolicy", "failureModel"):
            self.assertEqual(entries[2][key], entries[2][f"{key}Spec"])


if __name__ == "__main__":
    unittest.main()
