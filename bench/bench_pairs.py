"""Pairs of inputs of which the second invites quadratic time, and the first is as large but harmless."""

import json
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from bench_growth import HOUR_MS, Json
from measure import Bench, Measurement, measure, measure_in_turns
from numpy.typing import ArrayLike, NDArray

DAY_MS = 24 * HOUR_MS
NODE_CORES = 128
NODE_MEMORY_MIB = 250_000
EASY = {"type": "batch", "backfill": "easy"}
CONSERVATIVE = {"type": "batch", "backfill": "conservative"}
DEFAULT_POLICY = {"type": "prefab"}


def write_jobs(
    folder: Path, submitted_ms: NDArray[np.int64], run_ms: NDArray[np.int64], cores: ArrayLike, **columns: object
) -> None:
    """Jobs of one fragment, each at three quarters of its cores."""
    ids = np.arange(len(run_ms), dtype=np.int32)
    counts = np.broadcast_to(cores, ids.shape).astype(np.int32)
    tasks = {
        "id": ids,
        "submission_time": pa.array(submitted_ms, pa.timestamp("ms")),
        "cpu_count": counts,
        "cpu_capacity": counts * 2000.0,
        "mem_capacity": np.full(len(ids), 2000),
    }
    folder.mkdir(exist_ok=True)
    pq.write_table(pa.table(tasks | columns), folder / "tasks.parquet")
    pq.write_table(
        pa.table({"id": ids, "duration": run_ms, "cpu_usage": counts * 1500.0}), folder / "fragments.parquet"
    )


