"""Job logs under the batch policy: a real one, a generated million, and long queues that cannot start."""

import json
import random
import subprocess
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from measure import SHARED, Bench, Measurement, measure

# The CPU time of pyss, a scheduler simulator in Python, for the same log.
PYSS_CPU_S = {"none": 1.8, "easy": 2.9, "conservative": 7.4}
NODES = 5000
LOAD = 0.9


class Job(NamedTuple):
    submitted_s: int
    nodes: int
    run_s: int
    limit_s: int
    user: int = 1
    account: int = 1


def busy_centre(count: int) -> list[Job]:
    """Most jobs are narrow and short, most node time goes to wide and long ones, and limits are generous."""
    draws = random.Random(1)
    shapes = []
    for _ in range(count):
        nodes = 1 if draws.random() < 0.3 else round(2 ** draws.triangular(1, 11, 1))
        if draws.random() < 0.7:
            nodes = 1 << (nodes.bit_length() - 1)
        run_s = min(max(round(draws.lognormvariate(7.5, 1.6)), 10), 86_400)
        shapes.append((nodes, run_s, min(-(-round(run_s * draws.uniform(1, 5)) // 900) * 900, 86_400)))
    mean_gap_s = sum(nodes * run_s for nodes, run_s, _ in shapes) / (count * NODES * LOAD)
    jobs, now_s = [], 0.0
    for shape in shapes:
        jobs.append(Job(round(now_s), *shape))
        now_s += draws.expovariate(1 / mean_gap_s)
    return jobs


def blocked_queue(count: int) -> Iterator[Job]:
    """Some nodes are free, but each job is either too wide for them or would delay the head."""
    yield Job(0, NODES - 50, 2 * count, 2 * count)
    yield Job(0, NODES, 10, 10)
    for index in range(count):
        yield (
            Job(index, 51 + index % 50, 10, 10) if index % 2 else Job(index, 1 + index % 50, 10, 2 * count + index + 1)
        )


def write_log(file: Path, jobs: Iterable[Job]) -> None:
    with file.open("w") as log:
        for number, (submitted_s, nodes, run_s, limit_s, user, account) in enumerate(jobs, 1):
            log.write(f"{number} {submitted_s} -1 {run_s} {nodes} {run_s} -1 {nodes} {limit_s} -1 1 ")
            log.write(f"{user} {account} 1 1 1 -1 -1\n")


def import_log(bench: Bench, log: Path, folder: Path, nodes: int) -> None:
    command: list[str | Path] = [bench.program, "import", "swf", log, "-o", folder / "jobs", "--core-speed", "1000"]
    subprocess.run([*command, "--processors", "requested"], check=True, capture_output=True)
    host = {
        "count": nodes,
        "cpu": {"coreCount": 1, "coreSpeed": 1000},
        "memory": {"memorySize": "64 GiB"},
        "cpuPowerModel": {"modelType": "linear", "idlePower": 95, "maxPower": 190},
    }
    (folder / "topology.json").write_text(json.dumps({"clusters": [{"name": "main", "hosts": [host]}]}))
    for backfill in PYSS_CPU_S:
        experiment = {
            "name": backfill,
            "topologies": [{"pathToFile": "topology.json"}],
            "workloads": [{"pathToFile": "jobs", "type": "ComputeWorkload"}],
            "allocationPolicies": [{"type": "batch", "backfill": backfill}],
        }
        (folder / f"{backfill}.json").write_text(json.dumps(experiment))


def timed(bench: Bench, name: str, folder: Path, backfill: str, runs: int) -> Measurement:
    result = measure([bench.program, "run", f"{backfill}.json", "--summary-only"], folder, runs=runs)
    bench.show(name, result)
    return result


def generated_inputs(bench: Bench, name: str, make_jobs: Callable[[], Iterable[Job]]) -> Path:
    def make(folder: Path) -> None:
        write_log(folder / "jobs.swf", make_jobs())
        import_log(bench, folder / "jobs.swf", folder, NODES)
        (folder / "jobs.swf").unlink()

    return bench.inputs(name, make)


def timed_generated(bench: Bench, name: str, make_jobs: Callable[[], Iterable[Job]]) -> Measurement:
    return timed(bench, name, generated_inputs(bench, name, make_jobs), "easy", runs=3)


def run(bench: Bench) -> None:
    for backfill, pyss_cpu_s in PYSS_CPU_S.items():
        name = f"batch-kth-{backfill}"
        if bench.wants(name) and bench.has_shared(name):
            log = SHARED / "data/imports/swf/kth-sp2.swf"
            folder = bench.inputs("batch-kth", partial(import_log, bench, log, nodes=100))
            result = timed(bench, name, folder, backfill, runs=9)
            bench.at_most(name, "CPU time, a tenth of that of pyss", result.cpu_s, pyss_cpu_s / 10, " s")
    if bench.wants(name := "batch-1m"):
        first = timed_generated(bench, "batch-100k", lambda: busy_centre(1_000_000)[:100_000])
        whole = timed_generated(bench, name, lambda: busy_centre(1_000_000))
        bench.at_most(name, "time against its first 100,000 jobs", whole.wall_s / first.wall_s, 12, "x")
        bench.at_most(name, "peak memory", whole.peak_mb, 1000, " MB")
    if bench.wants(name := "batch-blocked-100k"):
        short = timed_generated(bench, "batch-blocked-10k", lambda: blocked_queue(10_000))
        long = timed_generated(bench, name, lambda: blocked_queue(100_000))
        bench.at_most(name, "time against a tenth of the queue", long.wall_s / short.wall_s, 12, "x")
