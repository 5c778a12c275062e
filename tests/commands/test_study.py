"""Sweeps, their summary and their shards."""

import copy
import csv
import itertools
import json
import random
import re
import shutil
import subprocess
import sys
import time
import unittest

import pyarrow.parquet as pq
from harness import PROGRAM, ROOT, SANITIZERS, CommandTest
from studies import CAPACITY, CARBON, COUNT, RESULTS, StudyTest, experiment, topology

OUTAGES = {
    "type": "custom",
    "iatSampler": {"type": "exponential", "mean": 4},
    "durationSampler": {"type": "constant", "value": 0.5},
    "nohSampler": {"type": "constant", "value": 0.4},
}
# Some change the schedule, some only the replay, and some only what the grid reads.
CHOICES = {
    COUNT: [2, 4],
    CARBON: ["carbon/a.csv", "carbon/b.csv"],
    CAPACITY: [0.2, 3],
    "topology.clusters[0].powerSource.pue": [1, 1.5],
    "topology.clusters[0].hosts[0].cpuPowerModel.idlePower": [50, 120],
    "workload.sampleFraction": [0.6, 1],
    "workload.submissionTime": ["2024-06-03T00:00:00", "2024-06-03T09:30:00"],
    "allocationPolicy.policyName": ["Timeshift", "Random"],
    "exportModel.exportInterval": [5000, 7200],
    "failureModel": [None, OUTAGES],
}
LISTS = {
    "workload": "workloads",
    "allocationPolicy": "allocationPolicies",
    "exportModel": "exportModels",
    "failureModel": "failureModels",
}


def set_path(parts, path, value):
    *way, last = [int(step) if step.isdigit() else step for step in re.findall(r"\w+", path)]
    for step in way:
        parts = parts[step]
    parts[last] = value


