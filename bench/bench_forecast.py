"""Expanding and forecasting Autosubmit workflows of 10,000 and 100,000 jobs."""

import json
import random
from pathlib import Path

from bench_experiments import OURS, Experiments
from measure import Bench, Command, Measurement, measure

MEMBERS = 10
SECTIONS = {"SIM": "SIM-1 CLEAN-12", "POST": "SIM POST-1", "TRANSFER": "POST", "CLEAN": "TRANSFER SIM+1"}


def make_experiments(folder: Path) -> None:
    """An ensemble with job limits, retrials and two wrappers, and a history in which some jobs take too long."""
    for jobs in (10_000, 100_000):
        configuration = {
            "DEFAULT": {"EXPID": "b001", "HPCARCH": "hpc"},
            "CONFIG": {"TOTALJOBS": 20, "MAXWAITINGJOBS": 20, "RETRIALS": 5},
            "EXPERIMENT": {
                "DATELIST": "18500101",
                "MEMBERS": f"fc[1-{MEMBERS}]",
                "CHUNKSIZEUNIT": "month",
                "NUMCHUNKS": jobs // MEMBERS // len(SECTIONS),
            },
            "PLATFORMS": {"HPC": {"TYPE": "slurm", "MAX_WALLCLOCK": "24:00"}},
            "WRAPPERS": {
                "CHAINS": {"TYPE": "vertical", "JOBS_IN_WRAPPER": "SIM", "MAX_WRAPPED": 6},
                "COPIES": {"TYPE": "horizontal", "JOBS_IN_WRAPPER": "TRANSFER"},
            },
            "JOBS": {
                name: {"RUNNING": "chunk", "DEPENDENCIES": parents, "WALLCLOCK": "02:00"}
                for name, parents in SECTIONS.items()
            },
        }
        (folder / f"{jobs}.yml").write_text(json.dumps(configuration, indent=1))
    chance = random.Random(1)
    lines = ["name,submit,start,finish,energy"]
    for section in SECTIONS:
        for chunk in range(1, 101):
            wait = chance.randrange(3000)
            run = (
                8000 if chunk == 1 else chance.randrange(3000, 5000) if section == "SIM" else chance.randrange(60, 600)
            )
            lines.append(f"b001_18500101_fc1_{chunk}_{section},0,{wait},{wait + run},{400 * run}")
    (folder / "history.csv").write_text("\n".join(lines))


def measure_growth(bench: Bench, name: str, options: Command, runs: int) -> Measurement:
    """Judges the step from 10,000 to 100,000 jobs, and returns the figures of the former."""
    folder = bench.inputs("workflows", make_experiments)
    results = []
    for jobs in (10_000, 100_000):
        results.append(measure([bench.program, name, f"{jobs}.yml", *options], folder, runs=runs))
        bench.show(f"{name}, {jobs:,} jobs", results[-1])
    bench.at_most(name, "time for ten times the jobs", results[1].wall_s / results[0].wall_s, 12, "x")
    return results[0]


def run(bench: Bench) -> None:
    if bench.wants("workflow"):
        measure_growth(bench, "workflow", ["--edges"], runs=9)
    if bench.wants("forecast"):
        small = measure_growth(bench, "forecast", ["--history=history.csv", "--runs=200", "--json"], runs=3)
        if bench.has_shared("forecast against surf-10x"):
            yardstick = Experiments(bench).turn("surf-10x", OURS, 9)
            bench.at_most("forecast", "time of 200 runs against surf-10x", small.wall_s / yardstick.wall_s, 10, "x")
