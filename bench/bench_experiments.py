"""Whole experiments, from files to files, beside OpenDC2 where it can run them."""

import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from measure import SHARED, Bench, Measurement, measure, measure_in_turns

# OpenDC2's wall time divided by rackcast's.
SPEED_GOALS = {
    "surf-week-totals": 85,
    "surf-week-full": 70,
    "bitbrains-contended-nodelay": 55,
    "tasks-100k": 70,
    "fragments-10k": 130,
    "surf-operations": 85,
    "sweep-24": 550,
    "surf-10x": 220,
}
MEMORY_SHARE_GOAL = 0.25
NAMES = [*SPEED_GOALS, "tasks-10k", "bitbrains-contended", "study-1056", "steam-grid", "hyperscale"]
# The greatest share of OpenDC2's time for another benchmark that each of these may take.
TIME_SHARE_GOALS = {
    "study-1056": ("sweep-24", 1 / 200),
    "steam-grid": ("sweep-24", 1 / 4),
    "hyperscale": ("surf-10x", 1 / 6),
}
SUMMARY_ONLY = {"study-1056", "steam-grid"}
LONG_RUNNING = {"steam-grid", "hyperscale"}
OURS, THEIRS = "rackcast", "OpenDC2"
TEN_TIMES = {"surf-10x": "surf-week-totals", "tasks-100k": "tasks-10k"}


@dataclass
class Experiments:
    """Measures an experiment when a goal first needs it, and only once."""

    bench: Bench
    results: dict[tuple[str, str], Measurement] = field(default_factory=dict)

    def folder(self, name: str) -> Path:
        large = ["--large"] if name == "hyperscale" else []

        def make(folder: Path) -> None:
            script = SHARED / "bench/make-inputs"
            subprocess.run([sys.executable, str(script), str(folder), *large], check=True, stdout=subprocess.DEVNULL)

        return self.bench.inputs("experiments-large" if large else "experiments", make) / name

    def turn(self, name: str, who: str, runs: int) -> Measurement:
        folder = self.folder(name)
        arguments = ["--experiment-path", "experiment.json"]
        if name in SUMMARY_ONLY:
            arguments = ["run", "experiment.json", "--summary-only"]
        program = self.bench.program if who == OURS else self.bench.opendc2
        assert program
        clear = partial(shutil.rmtree, folder / "output", ignore_errors=True)
        result = measure(
            [program, *arguments],
            folder,
            runs=runs,
            warmup=int(who == OURS and name not in LONG_RUNNING),
            prepare=clear,
        )
        clear()
        return result

    def keep(self, name: str, who: str, result: Measurement) -> None:
        self.results[name, who] = result
        self.bench.show(name, result, who)

    def result(self, name: str, who: str = OURS) -> Measurement:
        if (name, who) in self.results:
            return self.results[name, who]
        if self.bench.opendc2 and name in SPEED_GOALS:
            turns = (partial(self.turn, name, OURS, 5), partial(self.turn, name, THEIRS, 1))
            for whose, result in zip((OURS, THEIRS), measure_in_turns(3, *turns), strict=True):
                self.keep(name, whose, result)
        else:
            self.keep(name, OURS, self.turn(name, OURS, 3 if name in LONG_RUNNING else 9))
        return self.results[name, who]

    def ours(self, name: str) -> Measurement:
        return self.result(name, OURS)

    def theirs(self, name: str) -> Measurement:
        return self.result(name, THEIRS)


def judge_beside_opendc2(experiments: Experiments, name: str) -> None:
    bench, ours = experiments.bench, experiments.ours(name)
    if name in SPEED_GOALS:
        theirs = experiments.theirs(name)
        bench.at_least(name, "speed against OpenDC2", theirs.wall_s / ours.wall_s, SPEED_GOALS[name], "x")
        bench.at_most(name, "share of OpenDC2's memory", ours.peak_mb / theirs.peak_mb, MEMORY_SHARE_GOAL)
    if name in TIME_SHARE_GOALS:
        other, share = TIME_SHARE_GOALS[name]
        theirs = experiments.theirs(other)
        bench.at_most(name, f"share of OpenDC2's time for {other}", ours.wall_s / theirs.wall_s, share)


def judge_alone(experiments: Experiments, name: str) -> None:
    bench, ours = experiments.bench, experiments.ours(name)
    if name in TEN_TIMES:
        small = experiments.ours(TEN_TIMES[name])
        bench.at_most(name, f"time against {TEN_TIMES[name]}", ours.wall_s / small.wall_s, 10, "x")
        bench.at_most(name, f"memory against {TEN_TIMES[name]}", ours.peak_mb / small.peak_mb, 10, "x")
    if name == "bitbrains-contended":
        turns = (partial(experiments.turn, each, OURS, 1) for each in (name, f"{name}-nodelay"))
        perfect, no_delay = measure_in_turns(15, *turns)
        bench.at_most(name, "time against NoDelay, in turns", perfect.wall_s / no_delay.wall_s, 1.5, "x")
    if name == "hyperscale":
        bench.at_most(name, "peak memory", ours.peak_mb, 2000, " MB")


def run(bench: Bench) -> None:
    names = [name for name in NAMES if bench.wants(name)]
    if not names or not bench.has_shared(", ".join(names)):
        return
    experiments = Experiments(bench)
    for name in names:
        if bench.opendc2:
            judge_beside_opendc2(experiments, name)
        judge_alone(experiments, name)
    if not bench.opendc2:
        print("The goals against OpenDC2 were not judged. For those: make bench OPENDC2=RUNNER")