def arrivals_ms(random: np.random.Generator, count: int, days: int) -> NDArray[np.int64]:
    return np.sort(random.integers(0, days * DAY_MS // 1000, count)) * 1000


def run_times_ms(random: np.random.Generator, count: int, median_s: float, spread: float) -> NDArray[np.int64]:
    return np.clip(random.lognormal(np.log(median_s), spread, count), 10, 2 * DAY_MS // 1000).astype(np.int64) * 1000


def nodes(count: int, memory_mib: int = NODE_MEMORY_MIB, **more: object) -> Json:
    return {
        "count": count,
        "cpu": {"coreCount": NODE_CORES, "coreSpeed": 2000},
        "memory": {"memorySize": memory_mib},
        "cpuPowerModel": {"modelType": "linear", "idlePower": 180, "maxPower": 650},
        **more,
    }


def listed_nodes(memories_mib: list[int]) -> list[Json]:
    return [{"hosts": [nodes(1, memory, name=f"node{index}") for index, memory in enumerate(memories_mib)]}]


def write_experiment(
    folder: Path, name: str, clusters: list[Json], policy: Json, jobs: str = "jobs", **more: object
) -> None:
    (folder / f"{name}-topology.json").write_text(json.dumps({"clusters": clusters}))
    experiment = {
        "name": name,
        "topologies": [{"pathToFile": f"{name}-topology.json"}],
        "workloads": [{"type": "ComputeWorkload", "pathToFile": jobs, "memoryUnit": "MiB"}],
        "allocationPolicies": [policy],
        **more,
    }
    (folder / f"{name}.json").write_text(json.dumps(experiment))


def shared_nodes(folder: Path) -> None:
    """A week of 75,000 jobs on 5,000 nodes. Most take a part of a node, and some have much memory for their cores."""
    random, count = np.random.default_rng(1), 75_000
    widths = np.where(random.random(count) < 0.2, random.integers(2, 64, count), 1).astype(np.int32)
    cores = np.where(widths > 1, random.choice([64, 96, 112, 128, 128], count), 2 ** random.integers(0, 8, count))
    memory_mib = np.minimum(cores * 500 * 2 ** random.integers(0, 6, count), NODE_MEMORY_MIB)
    run_ms = run_times_ms(random, count, 2200, 1.5)
    limits_ms = np.ceil(run_ms * random.uniform(1, 4, count) / HOUR_MS).astype(np.int64) * HOUR_MS
    columns = {"node_count": widths, "mem_capacity": memory_mib, "time_limit": limits_ms}
    write_jobs(folder / "jobs", arrivals_ms(random, count, 7), run_ms, cores, **columns)
    write_experiment(folder, "exclusive", [{"hosts": [nodes(5000)]}], EASY | {"exclusive": True})
    write_experiment(folder, "shared", [{"hosts": [nodes(5000)]}], EASY)


def uneven_nodes(folder: Path) -> None:
    """5,000 listed nodes at 90% load. Their memory differs by a few MiB, as it does in the output of `sinfo`."""
    random, count, days = np.random.default_rng(1), 30_000, 5
    widths = (2 ** np.minimum(random.geometric(0.45, count) - 1, 10)).astype(np.int32)
    run_ms = run_times_ms(random, count, 1800, 1.5)
    run_ms = (run_ms * (0.9 * 5000 * days * DAY_MS / (widths * run_ms).sum())).astype(np.int64)
    columns = {"node_count": widths, "time_limit": run_ms * random.integers(1, 5, count)}
    write_jobs(folder / "jobs", arrivals_ms(random, count, days), run_ms, NODE_CORES, **columns)
    write_experiment(folder, "equal", listed_nodes([NODE_MEMORY_MIB] * 5000), EASY)
    write_experiment(folder, "uneven", listed_nodes((NODE_MEMORY_MIB - random.integers(0, 8, 5000)).tolist()), EASY)


def job_array(folder: Path) -> None:
    """Equal jobs that are submitted at once to 1,000 nodes, and all end long before their limit."""
    random = np.random.default_rng(1)
    for name, count in ("2000-jobs", 2000), ("8000-jobs", 8000):
        run_ms = random.integers(500, 3500, count) * 1000
        write_jobs(folder / name, np.zeros(count, np.int64), run_ms, NODE_CORES, time_limit=np.full(count, 6 * HOUR_MS))
        write_experiment(folder, name, [{"hosts": [nodes(1000)]}], CONSERVATIVE, name)


def overruns(folder: Path) -> None:
    """A long queue of jobs without limits. With checkpoints, most outlive their estimate."""
    random, count = np.random.default_rng(1), 2000
    write_jobs(folder / "jobs", arrivals_ms(random, count, 2), run_times_ms(random, count, 6000, 1.2), NODE_CORES)
    write_experiment(folder, "plain", [{"hosts": [nodes(100)]}], CONSERVATIVE)
    write_experiment(folder, "checkpoints", [{"hosts": [nodes(100)]}], CONSERVATIVE, checkpointModels=[{}])


def placement(folder: Path) -> None:
    """100,000 tasks on 10,000 hosts. The hosts that rank first belong to a partition that few tasks may use."""
    random, count = np.random.default_rng(1), 100_000
    submitted_ms, run_ms = arrivals_ms(random, count, 1), random.integers(600, 7200, count) * 1000
    write_jobs(folder / "jobs", submitted_ms, run_ms, 32)
    write_jobs(folder / "bound", submitted_ms, run_ms, 32, partition=random.choice(["cpu"] * 9 + ["himem"], count))
    clusters: list[Json] = [
        {"name": "cpu", "hosts": [nodes(8000)]},
        {"name": "himem", "hosts": [nodes(2000, 4 * NODE_MEMORY_MIB)]},
    ]
    write_experiment(folder, "plain", clusters, DEFAULT_POLICY)
    write_experiment(folder, "partitions", clusters, DEFAULT_POLICY, "bound")
    write_experiment(folder, "random", clusters, {"type": "prefab", "policyName": "Random"})


def two_sites(folder: Path) -> None:
    """20,000 deferrable tasks for two sites, whose carbon is lowest at different hours."""
    random, count = np.random.default_rng(1), 20_000
    submitted_ms = arrivals_ms(random, count, 7)
    columns = {"deferrable": np.full(count, True), "deadline": pa.array(submitted_ms + DAY_MS, pa.timestamp("ms"))}
    write_jobs(folder / "jobs", submitted_ms, random.integers(600, 14_400, count) * 1000, 32, **columns)
    hours = np.arange(14 * 24)
    sites: list[Json] = []
    for name, offset_h in ("east", 0), ("west", 8):
        intensity = 350 + 120 * np.cos((hours - offset_h) * np.pi / 12) + random.normal(0, 12, len(hours))
        trace = {"timestamp": pa.array(hours * HOUR_MS, pa.timestamp("ms")), "carbon_intensity": intensity}
        pq.write_table(pa.table(trace), folder / f"{name}.parquet")
        sites.append({"hosts": [nodes(50)], "powerSource": {"carbonTracePath": f"{name}.parquet"}})
    write_experiment(folder, "one-trace", [sites[0], sites[0]], {"type": "prefab", "policyName": "Timeshift"})
    write_experiment(folder, "two-traces", sites, {"type": "prefab", "policyName": "Timeshift"})


def listed_hosts(folder: Path) -> None:
    """500 values of the PUE for 5,000 hosts and one task, so that nearly all time goes into the settings."""
    write_jobs(folder / "jobs", np.zeros(1, np.int64), np.full(1, HOUR_MS), 1)
    sweep = {"topology.clusters[0].powerSource.pue": {"from": 1.001, "to": 1.5, "step": 0.001}}
    write_experiment(folder, "counted", [{"hosts": [nodes(5000)]}], DEFAULT_POLICY, sweep=sweep)
    write_experiment(folder, "listed", listed_nodes([NODE_MEMORY_MIB] * 5000), DEFAULT_POLICY, sweep=sweep)


class Pair(NamedTuple):
    write: Callable[[Path], None]
    harmless: str
    costly: list[str]
    most_times: float
    # A shorter run counts as this long, since it is mostly start-up.
    floor_s: float = 0.05


PAIRS = {
    "growth-easy-shared-nodes": Pair(shared_nodes, "exclusive", ["shared"], 15),
    "growth-easy-uneven-nodes": Pair(uneven_nodes, "equal", ["uneven"], 4),
    "growth-conservative-job-array": Pair(job_array, "2000-jobs", ["8000-jobs"], 8),
    "growth-conservative-overrun": Pair(overruns, "plain", ["checkpoints"], 40),
    "growth-placement": Pair(placement, "plain", ["partitions", "random"], 5),
    "growth-timeshift-two-sites": Pair(two_sites, "one-trace", ["two-traces"], 20),
    "growth-sweep-listed-hosts": Pair(listed_hosts, "counted", ["listed"], 5, floor_s=0.2),
}


def measured(bench: Bench, folder: Path, experiment: str) -> Measurement:
    options = ["--summary-only", "--no-summary", "--no-report", "--no-progress", "-p", "1"]
    clear = partial(shutil.rmtree, folder / "output", ignore_errors=True)
    return measure([bench.program, "run", f"{experiment}.json", *options], folder, runs=1, warmup=0, prepare=clear)


def run(bench: Bench) -> None:
    for name, pair in PAIRS.items():
        if not bench.wants(name):
            continue
        folder = bench.inputs(name, pair.write)
        turns = [partial(measured, bench, folder, experiment) for experiment in [pair.harmless, *pair.costly]]
        harmless, *costly = measure_in_turns(3, *turns)
        bench.show(name, harmless, pair.harmless)
        for experiment, result in zip(pair.costly, costly, strict=True):
            bench.show(name, result, experiment)
            times = result.cpu_s / max(harmless.cpu_s, pair.floor_s)
            bench.at_most(name, f"CPU time of {experiment} against {pair.harmless}", times, pair.most_times, "x")
