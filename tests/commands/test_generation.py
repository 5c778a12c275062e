"""Plants, exports, batteries with losses, and the metering of a budget."""

import json
import re
import unittest

from harness import CommandTest
from studies import HOUR_MS, RESULTS, START_MS, experiment

SOURCE = "topology.clusters[0].powerSource"
PEAK_POWER = f"{SOURCE}.generation[0].peakPower"
PLANT_COLUMNS = ["energy_generated", "energy_exported", "energy_curtailed"]
PLANT_FIGURES = ["generated_kwh", "exported_kwh", "curtailed_kwh", "onsite_share"]
HOST = {
    "cpu": {"coreCount": 1, "coreSpeed": 1000},
    "memory": {"memorySize": 1000},
    "cpuPowerModel": {"modelType": "linear", "idlePower": 500, "maxPower": 1500},
    "embodiedCarbon": 0,
}
PLANT = {"tracePath": "sun.csv", "peakPower": "4 kW"}
BATTERY = {
    "capacity": 1.5,
    "initialCharge": 0.45,
    "chargingSpeed": 1200,
    "dischargingSpeed": 900,
    "efficiency": 0.75,
    "batteryPolicy": {"type": "selfConsumption"},
}
DOWNLOAD = """Latitude (decimal degrees):\t52.010
Longitude (decimal degrees):\t4.360


Nominal power of the PV system (c-Si) (kWp):\t2.5
time,P,G(i),Int
20230621:1010,0.0,0.0,0.0
20230621:1110,1875.0,905.1,0.0
20230621:1210,1562.5,802.9,0.0
20230621:1310,0.0,0.0,0.0

P: PV system power (W)
Int: 1 means solar radiation values are reconstructed
"""


class SiteTest(CommandTest):
    """A host draws 1 kW for four hours, in which a plant gives 0, 3, 2.5 and 0 kW. It idles at 500 W."""

    def setUp(self):
        super().setUp()
        self.trace("sun.csv", "capacity_factor", [0, 0.75, 0.625, 0])
        self.trace("carbon.csv", "carbon_intensity", [400] * 80)
        self.tasks((0, [1000] * 4))
        self.site()

    def trace(self, name, column, hours):
        rows = [f"{START_MS + hour * HOUR_MS},{value}" for hour, value in enumerate(hours)]
        self.write(name, "\n".join([f"timestamp,{column}", *rows]))

    def tasks(self, *tasks):
        """Each task is the hour of its submission, and the host's power in each of its hours."""
        rows = [f"{task},{START_MS + hour * HOUR_MS},1,1000,1" for task, (hour, _) in enumerate(tasks)]
        self.write("jobs/tasks.csv", "\n".join(["id,submission_time,cpu_count,cpu_capacity,mem_capacity", *rows]))
        rows = [f"{task},{HOUR_MS},{power - 500}" for task, (_, powers) in enumerate(tasks) for power in powers]
        self.write("jobs/fragments.csv", "\n".join(["id,duration,cpu_usage", *rows]))

    def site(self, plant=PLANT, battery=None, others=(), **source):
        source = {"carbonTracePath": "carbon.csv", "generation": [plant] if plant else [], **source}
        cluster = {"name": "roof", "hosts": [HOST], "powerSource": source, "battery": battery}
        self.write("topology.json", {"clusters": [cluster, *others]})

    def experiment(self, exports=None, **keys):
        keys = {"allocationPolicies": [{"type": "batch"}], **keys}
        self.write("e.json", experiment(exportModels=[{"exportInterval": 3600, **(exports or {})}], **keys))

    def simulate(self, **keys):
        self.experiment(**keys)
        self.warnings = self.rackcast("run", "e.json").stderr
        self.summary = self.table(f"{RESULTS}/summary.parquet")

    def refused(self):
        self.experiment()
        return self.refusal("validate", "e.json")

    def rows(self, table="powerSource"):
        return self.table(f"{RESULTS}/raw-output/0/seed=0/{table}.parquet")

    def assert_near(self, found, expected):
        self.assertEqual([None if value is None else round(value, 6) for value in found], expected)

    def assert_figures(self, **expected):
        self.assert_near([self.summary[name][0] for name in expected], list(expected.values()))

    def assert_kwh(self, column, expected, table="powerSource"):
        self.assert_near([joules / 3.6e6 for joules in self.rows(table)[column][:4]], expected)