class SweepsEqualTheirRuns(StudyTest):
    def draw_study(self, seed):
        draw = random.Random(seed)
        self.write_jobs(seed)
        # Any four seeds in a row sweep every path.
        names = [list(CHOICES)[(seed + step) % len(CHOICES)] for step in (0, 4, 7)]
        paths = {path: CHOICES[path] for path in draw.sample(names, 2 if SANITIZERS else 3)}
        policy = {"type": "prefab", "policyName": draw.choice(["Mem", "Timeshift"])}
        keys = {"runs": draw.choice([1, 2]), "initialSeed": draw.randrange(-1, 3), "allocationPolicies": [policy]}
        self.sweep(paths, **keys)
        shutil.rmtree(self.folder / "output", ignore_errors=True)
        return draw, paths, keys

    def run_alone(self, values, seed, keys):
        """Makes one run from files of its own, without a sweep."""
        alone = copy.deepcopy(experiment(**{"failureModels": [None], **keys, "runs": 1, "initialSeed": seed}))
        parts = {"topology": topology(), **{part: alone[name][0] for part, name in LISTS.items()}}
        for path, value in values.items():
            set_path(parts, path, value)
        self.write("alone-topology.json", parts["topology"])
        lists = {name: [parts[part]] for part, name in LISTS.items()}
        self.write("alone.json", {**alone, **lists, "topologies": [{"pathToFile": "alone-topology.json"}]})
        shutil.rmtree(self.folder / "alone", ignore_errors=True)
        self.rackcast("run", "alone.json", "-o", "alone", "-p", 1)
        return self.files("alone/study"), self.table("alone/study/summary.parquet")

    def assert_equals_runs_alone(self, paths, keys):
        self.run_study()
        files, summary = self.files(), self.table(f"{RESULTS}/summary.parquet")
        seeds = range(keys["initialSeed"], keys["initialSeed"] + keys["runs"])
        runs = list(itertools.product(enumerate(itertools.product(*paths.values())), seeds))
        self.assertEqual(list(zip(summary["scenario"], summary["seed"], strict=True)), [(s[0], n) for s, n in runs])
        for row, ((scenario, values), seed) in enumerate(runs):
            files_alone, summary_alone = self.run_alone(dict(zip(paths, values, strict=True)), seed, keys)
            for table in ("host", "task", "powerSource", "battery", "service", "job"):
                name = f"raw-output/{{}}/seed={seed}/{table}.parquet"
                self.assertTrue(files[name.format(scenario)] == files_alone[name.format(0)], (values, seed, table))
            # The net figures also depend on when the study's other runs end.
            names = list(summary_alone)
            figures = [name for name in names[names.index("hosts") :] if name != "accounted_s" and "_net" not in name]
            self.assertEqual({n: summary[n][row] for n in figures}, {n: summary_alone[n][0] for n in figures}, values)

    def test_a_sweep_equals_its_runs_made_one_by_one(self):
        for seed in range(1 if SANITIZERS else 4):
            with self.subTest(seed=seed):
                _, paths, keys = self.draw_study(seed)
                self.assert_equals_runs_alone(paths, keys)

    def test_samples_that_start_at_other_times_do_not_share_a_shifted_schedule(self):
        paths = {"workload.sampleFraction": [0.3], "workload.submissionTime": [None, "2024-06-03T00:00:00"]}
        keys = {"runs": 3, "initialSeed": 0, "allocationPolicies": [{"type": "prefab", "policyName": "Timeshift"}]}
        self.sweep(paths, **keys)
        self.assert_equals_runs_alone(paths, keys)

    def test_threads_and_shards_change_no_byte(self):
        for seed in range(14, 15 if SANITIZERS else 18):
            with self.subTest(seed=seed):
                draw, _, _ = self.draw_study(seed)
                expected = self.reference("-p", 1)
                self.run_study("-p", draw.choice([2, 3, 8]))
                self.assert_files(expected)
                shutil.rmtree(self.folder / "output")
                count = draw.choice([2, 3, 5])
                for shard in [self.start_study("--shard", f"{index}/{count}") for index in range(count)]:
                    self.assertEqual(shard.wait(), 0)
                self.assert_no_summary()
                self.rackcast("gather", RESULTS)
                self.assert_files(expected)

    def test_kills_at_any_moment_change_no_byte(self):
        for seed in range(28, 29 if SANITIZERS else 32):
            with self.subTest(seed=seed):
                draw, _, _ = self.draw_study(seed)
                options = ["--summary-only"] if seed % 2 else []
                expected = self.reference(*options)
                for _ in range(4):
                    progress = self.journal_bytes()
                    process = self.start_study("--resume", *options)
                    self.wait_until(lambda p=process, b=progress: self.journal_bytes() > b or p.poll() == 0, "a run")
                    time.sleep(draw.choice([0, 0.001, 0.01]))
                    process.kill()
                    process.wait()
                    whole = {name: content for name, content in self.files().items() if not name.endswith(".tmp")}
                    self.assertEqual([name for name in whole if whole[name] != expected[name]], [])
                self.run_study("--resume", *options)
                self.assert_files(expected)

    def journal_bytes(self):
        return sum(file.stat().st_size for file in self.folder.glob(f"{RESULTS}/journal/*.runs"))

    @unittest.skipIf(SANITIZERS, "too slow")
    def test_more_runs_of_one_schedule_than_are_held_at_once(self):
        self.sweep({CAPACITY: {"from": 1, "to": 600}, CARBON: CHOICES[CARBON]})
        # The reports would differ, since only `run` can simulate the recommended runs again for their charts.
        expected = self.reference("--summary-only", "--no-report")
        for index in range(4):
            self.run_study("--summary-only", "--shard", f"{index}/4")
        self.rackcast("gather", RESULTS, "--no-report")
        self.assert_files(expected)

    @unittest.skipIf(SANITIZERS, "a sanitizer keeps freed memory")
    def test_samples_do_not_stay_in_memory(self):
        self.write_jobs(seed=1, count=5000)
        # A child inherits its parent's peak, so a small one stands between.
        script = "import os, sys; print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)"

        def peak_mb(runs):
            self.sweep({"workload.sampleFraction": [0.9], COUNT: [8]}, runs=runs)
            words = [sys.executable, "-c", script, PROGRAM, "run", "experiment.json", "--summary-only", "-p", "2"]
            printed = subprocess.run(words, cwd=self.folder, text=True, capture_output=True, check=True).stdout
            self.assertIn(f"Results of {runs} runs", printed)
            return int(printed.split()[-1]) / 1024

        # Each sample takes more than half a megabyte.
        self.assertLess(peak_mb(100), peak_mb(10) + 20)


