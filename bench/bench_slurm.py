"""The policy `slurm`: the log of a crowded site against EASY, a generated million, and a long queue that is held."""

import json
import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import bench_batch
import bench_capacity
from bench_batch import Job
from measure import Bench, Measurement, measure

MULTIFACTOR = {"weightAge": 10_000, "weightFairshare": 20_000, "weightJobSize": 5000}
USERS = 300
USERS_PER_ACCOUNT = 10


def write_with_policy(folder: Path, name: str, policy: dict[str, Any]) -> None:
    experiment = json.loads((folder / "easy.json").read_text())
    policies = [{"type": "slurm", **policy}]
    (folder / f"{name}.json").write_text(json.dumps(experiment | {"name": name, "allocationPolicies": policies}))


def compare_on_crowded_log(bench: Bench, name: str, priority: dict[str, int]) -> None:
    folder = bench.inputs("capacity", partial(bench_capacity.make_inputs, bench))
    partitions = [{"name": each, "hosts": ["site"], "exclusive": True} for each in ("defq", "short", "tiny")]
    write_with_policy(folder, name, {"priority": priority, "partitions": partitions})
    bench_capacity.compare_with_easy(bench, name, folder, bench_capacity.command_for(bench, name), 20)


def busy_centre_with_users(count: int) -> Iterator[Job]:
    """A few users submit most of the jobs."""
    draws = random.Random(2)
    for job in bench_batch.busy_centre(1_000_000)[:count]:
        user = int(USERS * draws.random() ** 3)
        yield job._replace(user=user, account=user // USERS_PER_ACCOUNT)


def held_queue(count: int) -> Iterator[Job]:
    """One user submits all jobs at once, with many different limits, and may run only a few at a time."""
    for index in range(count):
        yield Job(0, 1, 60 + index % 100, 200 + index % 1000)


def timed(bench: Bench, name: str, jobs: Iterator[Job], policy: dict[str, Any], runs: int = 3) -> Measurement:
    folder = bench_batch.generated_inputs(bench, name, lambda: jobs)
    write_with_policy(folder, "slurm", {"priority": MULTIFACTOR, **policy})
    result = measure([bench.program, "run", "slurm.json", "--summary-only"], folder, runs=runs, warmup=0)
    bench.show(name, result)
    return result


def run(bench: Bench) -> None:
    for kind, priority in {"recorded": {"weightRecorded": 1}, "multifactor": MULTIFACTOR}.items():
        if bench.wants(name := f"slurm-crowded-{kind}") and bench.has_shared(name):
            compare_on_crowded_log(bench, name, priority)
    if bench.wants(name := "slurm-1m"):
        first = timed(bench, "slurm-100k", busy_centre_with_users(100_000), {})
        whole = timed(bench, name, busy_centre_with_users(1_000_000), {}, runs=1)
        bench.at_most(name, "time against its first 100,000 jobs", whole.wall_s / first.wall_s, 15, "x")
        bench.at_most(name, "peak memory", whole.peak_mb, 2000, " MB")
    if bench.wants(name := "slurm-held-100k"):
        limited = {"qos": [{"name": "q1", "perUser": {"jobs": 10}}]}
        short = timed(bench, "slurm-held-10k", held_queue(10_000), limited)
        long = timed(bench, name, held_queue(100_000), limited)
        bench.at_most(name, "time against a tenth of the queue", long.wall_s / short.wall_s, 12, "x")