class Plants(SiteTest):
    def test_a_surplus_is_exported_up_to_the_limit(self):
        self.site(PLANT | {"carbonIntensity": 40}, exportLimit="1.8 kW", exportPricePerKwh=0.05, pricePerKwh=0.2)
        self.simulate()
        self.assert_kwh("energy_usage", [1, 0, 0, 1])
        self.assert_kwh("energy_exported", [0, 1.8, 1.5, 0])
        self.assert_kwh("energy_curtailed", [0, 0.2, 0, 0])
        self.assertEqual(list(self.rows())[-3:], PLANT_COLUMNS)
        self.assert_figures(generated_kwh=5.5, exported_kwh=3.3, curtailed_kwh=0.2, onsite_share=0.5)
        self.assert_figures(energy_cost=0.235, carbon_operational_kg=0.8, carbon_embodied_kg=0.22)

    def test_an_export_price_alone_gives_no_cost(self):
        self.site(exportPricePerKwh=0.1)
        self.simulate()
        self.assertNotIn("energy_cost", self.summary)
        self.assertRegex(self.warnings, "exportPricePerKwh is the site.s only price.*unknown.*pricePerKwh")

    def test_an_export_price_alone_does_not_lower_the_cost_of_ownership(self):
        self.trace("sun.csv", "capacity_factor", [0, 0.75, 0.625, 0] * 20)
        self.tasks((0, [1000]), (48, [1000]))
        self.site(PLANT | {"purchasePrice": 1000, "expectedLifetime": 10}, exportPricePerKwh=0.1)
        self.simulate()
        self.assert_figures(ownership_cost_per_year=100)

    def test_a_site_with_free_power_earns_its_exports(self):
        self.site(exportPricePerKwh=0.1, pricePerKwh=0)
        self.simulate()
        self.assert_figures(energy_cost=-0.35)

    def test_without_the_keys_there_are_no_new_columns(self):
        self.site(plant=None)
        self.simulate()
        self.assertEqual(list(self.rows())[-1], "carbon_emission")
        self.assertFalse({*PLANT_FIGURES, "battery_loss_kwh", "over_budget_kwh"} & set(self.summary))

    def test_a_figure_is_null_in_the_runs_that_lack_its_key(self):
        self.site(battery=BATTERY)
        self.simulate(sweep={"topology.clusters[0].battery.efficiency": [0.75, 1]})
        self.assert_near(self.summary["battery_loss_kwh"], [0.5, None])

    def test_the_columns_can_be_chosen_and_follow_running_totals(self):
        chosen = {"powerSourceExportColumns": ["energy_generated", "power_budget"]}
        self.simulate(exports={"runningTotals": True, "computeExportConfig": chosen})
        self.assert_kwh("energy_generated", [0, 3, 5.5, 5.5])
        self.assertFalse({"energy_exported", "power_budget"} & set(self.rows()))

    def test_a_trace_of_another_year_leaves_the_figures_of_the_grid_unknown(self):
        self.write("sun.csv", DOWNLOAD)
        self.site(pricePerKwh=1)
        self.simulate(period="day")
        self.assertRegex(self.warnings, "sun.csv: the run .* wholly outside this plant's trace .2023-06-21.*startTime")
        unknown = [*PLANT_FIGURES, "grid_energy_kwh", "peak_power_kw", "carbon_total_kg", "carbon_net_kg", "total_cost"]
        self.assertEqual([self.summary.get(name, [None])[0] for name in unknown], [None] * len(unknown))
        self.assert_figures(host_energy_kwh=4)
        self.assertEqual(self.table(f"{RESULTS}/periods.parquet")["grid_energy_kwh"], [None])

    def test_size_finds_the_plant_that_carries_half_of_the_load(self):
        self.experiment()
        search = ("--vary", PEAK_POWER, "--min", 0, "--max", 4000, "--until", "onsite_share>=0.5", "--json")
        self.assertEqual(json.loads(self.rackcast("size", "e.json", *search).stdout)["value"], 1600)

    def test_fit_refuses_a_plant(self):
        self.experiment()
        self.write("p.csv", "timestamp,power_draw\n1000,900\n")
        self.assertIn('"roof" has a plant', self.refusal("fit", "e.json", "--measured", "p.csv"))

    def test_the_report_has_the_load_and_the_generation(self):
        self.site(powerBudget=2000)
        self.simulate()
        page = (self.folder / RESULTS / "report.html").read_text()
        for key, values in {"load_kw": {1}, "generation_kw": {0, 3, 2.5}, "budget_kw": {2}}.items():
            self.assertEqual(set(json.loads(re.search(rf'"{key}":{{"means":(\[.*?\])', page)[1])), values)


