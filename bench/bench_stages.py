"""Where the time of a run goes, beside the least that each stage could take."""

import json
import shutil
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq
from bench_experiments import SPEED_GOALS, Experiments
from measure import Bench, measure

# What bare loops take on one core of the machine in docs/dev/performance.md.
READING_NS_PER_ROW = 1.1  # With libparquet's column reader.
KEEPING_NS_PER_FRAGMENT = 14.0  # For each that differs from the one before it.
INTEGRATING_NS_PER_FRAGMENT = 2.6  # With one square root.
WRITING_NS_PER_VALUE = 7.0  # With libparquet and zstd at level 1.


def values_in(folder: Path) -> int:
    tables = [pq.read_metadata(file) for file in folder.rglob("*.parquet")]
    return sum(table.num_rows * table.num_columns for table in tables)


def rows_and_fragments_of(trace: Path) -> tuple[int, int]:
    table = pq.ParquetFile(trace / "fragments.parquet").read(["id", "cpu_usage"])
    ids, usages = (column.to_numpy() for column in table.columns)
    return len(ids), 1 + int(((ids[1:] != ids[:-1]) | (usages[1:] != usages[:-1])).sum())


def show_stages(bench: Bench, name: str, folder: Path) -> None:
    clear = partial(shutil.rmtree, folder / "output", ignore_errors=True)
    commands = (["--version"], ["validate", "experiment.json"], ["run", "experiment.json", "--summary-only"])
    totals = [measure([bench.program, *words], folder, prepare=clear) for words in (*commands, commands[-1][:2])]
    ends_ms = [1000 * total.cpu_s for total in totals]
    stages_ms = [end - start for start, end in zip([0, *ends_ms], ends_ms, strict=False)]

    trace = folder / json.loads((folder / "experiment.json").read_text())["workloads"][0]["pathToFile"]
    rows, fragments = rows_and_fragments_of(trace)
    floors_ms = [
        (rows * READING_NS_PER_ROW + fragments * KEEPING_NS_PER_FRAGMENT) / 1e6,
        fragments * INTEGRATING_NS_PER_FRAGMENT / 1e6,
        values_in(folder / "output") * WRITING_NS_PER_VALUE / 1e6,
    ]
    clear()
    parts = zip(("reading", "simulating", "writing"), stages_ms[1:], floors_ms, strict=True)
    shown = ", ".join(f"{stage} {cpu_ms:.0f} ({floor_ms:.0f})" for stage, cpu_ms, floor_ms in parts)
    print(f"{name:<36} CPU ms (bare loop): start-up {stages_ms[0]:.0f}, {shown}", flush=True)


def run(bench: Bench) -> None:
    for experiment in SPEED_GOALS:
        name = f"stages-{experiment}"
        if bench.wants(name) and bench.has_shared(name):
            show_stages(bench, name, Experiments(bench).folder(experiment))
