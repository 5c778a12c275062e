"""Whole experiments, from files to files, beside OpenDC2 where it can run them."""

import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from measure import SHARED, Bench, Command, Measurement, measure

# OpenDC2's wall time divided by rackcast's.
SPEED_GOALS = {
    "surf-week-totals": 50,
    "surf-week-full": 45,
    "bitbrains-contended-nodelay": 50,
    "tasks-100k": 60,
    "fragments-10k": 80,
    "surf-operations": 40,
    "sweep-24": 200,
    "surf-10x": 80,
}
MEMORY_SHARE_GOAL = 0.25
NAMES = [*SPEED_GOALS, "tasks-10k", "bitbrains-contended", "study-1056", "hyperscale"]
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

    def measured(self, name: str, who: str, command: Command, runs: int, warmup: int) -> Measurement:
        if (name, who) not in self.results:
            folder = self.folder(name)

            def clear() -> None:
                shutil.rmtree(folder / "output", ignore_errors=True)

            self.results[name, who] = measure(command, folder, runs=runs, warmup=warmup, prepare=clear)
            clear()
            self.bench.show(name, self.results[name, who], who)
        return self.results[name, who]

    def ours(self, name: str) -> Measurement:
        arguments = ["--experiment-path", "experiment.json"]
        if name == "study-1056":
            arguments = ["run", "experiment.json", "--summary-only"]
        runs = 3 if name in ("study-1056", "hyperscale") else 9
        return self.measured(name, "rackcast", [self.bench.program, *arguments], runs, warmup=1)

    def theirs(self, name: str) -> Measurement:
        assert self.bench.opendc2
        return self.measured(name, "OpenDC2", [self.bench.opendc2, "--experiment-path", "experiment.json"], 3, warmup=0)


def judge_beside_opendc2(experiments: Experiments, name: str) -> None:
    bench, ours = experiments.bench, experiments.ours(name)
    if name in SPEED_GOALS:
        theirs = experiments.theirs(name)
        bench.at_least(name, "speed against OpenDC2", theirs.wall_s / ours.wall_s, SPEED_GOALS[name], "x")
        bench.at_most(name, "share of OpenDC2's memory", ours.peak_mb / theirs.peak_mb, MEMORY_SHARE_GOAL)
    for own, other, share in (("study-1056", "sweep-24", 1 / 20), ("hyperscale", "surf-10x", 1 / 2)):
        if name == own:
            theirs = experiments.theirs(other)
            bench.at_most(name, f"share of OpenDC2's time for {other}", ours.wall_s / theirs.wall_s, share)


def judge_alone(experiments: Experiments, name: str) -> None:
    bench, ours = experiments.bench, experiments.ours(name)
    if name in TEN_TIMES:
        small = experiments.ours(TEN_TIMES[name])
        bench.at_most(name, f"time against {TEN_TIMES[name]}", ours.wall_s / small.wall_s, 10, "x")
        bench.at_most(name, f"memory against {TEN_TIMES[name]}", ours.peak_mb / small.peak_mb, 10, "x")
    if name == "bitbrains-contended":
        twin = experiments.ours("bitbrains-contended-nodelay")
        bench.at_most(name, "time against its NoDelay twin", ours.wall_s / twin.wall_s, 2, "x")
    if name == "hyperscale":
        bench.at_most(name, "peak memory", ours.peak_mb, 3000, " MB")


def run(bench: Bench) -> None:
    names = [name for name in NAMES if bench.wants(name, only_when_named=name == "hyperscale")]
    if not names or not bench.has_shared(", ".join(names)):
        return
    experiments = Experiments(bench)
    for name in names:
        if bench.opendc2:
            judge_beside_opendc2(experiments, name)
        judge_alone(experiments, name)
    if not bench.opendc2:
        print("The goals against OpenDC2 were not judged. For those: make bench OPENDC2=RUNNER")
