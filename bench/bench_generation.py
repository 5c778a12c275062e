"""The SURF week with a plant and a battery, which need every step of the site's power, against the week without."""

import json
from functools import partial
from pathlib import Path
from typing import Any

from measure import SHARED, Bench, Command, measure, measure_in_turns

DATA = SHARED / "data"
SITE = "topology.clusters[0]"
PLANT = {"tracePath": str(DATA / "power/microgrid/berlin.csv"), "peakPower": "60 kW"}
BATTERY = {
    "capacity": 100,
    "chargingSpeed": "50 kW",
    "dischargingSpeed": "50 kW",
    "efficiency": 0.9,
    "batteryPolicy": {"type": "selfConsumption"},
}
SIZES = {
    f"{SITE}.powerSource.generation[0].peakPower": [5000 * step for step in range(1, 41)],
    f"{SITE}.battery.capacity": [20 * step for step in range(1, 26)],
}


def write_experiment(folder: Path, name: str, topology: dict[str, Any], sweep: dict[str, Any] | None = None) -> None:
    experiment = {
        "name": name,
        "topologies": [topology],
        "workloads": [{"type": "ComputeWorkload", "pathToFile": str(DATA / "workloads/surf_week")}],
        "sweep": sweep,
    }
    (folder / f"{name}.json").write_text(json.dumps(experiment))


def make_inputs(folder: Path) -> None:
    topology = json.loads((DATA / "measured/surf_week_topology.json").read_text())
    site = topology["clusters"][0]
    site["powerSource"] = {"carbonTracePath": str(DATA / "carbon/NL_2021-2024.parquet")}
    write_experiment(folder, "plain", topology)
    site["powerSource"]["generation"] = [PLANT]
    site["battery"] = BATTERY
    write_experiment(folder, "solar", topology)
    write_experiment(folder, "sweep", topology, SIZES)


def command_for(bench: Bench, experiment: str) -> Command:
    return [bench.program, "run", f"{experiment}.json", "--summary-only"]


def run(bench: Bench) -> None:
    for experiment, against, goal in (("solar", "plain", 3), ("sweep", "solar", 30)):
        if not bench.wants(name := f"generation-{experiment}") or not bench.has_shared(name):
            continue
        folder = bench.inputs("generation", make_inputs)
        turns = [partial(measure, command_for(bench, each), folder, runs=3) for each in (against, experiment)]
        base, result = measure_in_turns(3, *turns)
        bench.show(name, result)
        what = f"time against the {against} week, which took {base.wall_s:.3f} s"
        bench.at_most(name, what, result.wall_s / base.wall_s, goal, "x")
