"""Shapes of input that make a naive simulator quadratic. Each runs at a tenth of its size and in full."""

import json
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from measure import Bench, Measurement, measure

Json = dict[str, Any]
HOUR_MS = 3_600_000


def write_trace(folder: Path, tasks: int, *, fragments: int = 1, gap_ms: int = 1000, **columns: object) -> None:
    """Tasks of one core and about an hour, whose demand changes at odd times."""
    random = np.random.default_rng(1)
    ids = np.arange(tasks, dtype=np.int32)
    defaults = {"cpu_count": 1, "cpu_capacity": 2000.0, "mem_capacity": 1000}
    table = {name: np.full(tasks, value) for name, value in defaults.items()}
    submitted = pa.array(ids.astype(np.int64) * gap_ms, pa.timestamp("ms"))
    (folder / "trace").mkdir(exist_ok=True)
    pq.write_table(
        pa.table({"id": ids, "submission_time": submitted, **table, **columns}), folder / "trace/tasks.parquet"
    )
    rows = tasks * fragments
    durations = random.integers(HOUR_MS // 2, 3 * HOUR_MS // 2, rows) // fragments
    usages = random.integers(500, 2000, rows).astype(float)
    pieces = pa.table({"id": np.repeat(ids, fragments), "duration": durations, "cpu_usage": usages})
    pq.write_table(pieces, folder / "trace/fragments.parquet")


def cluster(hosts: int, cores: int = 16) -> Json:
    host = {"count": hosts, "cpu": {"coreCount": cores, "coreSpeed": 2000}, "memory": {"memorySize": 256_000}}
    return {"hosts": [host]}


def write_experiment(folder: Path, topology: Json, scaling: str = "NoDelay", **more: object) -> None:
    (folder / "topology.json").write_text(json.dumps({"clusters": [topology]}))
    experiment = {
        "name": "growth",
        "topologies": [{"pathToFile": "topology.json"}],
        "workloads": [{"type": "ComputeWorkload", "pathToFile": "trace", "scalingPolicy": scaling}],
        **more,
    }
    (folder / "experiment.json").write_text(json.dumps(experiment))


def waiting_tasks(folder: Path, tasks: int) -> None:
    write_trace(folder, tasks, gap_ms=0, cpu_count=np.full(tasks, 9))
    write_experiment(folder, cluster(100), allocationPolicies=[{"type": "prefab", "policyName": "TaskNumMemorizing"}])


def crowded_host(folder: Path, tasks: int) -> None:
    write_trace(folder, tasks, fragments=10)
    write_experiment(folder, cluster(1), "Perfect", allocationPolicies=[{"type": "filter"}])


def several_weighers(folder: Path, hosts: int) -> None:
    cores = np.random.default_rng(2).choice([1, 2, 4, 8], 5 * hosts)
    write_trace(folder, 5 * hosts, gap_ms=HOUR_MS // (2 * hosts), cpu_count=cores, mem_capacity=cores * 4000)
    weighers = [{"type": "Ram"}, {"type": "VCpu"}, {"type": "InstanceCount", "multiplier": -1}]
    policy = {"type": "filter", "filters": [{"type": "VCpu"}, {"type": "Ram"}], "weighers": weighers}
    write_experiment(folder, cluster(hosts), allocationPolicies=[policy])


def chain(folder: Path, tasks: int) -> None:
    write_trace(folder, tasks, gap_ms=0, parents=[[task - 1] if task else [] for task in range(tasks)])
    write_experiment(folder, cluster(10))


def many_parents(folder: Path, parents: int) -> None:
    write_trace(folder, parents + 1, gap_ms=0, parents=[*([[]] * parents), list(range(parents))])
    write_experiment(folder, cluster(100))


def frequent_failures(folder: Path, tasks: int) -> None:
    write_trace(folder, tasks, gap_ms=6000)
    draws = {"iatSampler": 1 / 60, "durationSampler": 1 / 360, "nohSampler": 0.01}
    failures = {"type": "custom", **{key: {"type": "constant", "value": value} for key, value in draws.items()}}
    checkpoints = {"checkpointInterval": 600_000, "checkpointDuration": 10_000}
    write_experiment(folder, cluster(200), failureModels=[failures], checkpointModels=[checkpoints])


def many_clusters(folder: Path, clusters: int) -> None:
    write_trace(folder, 100 * clusters, fragments=10, gap_ms=24 * HOUR_MS // (100 * clusters))
    write_experiment(folder, {**cluster(10), "count": clusters})


SHAPES: dict[str, tuple[Callable[[Path, int], None], int]] = {
    "growth-waiting-tasks": (waiting_tasks, 100_000),
    "growth-crowded-host": (crowded_host, 1000),
    "growth-several-weighers": (several_weighers, 20_000),
    "growth-chain": (chain, 100_000),
    "growth-many-parents": (many_parents, 100_000),
    "growth-frequent-failures": (frequent_failures, 100_000),
    "growth-many-clusters": (many_clusters, 1000),
}


def measured(bench: Bench, name: str, size: int) -> Measurement:
    write = SHAPES[name][0]
    folder = bench.inputs(f"{name}-{size}", lambda folder: write(folder, size))
    clear = partial(shutil.rmtree, folder / "output", ignore_errors=True)
    result = measure([bench.program, "run", "experiment.json", "--summary-only"], folder, runs=5, prepare=clear)
    bench.show(f"{name}-{size}", result)
    return result


def run(bench: Bench) -> None:
    for name, (_, size) in SHAPES.items():
        if bench.wants(name):
            small, large = measured(bench, name, size // 10), measured(bench, name, size)
            bench.at_most(name, "time for ten times the work", large.wall_s / small.wall_s, 10, "x")
            bench.at_most(name, "memory for ten times the work", large.peak_mb / small.peak_mb, 10, "x")
