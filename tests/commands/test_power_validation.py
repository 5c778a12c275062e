"""GPU caps against measurements, a power budget against pyss, and shifted starts against a published study."""

import collections
import csv
import statistics
import unittest
from datetime import UTC, datetime

import numpy as np
import pyarrow.parquet as pq
from harness import SANITIZERS, SHARED, skip_file
from power_studies import START, PowerStudy, gpu_nodes, linear, nodes, task

DATA = SHARED / "data/power"
MINUTE = 60_000
Reading = collections.namedtuple("Reading", "time_s power_w")


def rows_of(file):
    with file.open() as text:
        return list(csv.DictReader(text))


class MeasuredGpuCaps(PowerStudy):
    """The training jobs of Zeus (You, Chung and Chowdhury, NSDI 2023). One job gives the curve for all others."""

    def errors_on(self, file):
        """For each run under a cap: whether its job would have drawn more, and the errors of its time and energy."""
        jobs = collections.defaultdict(dict)
        for row in rows_of(file):
            job = (row["dataset"], row["network"], row["batch_size"], row["optimizer"])
            jobs[job][int(row["power_limit"])] = Reading(float(row["time_per_epoch"]), float(row["average_power"]))
        *limits, top = sorted(set().union(*jobs.values()))
        free = {job: runs[top] for job, runs in jobs.items() if top in runs}
        model = max((job for job in free if len(jobs[job]) > len(limits)), key=lambda job: free[job].power_w)
        curve = [
            {"limit": at, "speed": 1 / run.time_s, "power": run.power_w} for at, run in sorted(jobs[model].items())
        ]
        idle_w, max_w = min(run.power_w for run in free.values()), free[model].power_w
        others = [job for job in free if job[0] != model[0]]
        usages = [1000 * min(1, (free[job].power_w - idle_w) / (max_w - idle_w)) for job in others]
        lengths = [round(1000 * free[job].time_s) for job in others]
        self.write_tasks([task(ms, gpu_count=1, gpu_usage=mhz) for ms, mhz in zip(lengths, usages, strict=True)])
        hosts = gpu_nodes(len(others), linear(idle_w, max_w), {"limit": top, "curve": curve}, cpu_w=0)
        self.warnings_of(hosts, scaling="Perfect", sweep={"topology.clusters[0].hosts[0].gpuPowerCap.limit": limits})
        for scenario, limit in enumerate(limits):
            simulated = self.times("finish_time", scenario, 1000), self.job_column("energy_j", scenario)
            for job, time_s, energy_j in zip(others, *simulated, strict=True):
                if run := jobs[job].get(limit):
                    errors = abs(time_s / run.time_s - 1), abs(energy_j / (run.time_s * run.power_w) - 1)
                    yield free[job].power_w > limit, *errors

    def test_the_errors_are_those_of_the_manual(self):
        runs = [run for file in sorted((DATA / "gpu-caps").glob("*.csv")) for run in self.errors_on(file)]
        for chosen, count, time, energy in ((runs, 1225, 5.96, 6.93), ([r for r in runs if r[0]], 462, 10.16, 9.81)):
            self.assertEqual(len(chosen), count)
            self.assertAlmostEqual(100 * statistics.fmean(run[1] for run in chosen), time, delta=0.01)
            self.assertAlmostEqual(100 * statistics.fmean(run[2] for run in chosen), energy, delta=0.01)


