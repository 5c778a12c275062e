"""Orders of the queue, `speedup` and `demand` on the log of a crowded site, each against plain EASY."""

import json
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from measure import SHARED, Bench, Command, measure, measure_in_turns

NODES = 159
ORDERS = ("shortest", "smallest", "widest")
FRAGMENTS_PER_TASK = 100

PYTHON_ORDER = """
import json, sys
sys.path.insert(0, sys.argv[1])
import rackcast

with open("easy.json") as file:
    experiment = json.load(file)
policies = [{"type": "batch", "exclusive": True, "order": lambda task: task.estimate_ms}]
rackcast.run(experiment | {"name": "python", "allocationPolicies": policies}, output="output", summary_only=True)
"""


def hosts(count: int, mhz: int = 2000, **keys: float) -> dict[str, Any]:
    return {
        "count": count,
        "cpu": {"coreCount": 40, "coreSpeed": mhz},
        "memory": {"memorySize": "192 GiB"},
        "cpuPowerModel": {"modelType": "linear", "idlePower": 100, "maxPower": 400},
        **keys,
    }


def write_experiment(
    folder: Path, name: str, entries: list[dict[str, Any]], order: str = "submission", **workload: str | int
) -> None:
    experiment = {
        "name": name,
        "topologies": [{"clusters": [{"name": "site", "hosts": entries}]}],
        "workloads": [{"pathToFile": "jobs", "type": "ComputeWorkload", **workload}],
        "allocationPolicies": [{"type": "batch", "exclusive": True, "order": order}],
    }
    (folder / f"{name}.json").write_text(json.dumps(experiment))


def split_fragments(source: Path, target: Path) -> None:
    """The same tasks, each with many fragments whose loads differ, so that the reader cannot join them."""
    target.mkdir(exist_ok=True)
    shutil.copy(source / "tasks.parquet", target)
    whole = pq.read_table(source / "fragments.parquet")
    columns = {name: np.repeat(whole[name].to_numpy(), FRAGMENTS_PER_TASK) for name in ("id", "duration", "cpu_usage")}
    columns["duration"] //= FRAGMENTS_PER_TASK
    columns["cpu_usage"][::2] /= 2
    pq.write_table(pa.table(columns), target / "fragments.parquet", row_group_size=1 << 19)


def make_inputs(bench: Bench, folder: Path) -> None:
    log = SHARED / "data/slurm/crowded/jobs.txt.gz"
    command: list[str | Path] = [bench.program, "import", "sacct", log, "-o", folder / "jobs", "--core-speed", "2000"]
    subprocess.run(command, check=True, capture_output=True)
    split_fragments(folder / "jobs", folder / "split")
    write_experiment(folder, "easy", [hosts(NODES)])
    for order in ORDERS:
        write_experiment(folder, order, [hosts(NODES)], order)
    write_experiment(folder, "speedup", [hosts(NODES // 2, 3000, speedup=1.7), hosts(NODES - NODES // 2)])
    for trace in ("jobs", "split"):
        for demand in (1, 10):
            write_experiment(folder, f"{trace}-{demand}", [hosts(NODES * demand)], pathToFile=trace, demand=demand)


def command_for(bench: Bench, experiment: str) -> Command:
    return [bench.program, "run", f"{experiment}.json", "--summary-only"]


def compare_with_easy(bench: Bench, name: str, folder: Path, command: Command, goal: float) -> None:
    turns = [partial(measure, each, folder, runs=3) for each in (command_for(bench, "easy"), command)]
    easy, result = measure_in_turns(3, *turns)
    bench.show(name, result)
    bench.at_most(
        name, f"time against plain EASY, which took {easy.wall_s:.3f} s", result.wall_s / easy.wall_s, goal, "x"
    )


def compare_memory_of_fragments(bench: Bench, name: str, folder: Path) -> None:
    """Fragments take the memory that a trace with many of them needs beyond the same tasks with one each."""
    fragments_mb = {}
    for demand in (1, 10):
        few, many = (measure(command_for(bench, f"{trace}-{demand}"), folder, runs=3) for trace in ("jobs", "split"))
        bench.show(f"{name}-{demand}", many)
        fragments_mb[demand] = many.peak_mb - few.peak_mb
    bench.at_most(name, "memory for fragments at a demand of 10", fragments_mb[10], fragments_mb[1], " MB")


def run(bench: Bench) -> None:
    folder = partial(bench.inputs, "capacity", partial(make_inputs, bench))
    for experiment in (*ORDERS, "speedup"):
        if bench.wants(name := f"capacity-{experiment}") and bench.has_shared(name):
            compare_with_easy(bench, name, folder(), command_for(bench, experiment), 2)
    if bench.wants(name := "capacity-python-order") and bench.has_shared(name):
        command: Command = [sys.executable, "-c", PYTHON_ORDER, bench.program.parent / "python"]
        compare_with_easy(bench, name, folder(), command, 10)
    if bench.wants(name := "capacity-demand") and bench.has_shared(name):
        compare_memory_of_fragments(bench, name, folder())