class Summary(StudyTest):
    def test_both_files_hold_the_same_exact_values(self):
        self.sweep({COUNT: [2, 3], CAPACITY: [0.5, 2]}, runs=2, initialSeed=7)
        self.run_study("--summary-only")
        summary = self.table(f"{RESULTS}/summary.parquet")
        labels = ["scenario", "seed", "topology", "workload", "policy", "failure_model", "checkpoint_model"]
        self.assertEqual(list(summary)[:13], [*labels, COUNT, CAPACITY, "hosts", "cores", "memory_unit", "tasks_total"])
        later = ["accounted_s", "grid_energy_net_kwh", "carbon_net_kg", "energy_per_year_kwh", "backlog_core_hours"]
        self.assertEqual(list(summary)[-6:], ["carbon_total_kg", *later])
        self.assertEqual(summary["seed"], [7, 8] * 4)
        self.assertEqual(summary["cores"], [16] * 4 + [24] * 4)
        self.assertEqual(summary[CAPACITY], [0.5, 0.5, 2, 2] * 2)
        self.assertEqual(summary["memory_unit"], ["MiB"] * 8)
        rows = list(csv.DictReader((self.folder / RESULTS / "summary.csv").read_text().splitlines()))
        read = {n: [type(summary[n][0])(row[n]) if row[n] else None for row in rows] for n in rows[0]}
        self.assertEqual(read, summary)
        self.assertEqual(rows[0]["grid_energy_kwh"], repr(summary["grid_energy_kwh"][0]))
        self.assertFalse((self.folder / RESULTS / "raw-output").exists())
        self.assertEqual(len(json.loads(self.files()["trackr.json"])), 4)
        self.assertEqual(self.reference()["summary.csv"], self.files()["summary.csv"])

    def test_swept_values_keep_their_kind_also_through_gather(self):
        price, name = "topology.clusters[0].powerSource.pricePerKwh", "topology.clusters[0].name"
        paths = {price: [None, 2.0], name: ["=1+1"], CAPACITY: [1, "2 kWh"], "workload.deferAll": [True, None]}
        self.sweep({**paths, "failureModel": [OUTAGES], "checkpointModel": [None]})
        self.run_study("--summary-only", "--shard", "0/1")
        self.rackcast("gather", RESULTS)
        self.assert_files(self.reference("--summary-only"))
        summary = self.table(f"{RESULTS}/summary.parquet")
        self.assertEqual(summary[price], [None] * 4 + [2.0] * 4)
        self.assertEqual(summary[CAPACITY][:4], ["1", "1", '"2 kWh"', '"2 kWh"'])
        self.assertEqual(list(map(repr, summary["workload.deferAll"][:2])), ["True", "None"])
        self.assertEqual(json.loads(summary["failureModel"][0]), OUTAGES)
        self.assertEqual(summary["checkpointModel"], [None] * 8)
        self.assertEqual(summary[name][0], "=1+1")
        self.assertIn(b",'=1+1,", self.files()["summary.csv"])
        self.assertEqual(summary["energy_cost"][:4], [None] * 4)
        self.assertAlmostEqual(summary["energy_cost"][4], 2 * summary["grid_energy_kwh"][4])
        self.assertNotIn("demand_cost", summary)

    def test_what_is_printed(self):
        printed = self.run_study().stdout
        self.assertIn("Workload jobs: 25 tasks, memory in MiB", printed)
        self.assertRegex(printed, r"\nscenario +count +carbonTracePath +makespan_s .* carbon_net_kg\n +0 +2 +carbon/a")
        self.assertTrue(printed.endswith(f"Results of 6 runs are in {RESULTS}\n"))
        self.assertNotIn("makespan_s", self.run_study("--no-summary").stdout)
        self.sweep({COUNT: [2]})
        self.assertRegex(self.run_study().stdout, r"\ncores +16\n(.*\n)+tasks_completed +25\n")
        self.sweep({CAPACITY: {"from": 1, "to": 16}, COUNT: [2, 9]})
        printed = self.run_study("--summary-only").stdout
        self.assertIn("and 22 more runs", printed)
        self.assertRegex(printed, r"\nwait_p95_s +0 +1 +0 +[\d,]+ +0\n")

    def test_a_cause_in_many_runs_is_one_warning_however_they_are_made(self):
        self.sweep({CAPACITY: [1, 2], "topology.clusters[0].hosts[0].cpu.coreCount": [8, 4, 2]}, runs=2)
        warnings = self.run_study("-p", 1).stderr
        self.assertRegex(warnings, r"(?m)^warning: in 8 of 12 runs, such as scenario 1, seed 0: \d+ tasks fit no host")
        self.assertEqual(warnings.count("fit no host"), 1)
        self.assertEqual(self.run_study("-p", 8).stderr, warnings)
        self.assertEqual(self.run_study("--resume").stderr, warnings)
        for shard in ("1/2", "0/2"):
            self.run_study("--shard", shard, "-o", "parts")
        self.assertEqual(self.rackcast("gather", "parts/study").stderr, warnings)
        kept = json.loads((self.folder / "parts/study/journal/warnings.json").read_text())
        self.assertEqual("".join(f"warning: {warning}\n" for warning in kept), warnings)

    def test_a_refusal_during_a_run_names_its_scenario(self):
        # Every host is down for a million years, which no check of the inputs can foresee.
        outage = {"iatSampler": 0.5, "durationSampler": 1e10, "nohSampler": 1}
        endless = {"type": "custom", **{key: {"type": "constant", "value": value} for key, value in outage.items()}}
        self.sweep({"failureModel": [None, endless]})
        self.assertRegex(self.refusal("run", "experiment.json"), r"error: experiment.json: scenario 1: \w")
        self.assert_no_summary()

    def test_one_bad_value_is_refused_before_the_first_run(self):
        self.sweep({CAPACITY: [*range(1, 30 if SANITIZERS else 3000), -5]})
        self.assertIn("-5", self.refusal("run", "experiment.json"))
        self.assertFalse((self.folder / "output").exists())