class Batteries(SiteTest):
    def test_self_consumption(self):
        self.site(battery=BATTERY)
        self.simulate()
        self.assertNotIn("warning", self.warnings)
        self.assert_kwh("energy_usage", [0.55, 0, 0, 0.1])
        self.assert_kwh("charge", [0, 0.9, 1.5, 0.6], "battery")
        self.assertEqual(self.rows("battery")["battery_state"][:4], ["IDLE", "CHARGING", "IDLE", "DISCHARGING"])
        self.assertEqual(self.rows("battery")["power_draw"][:4], [0, 0, 0, 900])
        self.assert_figures(exported_kwh=1.5, battery_loss_kwh=0.5, onsite_share=0.8375)

    def test_peak_shaving_holds_the_grid_at_its_threshold_from_both_sides(self):
        self.tasks((0, [600, 1500, 1400, 500]))
        policy = {"type": "peakShaving", "threshold": "1 kW"}
        self.site(
            None, {"capacity": 1, "initialCharge": 0.3, "chargingSpeed": 450, "batteryPolicy": policy}, maxPower=1000
        )
        self.simulate()
        self.assert_kwh("energy_usage", [1, 1, 1.2, 0.95])
        self.assertIn("draws up to 1400 W", self.warnings)
        search = ("--vary", "topology.clusters[0].battery.batteryPolicy.threshold", "--min", 0, "--max", 2000)
        found = self.rackcast("size", "e.json", *search, "--until", "battery_charge_left_kwh>=0.899", "--json")
        self.assertEqual(json.loads(found.stdout)["value"], 1300)

    def test_a_battery_that_follows_carbon_gives_only_what_the_plant_lacks(self):
        policy = {"type": "single", "carbonThreshold": 100}
        self.site(battery=BATTERY | {"initialCharge": 1.5, "batteryPolicy": policy})
        self.simulate()
        self.assert_kwh("charge", [0.6, 0.6, 0.6, 0], "battery")
        self.assert_kwh("energy_usage", [0.1, 0, 0, 0.4])

    def test_a_limit_that_never_binds_changes_no_figure(self):
        self.trace("carbon.csv", "carbon_intensity", [100, 400, 100, 400, 400])
        self.tasks((0, [700, 1500, 1100, 900]))
        policy = {"type": "single", "carbonThreshold": 250}
        self.site(None, {"capacity": 1.1, "chargingSpeed": 1300, "batteryPolicy": policy}, pue=1.2)
        self.simulate(sweep={"topology.clusters[0].battery.dischargingSpeed": [None, "1 MW"]})
        for name in ("grid_energy_kwh", "peak_power_kw", "carbon_total_kg", "battery_charge_left_kwh"):
            self.assertAlmostEqual(*self.summary[name], places=12)


