"""Small made-up studies, for the tests of run, gather and submit."""

import math
import os
import random
import subprocess
import time

from harness import PROGRAM, CommandTest

START_MS = 1_717_372_800_000
HOUR_MS = 3_600_000
COUNT = "topology.clusters[0].hosts[0].count"
CARBON = "topology.clusters[0].powerSource.carbonTracePath"
CAPACITY = "topology.clusters[0].battery.capacity"
RESULTS = "output/study"


def topology():
    host = {
        "name": "node",
        "count": 3,
        "cpu": {"coreCount": 8, "coreSpeed": 2000},
        "memory": {"memorySize": 16384},
        "cpuPowerModel": {"modelType": "linear", "idlePower": 80, "maxPower": 300},
    }
    battery = {"capacity": 1, "chargingSpeed": 500, "batteryPolicy": {"type": "single", "carbonThreshold": 250}}
    source = {"carbonTracePath": "carbon/a.csv"}
    return {"clusters": [{"name": "main", "hosts": [host], "powerSource": source, "battery": battery}]}


def experiment(**keys):
    return {
        "name": "study",
        "topologies": [{"pathToFile": "topology.json"}],
        "workloads": [{"type": "ComputeWorkload", "pathToFile": "jobs", "deferAll": True}],
        "exportModels": [{"exportInterval": 7200}],
        **keys,
    }


class StudyTest(CommandTest):
    """Starts with experiment.json: six runs, in three schedules."""

    def setUp(self):
        super().setUp()
        self.write_inputs()
        self.sweep({COUNT: [2, 3, 4], CARBON: ["carbon/a.csv", "carbon/b.csv"]})

    def write_inputs(self):
        self.write_jobs(seed=1)
        self.write_carbon("a", peak_hour=3)
        self.write_carbon("b", peak_hour=14)
        self.write("topology.json", topology())

    def sweep(self, paths, **keys):
        self.write("experiment.json", experiment(sweep=paths, **keys))

    def write_jobs(self, seed, count=25):
        draw = random.Random(seed)
        tasks, fragments = ["id,submission_time,cpu_count,cpu_capacity,mem_capacity"], ["id,duration,cpu_usage"]
        for task in range(count):
            cores = draw.choice([1, 2, 4, 8])
            tasks.append(f"{task},{START_MS + task * 1_200_000},{cores},{cores * 2000},1024")
            fragments += [f"{task},{draw.randrange(10, 90) * 60_000},{cores * draw.randrange(2000)}" for _ in range(3)]
        self.write("jobs/tasks.csv", "\n".join(tasks))
        self.write("jobs/fragments.csv", "\n".join(fragments))

    def write_carbon(self, name, peak_hour):
        rows = [f"{START_MS + h * HOUR_MS},{250 + 150 * math.cos((h - peak_hour) / 4):.0f}" for h in range(96)]
        self.write(f"carbon/{name}.csv", "\n".join(["timestamp,carbon_intensity", *rows]))

    def run_study(self, *options, **more):
        return self.rackcast("run", "experiment.json", *options, **more)

    def start_study(self, *options):
        process = subprocess.Popen(
            [PROGRAM, "run", "experiment.json", *options],
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def wait_until(self, holds, what, seconds=120):
        deadline = time.monotonic() + seconds
        while not holds():
            self.assertLess(time.monotonic(), deadline, f"waited in vain for {what}")
            time.sleep(0.002)

    def hold_study(self, scenario, *options):
        """Starts a run that stays in the middle of a scenario's tables: a pipe stands where it writes one."""
        pipe = self.folder / RESULTS / f"raw-output/{scenario}/seed=0/service.parquet.tmp"
        pipe.parent.mkdir(parents=True, exist_ok=True)
        written_before = pipe.with_name("job.parquet")
        written_before.unlink(missing_ok=True)
        os.mkfifo(pipe)
        process = self.start_study("-p", "1", *options)
        self.wait_until(written_before.exists, f"scenario {scenario}")
        return process, pipe

    def files(self, results=RESULTS):
        """The bytes of every result, but for the name of the folder in trackr.json."""
        root = self.folder / results
        found = [file for file in [*root.iterdir(), *root.glob("raw-output/*/*/*")] if file.is_file()]
        files = {str(file.relative_to(root)): file.read_bytes() for file in found}
        if "trackr.json" in files:
            files["trackr.json"] = files["trackr.json"].replace(results.encode(), b"RESULTS")
        return files

    def reference(self, *options):
        """The files of an unbroken run into a new folder."""
        folder = f"reference-{len(list(self.folder.glob('reference-*')))}"
        self.run_study("-o", folder, *options)
        return self.files(f"{folder}/study")

    def assert_files(self, expected, results=RESULTS):
        found = self.files(results)
        self.assertEqual(sorted(found), sorted(expected))
        self.assertEqual([name for name in expected if found[name] != expected[name]], [], "these differ")

    def assert_no_summary(self):
        self.assertEqual([name for name in self.files() if name.startswith(("summary", "report"))], [])
