"""Imports the built package, and makes small experiments in memory."""

import contextlib
import os
import subprocess
import sys
import textwrap
import warnings
from pathlib import Path

import pandas as pd

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "commands"))
from harness import PROGRAM, ROOT, SHARED, CommandTest, needs_shared  # noqa: E402, F401

PACKAGES = PROGRAM.parent / "python"
sys.path.insert(0, str(PACKAGES))
import rackcast  # noqa: E402

START = pd.Timestamp("2025-03-01", tz="UTC")
START_MS = int(START.timestamp()) * 1000
COUNT = "topology.clusters[0].hosts[0].count"

# Submitted, hosts, duration and limit, in seconds.
SIX_JOBS = [(0, 6, 100, 100), (1, 8, 100, 100), (2, 9, 100, 100), (3, 2, 250, 250), (4, 2, 50, 90), (5, 2, 20, 200)]


def shortest_first(sim):
    while True:
        for task in sorted(sim.queue, key=lambda t: t.estimate_ms):
            sim.start(task)
        yield


def cluster(count, name="main", cores=1, source=None, **host):
    host = {
        "name": name,
        "count": count,
        "cpu": {"coreCount": cores, "coreSpeed": 1000},
        "memory": {"memorySize": 1024},
        "cpuPowerModel": {"modelType": "linear", "idlePower": 100, "maxPower": 200},
        **host,
    }
    return {"name": name, "hosts": [host]} | ({"powerSource": source} if source else {})


def workload(jobs=SIX_JOBS, **columns):
    submitted, nodes, duration, limit = (pd.Series(column) for column in zip(*jobs, strict=True))
    tasks = {
        "id": range(1, len(jobs) + 1),
        "submission_time": START + pd.to_timedelta(submitted, "s"),
        "cpu_count": 1,
        "cpu_capacity": 1000.0,
        "mem_capacity": 256,
        "node_count": nodes,
        "time_limit": limit * 1000,
    }
    fragments = {"id": tasks["id"], "duration": duration * 1000, "cpu_usage": 500.0}
    return pd.DataFrame(tasks | columns), pd.DataFrame(fragments)


def experiment(policy=None, clusters=None, trace=None, **keys):
    return {
        "name": "study",
        "topologies": [{"pathToFile": {"clusters": clusters or [cluster(10)]}}],
        "workloads": [{"pathToFile": trace or workload(), "type": "ComputeWorkload"}],
        "allocationPolicies": [{"type": "batch"} | ({"policy": policy} if policy else {})],
        **keys,
    }


def outages(*rows):
    """Each row has the wait and the length in seconds, and the share of the hosts."""
    frame = pd.DataFrame(rows, columns=["failure_interval", "failure_duration", "failure_intensity"])
    return [{"type": "trace-based", "pathToFile": frame * [1000, 1000, 1], "repeat": False}]


def starts_s(results, scenario=0):
    jobs = results.table("job", scenario).sort_values("task_id")
    return list((jobs.start_time - START_MS) / 1000)


class PackageTest(CommandTest):
    """Works in its scratch folder, and fails on a warning that it does not expect."""

    def setUp(self):
        super().setUp()
        self.enterContext(contextlib.chdir(self.folder))
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("error", rackcast.InputWarning)

    def refused(self, pattern):
        return self.assertRaisesRegex(rackcast.Error, pattern)

    def interpreter(self, script):
        """Another process, in which the names of this module are known."""
        command = [sys.executable, "-uB", "-c", "from support import *\n" + textwrap.dedent(script)]
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).resolve().parent), "RACKCAST": str(PROGRAM)}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = self.enterContext(subprocess.Popen(command, env=environment, text=True, **pipes))
        self.addCleanup(process.kill)
        return process

    def output_of(self, script):
        process = self.interpreter(script)
        printed, told = process.communicate(timeout=300)
        self.assertEqual(process.returncode, 0, told)
        return printed, told
