"""The KTH log under a policy written in Python, against the built-in EASY. Both are whole processes."""

import sys
from functools import partial

from bench_batch import import_log, timed
from measure import SHARED, Bench, measure

SCRIPT = """
import json, sys
sys.path.insert(0, sys.argv[1])
import rackcast

def shortest_first(sim):
    while True:
        for task in sorted(sim.queue, key=lambda t: t.estimate_ms):
            sim.start(task)
        yield

with open("easy.json") as file:
    experiment = json.load(file)
policies = [{"type": "batch", "policy": shortest_first}]
rackcast.run(experiment | {"name": "python", "allocationPolicies": policies}, output="output", summary_only=True)
"""


def run(bench: Bench) -> None:
    if bench.wants(name := "python-kth") and bench.has_shared(name):
        folder = bench.inputs(
            "batch-kth", partial(import_log, bench, SHARED / "data/imports/swf/kth-sp2.swf", nodes=100)
        )
        built_in = timed(bench, f"{name}-easy", folder, "easy", runs=9)
        own = measure([sys.executable, "-c", SCRIPT, bench.program.parent / "python"], folder, runs=5)
        bench.show(name, own)
        bench.at_most(name, "time against the built-in EASY", own.wall_s / built_in.wall_s, 50, "x")