class Accounts(SiteTest):
    """The figures that build on the grid's: net figures, periods and years."""

    def test_plants_generate_in_the_tail_while_batteries_rest(self):
        self.trace("sun.csv", "capacity_factor", [0, 0.75, 0.625, 0, 0.5, 0.05, 0])
        self.site(PLANT | {"carbonIntensity": 40}, BATTERY, exportLimit=1000, exportPricePerKwh=0.1, pricePerKwh=0.25)
        self.simulate(horizon="6 h")
        # The run takes 0.65 kWh, exports 4/3 kWh and stores 0.15 kWh. Its tail takes 0.3 kWh and exports 1 kWh.
        self.assert_figures(grid_energy_kwh=0.65, carbon_total_kg=0.48)
        self.assert_figures(grid_energy_net_kwh=0.8, carbon_net_kg=0.628, energy_cost_net=-0.033333)
        for shard in (0, 1):
            self.rackcast("run", "e.json", "-o", "shards", "--shard", f"{shard}/2")
        (self.folder / "sun.csv").unlink()
        self.rackcast("gather", "shards/study")
        self.assertEqual(self.table("shards/study/summary.parquet"), self.summary)

    def test_the_tail_follows_a_moved_trace(self):
        self.site(PLANT | {"startTime": "2024-06-03T03:00:00Z"})
        self.simulate(horizon="6 h")
        self.assert_figures(grid_energy_kwh=4, grid_energy_net_kwh=4)

    def test_a_tail_beyond_the_trace_is_unknown(self):
        self.simulate(horizon="3 d")
        self.assert_figures(grid_energy_kwh=2, grid_energy_net_kwh=None, carbon_net_kg=None)
        self.assertIn("whose plant's trace has too few rows", self.warnings)

    def test_periods_and_years(self):
        self.trace("sun.csv", "capacity_factor", [0] * 12 + [0.5] * 2 + [0] * 35)
        self.tasks((0, [500]), (48, [500]))
        plant = PLANT | {"carbonIntensity": 50, "purchasePrice": 4000, "expectedLifetime": 20, "yearlyCost": 30}
        battery = BATTERY | {"initialCharge": 0, "capacity": 0.75}
        self.site(plant, battery, pricePerKwh=0.25, exportPricePerKwh=0.1)
        self.simulate(period="day")
        # Of the 4 kWh of the first day, 1 kWh is used, 2 kWh are exported, and the battery gives back 0.75 of 1 kWh.
        periods = self.table(f"{RESULTS}/periods.parquet")
        self.assert_near(periods["grid_energy_kwh"], [10.25, 12, 0.5])
        self.assert_near(periods["energy_cost"], [2.3625, 3, 0.125])
        self.assert_near(periods["carbon_total_kg"], [4.3, 4.8, 0.2])
        self.assert_figures(energy_per_year_kwh=4060.625, ownership_cost_per_year=230 + 978.65625)


class Budgets(SiteTest):
    def test_the_load_is_measured_whatever_the_plants_give(self):
        self.trace("budget.csv", "power_budget", [5000, 700, 900, 1000])
        other = {"name": "free", "hosts": [HOST | {"memory": {"memorySize": 1}, "count": 0}]}
        self.site(powerBudget=1200, powerBudgetTracePath="budget.csv", others=[other])
        self.simulate(allocationPolicies=[{"type": "batch", "powerEstimate": "off"}])
        rows = self.rows()
        self.assertEqual(rows["power_budget"][:8], [1200, None, 700, None, 900, None, 1000, None])
        self.assert_near([joules / 3.6e6 for joules in rows["energy_over_budget"][:8:2]], [0, 0.3, 0.1, 0])
        self.assert_figures(over_budget_kwh=0.4, over_budget_max_kw=0.3)
        self.assertIn('the load of "roof" is up to 300 W above its powerBudget', self.warnings)


