"""Tests forecasts against real experiments: `python backtest.py [FOLDER]`.

Each history in FOLDER/histories is cut at up to five points, and the rest is forecast and compared with what happened.
Each table in FOLDER/scaling is forecast from two or three of its own rows. FOLDER is by default that of the reference
data.
"""

import csv
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from harness import PROGRAM, SHARED

DATA = SHARED / "data/autosubmit/planning"
ONE_YEAR = {
    "DEFAULT": {"EXPID": "a000", "HPCARCH": "hpc"},
    "EXPERIMENT": {"DATELIST": 20000101, "MEMBERS": "fc0", "CHUNKSIZEUNIT": "year", "NUMCHUNKS": 1},
    "JOBS": {"SIM": {"RUNNING": "chunk", "WALLCLOCK": "90000:00"}},
}


class Trial(NamedTuple):
    """One forecast figure, and its true value."""

    group: str
    spread: dict[str, float]
    truth: float

    def error(self) -> float:
        return abs(self.spread["median"] / self.truth - 1)

    def lies_within(self, low: str, high: str) -> bool:
        return self.spread[low] is not None and self.spread[low] <= self.truth <= self.spread[high]


def variants_of(*arguments: object) -> Any:
    done = subprocess.run([PROGRAM, "forecast", *map(str, arguments), "--json"], capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return json.loads(done.stdout)["variants"]


def rows_of(table: Path) -> list[dict[str, str]]:
    with table.open() as file:
        return list(csv.DictReader(file))


def rest_of(history: Path, as_of: object) -> Any:
    """The forecast of a history from that time on. Some records have no submit times, and so no waits to draw."""
    waits = [] if any(row["submit"] for row in rows_of(history)) else ["--wait=0s"]
    return variants_of(history.with_suffix(".yml"), "--history", history, "--remaining", "--as-of", as_of, *waits)[0]


def cuts_of(history: Path) -> list[str]:
    """The times at which 3, a tenth, a quarter, half and three quarters of the chunks had completed."""
    finishes = sorted((row["finish"] for row in rows_of(history) if row["status"] == "COMPLETED"), key=float)
    count = len(finishes)
    return [finishes[done - 1] for done in sorted({3, max(3, count // 10), count // 4, count // 2, 3 * count // 4})]


def history_trials(folder: Path) -> dict[str, list[Trial]]:
    trials: dict[str, list[Trial]] = {"Total_core_hours": [], "calendar_days": []}
    for history in sorted(folder.glob("histories/*.csv")):
        machine = history.stem.partition("-")[0]
        for as_of in cuts_of(history):
            rest = rest_of(history, as_of)
            for figure, found in trials.items():
                found.append(Trial(machine, rest["metrics"][figure], rest["progress"]["actual"][figure]))
    return trials


def speeds_from(rows: Sequence[dict[str, str]], sizes: Sequence[str]) -> list[dict[str, float]]:
    """The SYPD that a scaling table of these rows gives for each size."""
    with tempfile.TemporaryDirectory() as scratch:
        table, configuration = Path(scratch, "scaling.csv"), Path(scratch, "a000.yml")
        table.write_text("cores,SYPD\n" + "".join(f"{row['cores']},{row['SYPD']}\n" for row in rows))
        configuration.write_text(json.dumps(ONE_YEAR))
        sweep = f"--set=JOBS.SIM.PROCESSORS={','.join(sizes)}"
        variants = variants_of(configuration, "--scaling", table, "--wait=0s", sweep)
    return [variant["metrics"]["SYPD"] for variant in variants]


def scaling_trials(folder: Path) -> Iterator[Trial]:
    """From a table's least and greatest size, and from those two with its middle one."""
    for table in sorted(folder.glob("scaling/*.csv")):
        rows = sorted(rows_of(table), key=lambda row: int(row["cores"]))
        for known in [rows[0], rows[-1]], [rows[0], rows[len(rows) // 2], rows[-1]]:
            others = [row for row in rows if all(row["cores"] != given["cores"] for given in known)]
            speeds = speeds_from(known, [row["cores"] for row in others]) if others else []
            for row, speed in zip(others, speeds, strict=True):
                yield Trial(f"from {len(known)} sizes", speed, float(row["SYPD"]))


def median_error(trials: Sequence[Trial]) -> float:
    return statistics.median(trial.error() for trial in trials)


def share_held(trials: Sequence[Trial], low: str = "low", high: str = "high") -> float:
    return statistics.mean(trial.lies_within(low, high) for trial in trials)


def main(folder: Path) -> None:
    if not (folder / "histories").is_dir():
        raise SystemExit(f"{folder} has no folder histories")
    print(f"{'Figure':32}{'Trials':>8}{'Median error':>14}{'low to high':>13}{'p05 to p95':>12}")
    for figure, trials in (history_trials(folder) | {"SYPD": list(scaling_trials(folder))}).items():
        groups = sorted({trial.group for trial in trials})
        parts = {f"  {group}": [trial for trial in trials if trial.group == group] for group in groups}
        for name, part in ({figure: trials} | parts).items() if trials else []:
            held = f"{share_held(part):13.1%}{share_held(part, 'p05', 'p95'):12.1%}"
            print(f"{name:32}{len(part):8}{median_error(part):14.2%}{held}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else DATA)
