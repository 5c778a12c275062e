"""What a power budget and shifted starts cost, against the same job log without them."""

import json
import math
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from bench_batch import import_log
from measure import SHARED, Bench, measure_in_turns, run_once

# For each benchmark: the hosts, the keys of their power source, and those of the policy. The budget leaves power for
# 100 of the 128 hosts, so its baseline is the machine of 100.
VARIANTS: dict[str, tuple[int, dict[str, object], dict[str, object]]] = {
    "baseline": (100, {}, {}),
    "power-kth-budget": (128, {"powerBudgetTracePath": str(SHARED / "data/power/weekly-event.csv")}, {}),
    "power-kth-shift": (100, {"carbonTracePath": "carbon.csv"}, {"shift": {"maxDelay": "24 h"}}),
}


def write_hourly_carbon(file: Path) -> None:
    """Two years around the log, with a daily swing and a slower one of the weather."""
    first = datetime(1996, 9, 1)
    with file.open("w") as trace:
        trace.write("timestamp,carbon_intensity\n")
        for hour in range(2 * 8760):
            intensity = 300 + 80 * math.sin(hour * math.tau / 24) + 120 * math.sin(hour / 17)
            trace.write(f"{first + timedelta(hours=hour)},{intensity:.1f}\n")


def write_inputs(bench: Bench, folder: Path) -> None:
    import_log(bench, SHARED / "data/imports/swf/kth-sp2.swf", folder, nodes=100)
    write_hourly_carbon(folder / "carbon.csv")
    topology = json.loads((folder / "topology.json").read_text())
    experiment = json.loads((folder / "easy.json").read_text())
    for name, (hosts, source, policy) in VARIANTS.items():
        topology["clusters"][0]["hosts"][0]["count"] = hosts
        topology["clusters"][0]["powerSource"] = {"pue": 1.2, **source}
        (folder / f"{name}-topology.json").write_text(json.dumps(topology))
        own = {"name": name, "topologies": [{"pathToFile": f"{name}-topology.json"}]}
        policies = {"allocationPolicies": [{"type": "batch", **policy}]}
        (folder / f"{name}.json").write_text(json.dumps(experiment | own | policies))


def run(bench: Bench) -> None:
    for name in list(VARIANTS)[1:]:
        if not bench.wants(name) or not bench.has_shared(name):
            continue
        folder = bench.inputs("power-kth", partial(write_inputs, bench))
        commands = [(bench.program, "run", f"{one}.json", "--summary-only") for one in ("baseline", name)]
        without, whole = measure_in_turns(9, *(partial(run_once, command, folder) for command in commands))
        bench.show(name, whole)
        bench.at_most(name, "time against the same log without the keys", whole.wall_s / without.wall_s, 3, "x")