class Downloads(SiteTest):
    def setUp(self):
        super().setUp()
        self.site(PLANT | {"startTime": "2024-06-03"})

    def test_pvgis_as_it_comes_and_as_spreadsheets_save_it(self):
        semicolons = re.sub(r"(\d)\.(\d)", r"\1,\2", DOWNLOAD.replace(",", ";").replace("\t", ";"))
        forms = {
            "as it comes": DOWNLOAD,
            "Windows": "\ufeff" + DOWNLOAD.replace("\n", "\r\n"),
            "padded": re.sub(r"(?m)^([^,\n]*)$", r"\1,,,", DOWNLOAD),
            "semicolons": semicolons,
            "an empty row": DOWNLOAD.replace("\n20230621:12", "\n\n20230621:12"),
            "no empty rows": re.sub("\n+", "\n", DOWNLOAD),
        }
        for name, text in forms.items():
            with self.subTest(name):
                self.write("sun.csv", text.encode())
                self.simulate()
                self.assert_kwh("energy_generated", [0, 3, 2.5, 0])
                self.assertNotIn("warning", self.warnings)

    def test_bad_downloads(self):
        for text, message in (
            (DOWNLOAD.replace("time,P,", "time,Gb(i),"), 'lacks the column P; .*"PV power"'),
            (DOWNLOAD.replace("Nominal power", "Slope"), 'lacks the nominal power .*"PV power"'),
            (DOWNLOAD.replace("time,", "time(UTC),"), "lacks the columns time and P; download the hourly data"),
            (DOWNLOAD.replace("\t2.5", "\t0"), 'sun.csv:5: the nominal power is "0"'),
            (DOWNLOAD.replace("\t2.5", "\t2,500"), 'sun.csv:5: the nominal power is "2,500"'),
            (DOWNLOAD.replace("1875.0", "18750"), 'sun.csv:8: P is "18750"; it must be from 0 to 5000 W'),
            (DOWNLOAD.replace("0621:12", "0631:12"), 'sun.csv:9: time is "20230631:1210"'),
            (DOWNLOAD + DOWNLOAD, "sun.csv:20: this row stands below the end of the table"),
        ):
            with self.subTest(message):
                self.write("sun.csv", text)
                self.assertRegex(self.refused(), message)


class BadInput(SiteTest):
    def test_a_factor_in_percent(self):
        for factor in (75, -0.1):
            self.trace("sun.csv", "capacity_factor", [0, factor])
            self.assertRegex(self.refused(), f"sun.csv:3: capacity_factor is {factor}.*fraction.*not a percentage or W")

    def test_keys(self):
        shaving = {"type": "peakShaving"}
        for keys, message in (
            ({"plant": PLANT | {"peakPower": -1}}, r"generation\[0\].peakPower is -1"),
            ({"plant": PLANT | {"carbonIntensity": -1}}, "carbonIntensity is -1"),
            ({"plant": PLANT | {"startTime": "03/04/2024"}}, "startTime is"),
            ({"plant": PLANT | {"purchasePrice": 1}}, "lacks the key expectedLifetime"),
            ({"plant": {"peakPower": 1}}, "lacks the key tracePath"),
            ({"generation": [PLANT] * 101}, "generation has 101 plants; a site may have 100"),
            ({"exportLimit": -1}, "exportLimit is -1"),
            ({"battery": BATTERY | {"efficiency": 85}}, "efficiency is 85; it must be at most 1"),
            ({"battery": BATTERY | {"efficiency": 0}}, "efficiency is 0; it must be above 0"),
            ({"battery": BATTERY | {"dischargingSpeed": -1}}, "dischargingSpeed is -1"),
            ({"battery": BATTERY | {"batteryPolicy": shaving}}, "lacks the key threshold"),
        ):
            with self.subTest(message):
                self.site(**keys)
                self.assertRegex(self.refused(), message)

    def test_settings_that_need_a_plant(self):
        self.site(None, BATTERY, carbonTracePath=None, exportLimit=0, exportPricePerKwh=0.1)
        self.simulate()
        for message in ("exportLimit has no effect", "exportPricePerKwh has no effect", "is selfConsumption, which"):
            self.assertIn(message, self.warnings)
        self.assertNotIn("no carbon trace to follow", self.warnings)
        self.assertNotIn("energy_cost", self.summary)


if __name__ == "__main__":
    unittest.main()
