"""What every benchmark module shares: choosing by name, timing, peak memory and goal lines."""

import fnmatch
import json
import shlex
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"

Command = Sequence[str | Path | int]


class BenchmarkError(Exception):
    """A benchmark could not be measured."""


@dataclass(frozen=True)
class Measurement:
    """Medians over the runs of one command, for the whole process."""

    wall_s: float
    cpu_s: float
    peak_mb: float
    runs: int


def run_once(command: Command, folder: Path) -> Measurement:
    """Each run has a hyperfine of its own, because hyperfine reports the highest memory of all its runs so far."""
    line = shlex.join(map(str, command))
    with tempfile.TemporaryDirectory() as scratch:
        export = Path(scratch) / "result.json"
        options = ["--shell=none", "--runs=1", "--show-output", f"--export-json={export}"]
        done = subprocess.run(["hyperfine", *options, line], cwd=folder, capture_output=True, errors="replace")
        if done.returncode != 0:
            raise BenchmarkError(f"{line} failed in {folder}:\n{done.stderr[-2000:]}")
        result = json.loads(export.read_text())["results"][0]
    return Measurement(result["median"], result["user"] + result["system"], result["memory_usage_byte"][0] / 1e6, 1)


def measure(
    command: Command, folder: Path, *, runs: int = 9, warmup: int = 1, prepare: Callable[[], object] | None = None
) -> Measurement:
    """Runs `command` in `folder`. `prepare` is called before each run and is not timed."""
    results = []
    for _ in range(warmup + runs):
        if prepare:
            prepare()
        results.append(run_once(command, folder))
    return median_of(results[warmup:])


def median_of(results: Sequence[Measurement]) -> Measurement:
    return Measurement(
        wall_s=statistics.median(result.wall_s for result in results),
        cpu_s=statistics.median(result.cpu_s for result in results),
        peak_mb=statistics.median(result.peak_mb for result in results),
        runs=sum(result.runs for result in results),
    )


def measure_in_turns(rounds: int, *turns: Callable[[], Measurement]) -> list[Measurement]:
    """For a ratio: a machine's speed drifts from minute to minute, and this lets the drift reach all alike."""
    results = [[turn() for turn in turns] for _ in range(rounds)]
    return [median_of(of_one) for of_one in zip(*results, strict=True)]


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


@dataclass
class Bench:
    """One sitting: the program under test, the benchmarks asked for, and the goals judged so far."""

    program: Path
    opendc2: Path | None
    patterns: Sequence[str]
    known_names: list[str] = field(default_factory=list)
    chosen_names: list[str] = field(default_factory=list)
    goals_held: int = 0
    goals_missed: list[str] = field(default_factory=list)

    def wants(self, name: str, *, only_when_named: bool = False) -> bool:
        """Whether to run the benchmark `name`. One that takes minutes or gigabytes must be spelled out."""
        self.known_names.append(name)
        if only_when_named:
            chosen = name in self.patterns
        else:
            chosen = not self.patterns or any(fnmatch.fnmatchcase(name, pattern) for pattern in self.patterns)
        if chosen:
            self.chosen_names.append(name)
        return chosen

    def has_shared(self, name: str) -> bool:
        """Whether the reference data is there. If it is not, says that `name` is skipped."""
        if not SHARED.is_dir():
            print(f"{name}: skipped, because its inputs come from {SHARED}, which is absent")
        return SHARED.is_dir()

    def inputs(self, name: str, make: Callable[[Path], object]) -> Path:
        """A folder beside the program that `make` fills once. Remove it to have it made again."""
        folder = self.program.parent / "bench" / name
        if not (folder / ".complete").exists():
            print(f"Making the inputs in {folder}", flush=True)
            folder.mkdir(parents=True, exist_ok=True)
            make(folder)
            (folder / ".complete").touch()
        return folder

    def show(self, name: str, result: Measurement, who: str = "rackcast") -> None:
        print(
            f"{name:<30} {who:<9} {result.wall_s:8.3f} s wall {result.cpu_s:8.3f} s CPU {result.peak_mb:7,.0f} MB peak"
            f"   (median of {result.runs})",
            flush=True,
        )

    def at_least(self, name: str, what: str, value: float, goal: float, unit: str = "") -> None:
        self._judge(name, f"{what}: {figure(value)}{unit}, goal at least {figure(goal)}{unit}", value >= goal)

    def at_most(self, name: str, what: str, value: float, goal: float, unit: str = "") -> None:
        self._judge(name, f"{what}: {figure(value)}{unit}, goal at most {figure(goal)}{unit}", value <= goal)

    def _judge(self, name: str, text: str, holds: bool) -> None:
        print(f"  {'holds ' if holds else 'MISSED'}  {text}", flush=True)
        if holds:
            self.goals_held += 1
        else:
            self.goals_missed.append(f"{name}, {text}")