class BudgetOnTheKthLog(PowerStudy):
    """128 hosts, of which the budget leaves power for the 100 that the real machine had."""

    def setUp(self):
        super().setUp()
        log = SHARED / "data/imports/swf/kth-sp2.swf"
        self.rackcast("import", "swf", log, "-o", "tasks", "--core-speed", 1000, "--processors", "requested")
        self.hosts = nodes(128, cpuPowerModel=linear(95, 190))

    def waits_s(self, scenario):
        columns = (self.job_column(name, scenario) for name in ("task_id", "ready_time", "start_time"))
        return {job: (start - ready) / 1000 for job, ready, start in zip(*columns, strict=True)}

    def test_each_job_waits_as_in_pyss(self):
        self.warnings_of(self.hosts, {"pue": 1.2, "powerBudget": 25_992}, [{"backfill": "none"}, {"backfill": "easy"}])
        expected = rows_of(SHARED / "data/imports/swf/kth-sp2-waits.csv")
        self.assertEqual(len(expected), 28_481)
        for scenario, column in enumerate(("fcfs", "easy")):
            waits = self.waits_s(scenario)
            self.assertEqual([row["id"] for row in expected if waits[int(row["id"])] != int(row[column])][:10], [])

    def test_a_weekly_event_halves_the_machine(self):
        source = {"pue": 1.2, "powerBudgetTracePath": str(DATA / "weekly-event.csv")}
        self.assertEqual(self.warnings_of(self.hosts, source), "")
        self.assertEqual(self.figure("tasks_completed"), [28_481])
        self.assertEqual(sum(self.waits_s(0).values()), 187_646_678)


class LetsWaitAwhile(PowerStudy):
    """The second scenario of Wiesner et al. (Middleware 2021): 3,387 training jobs on three grids in 2020."""

    def carbon_kg(self, slack, region, shifts):
        self.jobs = rows_of(DATA / "shifting/jobs.csv")
        tasks = []
        for job in self.jobs:
            at = int(datetime.fromisoformat(job["submission_time"]).replace(tzinfo=UTC).timestamp()) * 1000
            length = int(job["minutes"]) * MINUTE
            deadline = at + length + int(job.get(f"slack_{slack}", 30)) * MINUTE
            tasks.append(task(length, at - START, deferrable=True, deadline=deadline))
        self.write_tasks(tasks)
        source = {"carbonTracePath": str(DATA / f"shifting/{region}_2020.parquet")}
        hosts = nodes(1, cores=4000, cpuPowerModel=linear(0, 4000))
        self.warnings_of(hosts, source, [{"shift": shift} for shift in shifts])
        return self.figure("carbon_operational_kg")

    def assert_starts(self, column):
        times = zip(self.job_column("start_time"), self.job_column("ready_time"), self.jobs, strict=True)
        self.assertEqual([job["id"] for start, ready, job in times if start - ready != int(job[column]) * MINUTE], [])

    def noisy_forecasts(self, region):
        trace = pq.read_table(DATA / f"shifting/{region}_2020.parquet")
        real = trace["carbon_intensity"].to_numpy()
        for seed in range(10):
            noisy = real + np.random.default_rng(seed).normal(0, 0.05 * real.mean(), len(real))
            file = self.write(f"noisy{seed}.parquet", {"timestamp": trace["timestamp"], "carbon_intensity": noisy})
            yield {"forecastTracePath": file.name}

    def test_each_start_and_the_carbon_that_is_saved(self):
        perfect = {"forecast": "perfect"}
        # In percent: with a perfect forecast, with yesterday's, with the study's noisy ones, and twice a week.
        savings = {"DE": (5.926, 1.627, 5.912, 14.130), "GB": (6.571, 2.452, 6.556, 14.751)}
        for region, expected in (savings | {"FR": (4.790, 1.172, 4.766, 11.153)}).items():
            (baseline,) = self.carbon_kg("baseline", region, [perfect])
            self.assert_starts(f"{region}_baseline")
            best, honest, *noisy = self.carbon_kg("next_workday", region, [perfect, {}, *self.noisy_forecasts(region)])
            self.assert_starts(f"{region}_next_workday")
            (semi_weekly,) = self.carbon_kg("semi_weekly", region, [perfect])
            self.assert_starts(f"{region}_semi_weekly")
            for carbon, saved in zip((best, honest, statistics.fmean(noisy), semi_weekly), expected, strict=True):
                self.assertAlmostEqual(100 * (1 - carbon / baseline), saved, delta=0.001, msg=region)


if __name__ == "__main__":
    if not DATA.is_dir():
        skip_file("the reference data is not beside this checkout")
    if SANITIZERS:
        skip_file("too slow under a sanitizer")
    unittest.main()
