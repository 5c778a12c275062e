"""Plants and batteries on a metered week, against the recorded results of Vessim and Carbon Explorer."""

import csv
import unittest

from harness import SANITIZERS, SHARED, CommandTest, skip_file

DATA = SHARED / "data"
START_MS = 1_665_093_600_000
# One MHz of demand draws one watt, so that a task can play the readings of the meter.
HOST = {
    "cpu": {"coreCount": 1, "coreSpeed": 100_000},
    "memory": {"memorySize": 1000},
    "cpuPowerModel": {"modelType": "linear", "idlePower": 0, "maxPower": 100_000},
}


def rows_of(path):
    with open(DATA / path, newline="") as file:
        return list(csv.DictReader(file))


def topology_of(site):
    threshold = f"{site['threshold_kw']} kW"
    shaves = float(site["threshold_kw"]) > 0
    battery = {
        "capacity": float(site["capacity_kwh"]),
        "initialCharge": float(site["initial_kwh"]),
        "chargingSpeed": f"{site['speed_kw']} kW",
        "dischargingSpeed": f"{site['speed_kw']} kW",
        "efficiency": float(site["efficiency"]),
        "batteryPolicy": {"type": "peakShaving", "threshold": threshold} if shaves else {"type": "selfConsumption"},
    }
    source = {
        "carbonTracePath": str(DATA / "carbon/NL_2021-2024.parquet"),
        "generation": [{"tracePath": str(DATA / "power/microgrid/berlin.csv"), "peakPower": f"{site['peak_kw']} kW"}],
    }
    return {"clusters": [{"hosts": [HOST], "powerSource": source, "battery": battery}]}


class OtherSimulators(CommandTest):
    def test_six_sites(self):
        fragments = [f"1,30000,{row['power_draw']}\n" for row in rows_of("measured/surf_week_power.csv")]
        self.write("load/fragments.csv", "id,duration,cpu_usage\n" + "".join(fragments))
        self.write("load/tasks.csv", f"id,submission_time,cpu_count,cpu_capacity,mem_capacity\n1,{START_MS},1,1e5,1\n")
        sites = rows_of("power/microgrid/results.csv")
        experiment = {
            "name": "sites",
            "topologies": [topology_of(site) for site in sites],
            "workloads": [{"type": "ComputeWorkload", "pathToFile": "load"}],
        }
        self.write("e.json", experiment)
        self.rackcast("run", "e.json", "--summary-only")
        summary = self.table("output/sites/summary.parquet")
        self.assertEqual(len(sites), 6)
        for name in ("grid_energy_kwh", "exported_kwh", "battery_charge_left_kwh", "carbon_operational_kg"):
            for site, figure in zip(sites, summary[name], strict=True):
                self.assertAlmostEqual(figure, float(site[name]), delta=1e-4, msg=f"{name} of {site}")


if __name__ == "__main__":
    if not (DATA / "power").is_dir():
        skip_file("the reference data is not beside this checkout")
    if SANITIZERS:
        skip_file("the other tests run plants and batteries under the sanitizers")
    unittest.main()