class Shards(StudyTest):
    def test_gather_names_the_missing_shards_and_needs_no_input(self):
        expected = self.reference()
        self.assertIn("Shard 2 of 4: 1 run simulated", self.run_study("--shard", "2/4").stdout)
        self.assertIn("5 of 6 runs are missing, in shards 0-1,3 of 4", self.refusal("gather", RESULTS))
        for shard in ("0/4", "1/4", "3/4"):
            self.run_study("--shard", shard)
        (self.folder / RESULTS / "raw-output/5/seed=0/task.parquet").unlink()
        self.assertIn("1 of 6 runs is missing, in shard 3 of 4", self.refusal("gather", RESULTS))
        self.assert_no_summary()
        self.run_study("--shard", "3/4", "--resume")
        shutil.rmtree(self.folder / "jobs")
        self.rackcast("gather", self.folder / RESULTS, cwd="/")
        self.assert_files(expected)

    def test_finished_runs_count_under_any_number_of_shards(self):
        self.run_study("--shard", "0/2")
        self.assertIn("1 run simulated, 1 finished", self.run_study("--shard", "1/3", "--resume").stdout)
        self.assertIn("0 runs simulated, 0 finished", self.run_study("--shard", "8/9", "--resume").stdout)
        self.assertIn("2 runs simulated, 4 finished", self.run_study("--resume").stdout)
        self.assert_files(self.reference())
        self.assertIn("Results of 6 runs", self.rackcast("gather", RESULTS).stdout)

    def test_shards_of_different_inputs_are_not_gathered(self):
        self.run_study("--shard", "0/2")
        self.write_jobs(seed=2)
        self.run_study("--shard", "1/2")
        self.assertIn("3 of 6 runs are missing, in shard 0 of 2", self.refusal("gather", RESULTS))

    def test_a_wrong_folder_is_told_the_nearest_results(self):
        self.run_study("--summary-only")
        for command in ("gather", "report"):
            for folder in ("output", "output/stduy", "outptu/study/", "outptu"):
                self.assertRegex(self.refusal(command, folder), f"^error: {folder}: .*; did you mean {RESULTS}/?\\?\n")
            self.assertIn("experiment.json: this is a file; a study's", self.refusal(command, "experiment.json"))

    def test_wrong_requests(self):
        for shard in ("2/2", "1", "-1/2", "0/0", "a/b", "0/2/3", "0/99999999999999999999"):
            self.assertIn("it must be I/N", self.run_study(f"--shard={shard}", status=2).stderr)
        self.assertIn("no study has been begun here", self.refusal("gather", "outptu"))
        self.sweep({COUNT: [2]}, name="")
        for options in (["--resume"], ["--shard", "0/2"]):
            self.assertIn("needs an experiment with a name", self.refusal("run", "experiment.json", *options))
        self.assertEqual(list(self.folder.glob("outp*")), [])


class CarbonStudyExample(CommandTest):
    def test_the_best_battery_of_each_region(self):
        example = ROOT / "examples/carbon-study"
        done = self.rackcast("run", "experiment.json", "--summary-only", "--strict", "-o", self.folder, cwd=example)
        self.assertNotIn("warning", done.stderr)
        summary = pq.read_table(self.folder / "carbon-study/summary.parquet").to_pylist()
        best = {}
        for row in sorted(summary, key=lambda row: -row["carbon_total_kg"]):
            best[row[CARBON]] = row[CAPACITY]
        self.assertEqual(best, {"regions/coal.csv": 0, "regions/hydro.csv": 0, "regions/solar.csv": 40})


if __name__ == "__main__":
    unittest.main()
