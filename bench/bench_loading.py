"""`rackcast validate` on a large sweep: every combination is checked, in little time and memory."""

import json
import subprocess
from functools import partial
from pathlib import Path

from measure import Bench, measure


def write_sweep(program: str, folder: Path) -> None:
    """100,000 topologies, all different."""
    subprocess.run([program, "init", folder], check=True, capture_output=True)
    cluster = "topology.clusters[0]"
    experiment = {
        "topologies": [{"pathToFile": "topology.json"}],
        "workloads": [{"type": "ComputeWorkload", "pathToFile": "workload"}],
        "sweep": {
            f"{cluster}.hosts[0].count": {"from": 178, "to": 277},
            f"{cluster}.battery.batteryPolicy": [{"type": "single", "carbonThreshold": 10 * n} for n in range(25)],
            f"{cluster}.battery.capacity": {"from": 10, "to": 400, "step": 10},
            f"{cluster}.battery.chargingSpeed": {"of": f"{cluster}.battery.capacity", "times": 1000},
        },
    }
    (folder / "sweep.json").write_text(json.dumps(experiment))


def run(bench: Bench) -> None:
    name = "validate-100k-scenarios"
    if bench.wants(name):
        folder = bench.inputs(name, partial(write_sweep, str(bench.program)))
        bench.show(name, measure([bench.program, "validate", "sweep.json"], folder, runs=5))
