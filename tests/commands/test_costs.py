"""Figures by period, yearly figures and the cost of ownership."""

import csv
import json
import math
import re
import shutil
import unittest
from datetime import UTC, datetime, timedelta

from harness import CommandTest

HOUR_MS = 3_600_000
OUT = "output/plan"
BATTERY = {"capacity": 0, "chargingSpeed": 0, "batteryPolicy": {"type": "single", "carbonThreshold": 1}}
COUNT = "topology.clusters[0].hosts[0].count"


def host(count=1, idle_w=100, max_w=300, **keys):
    return {
        "name": "node",
        "count": count,
        "cpu": {"coreCount": 4, "coreSpeed": 1000},
        "memory": {"memorySize": 1000},
        "cpuPowerModel": {"modelType": "linear", "idlePower": idle_w, "maxPower": max_w},
        **keys,
    }


class PlanTest(CommandTest):
    def tasks(self, start, *tasks):
        """Each task is its submission and its length in hours, and its cores, which it keeps busy."""
        rows, fragments = [], []
        for number, (submitted, hours, cores) in enumerate(tasks):
            time = datetime.fromisoformat(start) + timedelta(hours=submitted)
            rows.append(f"{number},{time.isoformat()},{cores},{1000 * cores},1\n")
            fragments.append(f"{number},{round(hours * HOUR_MS)},{1000 * cores}\n")
        self.write("jobs/tasks.csv", "id,submission_time,cpu_count,cpu_capacity,mem_capacity\n" + "".join(rows))
        self.write("jobs/fragments.csv", "id,duration,cpu_usage\n" + "".join(fragments))

    def topology(self, *hosts, source=None, name="topology.json", **keys):
        source = {"pricePerKwh": 0.2} if source is None else source
        self.write(name, {"clusters": [{"hosts": hosts, "powerSource": source, **keys}]})

    def experiment(self, workload=None, **keys):
        self.write(
            "e.json",
            {
                "name": "plan",
                "topologies": [{"pathToFile": "topology.json"}],
                "workloads": [{"type": "ComputeWorkload", "pathToFile": "jobs", **(workload or {})}],
                "allocationPolicies": [{"type": "batch"}],
                **keys,
            },
        )

    def simulate(self, **keys):
        """The summary of the first run."""
        self.experiment(**keys)
        self.done = self.rackcast("run", "e.json", "--summary-only")
        return {name: values[0] for name, values in self.table(f"{OUT}/summary.parquet").items()}

    def periods(self):
        return self.table(f"{OUT}/periods.parquet")

    def page(self):
        return json.loads(re.search(r'id="data">([^<]*)</script>', (self.folder / OUT / "report.html").read_text())[1])

    def assert_close(self, found, expected):
        for value, right in zip(found, expected, strict=True):
            self.assertAlmostEqual(value, right, delta=1e-9 * abs(right))


class Periods(PlanTest):
    def setUp(self):
        super().setUp()
        # One host, from 22:00 on 31 January of a leap year. The second task waits from 23:00 until 02:00.
        self.tasks("2024-01-31T22:00", (0, 4, 4), (1, 2, 2), (29 * 24 + 1, 3, 1))
        self.topology(host())

    def starts(self):
        with open(self.folder / OUT / "periods.csv", newline="") as file:
            return [row["period_start"] for row in csv.DictReader(file)]

    def test_a_worked_example_by_month(self):
        self.simulate(period="month")
        found = self.periods()
        self.assertEqual(self.starts(), ["2024-01-01", "2024-02-01", "2024-03-01"])
        self.assertEqual(found["period_start"][1].replace(tzinfo=UTC), datetime(2024, 2, 1, tzinfo=UTC))
        self.assertEqual(found["core_hours_submitted"], [20, 3, 0])
        self.assertEqual(found["core_hours_used"], [8, 8 + 4 + 1, 2])
        self.assert_close(found["occupancy"], [1, 13 / (4 * 29 * 24), 0.25])
        self.assertEqual(found["tasks_started"], [1, 2, 0])
        self.assertEqual(found["wait_mean_s"], [0, 5400, None])
        self.assertEqual(found["wait_p95_s"], [0, 10800, None])
        energy = [0.6, 29 * 24 * 0.1 + 13 * 0.05, 0.3]
        self.assert_close(found["grid_energy_kwh"], energy)
        self.assert_close(found["energy_cost"], [0.2 * kwh for kwh in energy])
        self.assert_close(found["peak_power_kw"], [0.3, 0.3, 0.15])
        self.assertEqual(found["carbon_total_kg"], [None] * 3)

    def test_weeks_begin_on_monday_and_a_run_that_ends_at_midnight_has_no_further_day(self):
        self.simulate(period="Week")
        self.assertEqual(self.starts(), ["2024-01-29", "2024-02-05", "2024-02-12", "2024-02-19", "2024-02-26"])
        self.tasks("2024-02-28T12:00", (0, 36, 1))
        self.simulate(period="day")
        self.assertEqual(self.starts(), ["2024-02-28", "2024-02-29"])

    def test_an_exclusive_task_uses_its_whole_host(self):
        self.simulate(period="month", allocationPolicies=[{"type": "batch", "exclusive": True}])
        self.assertEqual(self.periods()["core_hours_used"], [8, 8 + 8 + 4, 8])

    def test_midnight_need_not_be_a_quarter_hour_of_the_run(self):
        self.tasks("2024-05-01T23:53:20", (0, 1, 4), (0.05, 1, 2), (24, 0.1, 1))
        self.simulate(period="day")
        # The first day has 400 s at 300 W.
        self.assert_close(self.periods()["grid_energy_kwh"][:1], [400 * 300 / 3.6e6])

    def test_the_periods_add_up_to_the_summary_with_traces_a_battery_and_failures(self):
        self.tasks("2024-01-01T07:11:13", *[(3.7 * task, 1 + task % 9, 1 + task % 4) for task in range(60)])
        hours = [datetime(2024, 1, 1) + timedelta(minutes=67 * row) for row in range(500)]
        rows = [(time.isoformat(), 200 + 150 * math.sin(row / 3)) for row, time in enumerate(hours)]
        self.write("c.csv", "timestamp,carbon_intensity\n" + "".join(f"{time},{value}\n" for time, value in rows))
        battery = {"capacity": 1, "chargingSpeed": 300, "batteryPolicy": {"type": "single", "carbonThreshold": 200}}
        self.topology(host(2), source={"pricePerKwh": 0.3, "pue": 1.4, "carbonTracePath": "c.csv"}, battery=battery)
        self.write("f.csv", "failure_interval,failure_duration,failure_intensity\n70000000,3000000,0.5\n")
        keys = {"failureModels": [{"type": "trace-based", "pathToFile": "f.csv"}]}
        without = self.simulate(**keys)
        summary = self.simulate(period="day", **keys)
        self.assertEqual(summary, without)
        self.assertGreater(summary["task_failures"], 0)
        found = self.periods()
        for name in ("grid_energy_kwh", "carbon_total_kg", "energy_cost"):
            self.assert_close([sum(found[name])], [summary[name]])
        self.assertEqual(max(found["peak_power_kw"]), summary["peak_power_kw"])
        self.assertEqual(sum(found["tasks_started"]), 60)

    def test_a_period_changes_no_byte_of_a_table(self):
        def tables():
            self.rackcast("run", "e.json")
            return {file.name: file.read_bytes() for file in self.folder.glob(f"{OUT}/raw-output/0/seed=0/*")}

        self.tasks("2024-01-01T07:11:13", (0, 900, 1), (800.1, 5, 2))
        self.experiment()
        without = tables()
        self.experiment(period="day")
        self.assertEqual(len(without), 6)
        self.assertEqual(tables(), without)

    def test_shards_and_resume_give_the_same_files(self):
        def files():
            return [(self.folder / OUT / name).read_bytes() for name in ("periods.csv", "periods.parquet")]

        keys = {"period": "week", "runs": 2, "currency": "kr"}
        self.topology(host(purchasePrice=900))
        self.simulate(sweep={COUNT: [1, 2, 3]}, **keys)
        whole, page = files(), self.page()
        found = self.periods()
        runs = [(scenario, seed) for scenario in range(3) for seed in range(2) for _ in range(5)]
        self.assertEqual(list(zip(found["scenario"], found["seed"], strict=True)), runs)
        self.assertEqual([len(page["periods"]["rows"]), len(page["cost_bases"]), page["currency"]], [3, 3, "kr"])

        self.simulate(sweep={COUNT: [2, 3]}, **keys)
        self.experiment(sweep={COUNT: [1, 2, 3]}, **keys)
        done = self.rackcast("run", "e.json", "--summary-only", "--resume")
        self.assertIn("4 finished earlier", done.stdout)
        self.assertEqual(files(), whole)

        shutil.rmtree(self.folder / OUT)
        for shard in ("0/2", "1/2"):
            self.rackcast("run", "e.json", "--summary-only", "--shard", shard)
        self.assertFalse((self.folder / OUT / "periods.csv").exists())
        self.assertRegex(self.rackcast("gather", OUT).stdout, r"\d kr")
        self.assertEqual(files(), whole)
        self.rackcast("report", OUT)
        for key in ("periods", "cost_bases", "currency"):
            self.assertEqual(self.page()[key], page[key])

    def test_resume_makes_the_runs_again_for_another_period_but_not_for_another_currency(self):
        self.simulate()
        for keys, simulated in [
            ({"period": "day"}, 1),
            ({"period": "month"}, 1),
            ({"period": "month", "currency": "£"}, 0),
        ]:
            self.experiment(**keys)
            done = self.rackcast("run", "e.json", "--summary-only", "--resume")
            self.assertEqual("0 runs simulated" not in done.stdout, bool(simulated), done.stdout)
        self.assertEqual((len(self.starts()), self.page()["currency"]), (3, "£"))

    def test_periods_of_other_inputs_do_not_stay_beside_the_results(self):
        self.simulate(period="day")
        self.simulate()
        self.assertEqual(list(self.folder.glob(f"{OUT}/periods.*")), [])
        self.assertEqual(len(list(self.folder.glob(f"{OUT}/previous/periods.*"))), 2)


class Years(PlanTest):
    def test_energy_and_backlog_are_those_of_the_window(self):
        # At 48 h the second task has run for 18 of its 100 hours, and the third not at all.
        self.tasks("2025-01-01", (0, 30, 4), (10, 100, 3), (48, 5, 2))
        self.topology(host())
        summary = self.simulate()
        self.assert_close([summary["energy_per_year_kwh"]], [(30 * 0.3 + 18 * 0.25) * 365 / 2])
        self.assert_close([summary["backlog_core_hours"]], [82 * 3 + 5 * 2])
        self.assertNotIn("ownership_cost_per_year", summary)

    def test_a_window_under_a_day_gives_no_yearly_figure(self):
        self.tasks("2025-01-01", (0, 300, 4), (23.99, 1, 1))
        self.topology(host(purchasePrice=100))
        summary = self.simulate()
        self.assertEqual([summary["energy_per_year_kwh"], summary["backlog_core_hours"]], [None, None])
        self.assertIsNone(summary.get("ownership_cost_per_year"))
        self.assertIn("less than a day", self.done.stderr)

    def test_a_task_that_was_slowed_counts_with_the_work_that_it_got(self):
        # The first task has the host to itself for 20 hours, and half of it for 10.
        self.tasks("2025-01-01", (0, 100, 4), (20, 100, 4), (30, 1, 4))
        self.topology(host())
        summary = self.simulate(workload={"scalingPolicy": "Perfect"}, allocationPolicies=[{"type": "filter"}])
        self.assert_close([summary["backlog_core_hours"]], [4 * (75 + 95 + 1)])

    def test_a_faster_host_does_more_core_hours_of_the_trace(self):
        self.tasks("2025-01-01", (0, 100, 4), (24, 1, 1))
        self.topology(host(speedup=2.5, yearlyCost=365), source={"pricePerKwh": 0})
        summary = self.simulate()
        self.assert_close([summary["backlog_core_hours"], summary["cost_per_core_hour"]], [4 * 40 + 1, 1 / (4 * 60)])


class Stragglers(PlanTest):
    """A dump of sacct has a job every three hours for three weeks, and may list one from two months before."""

    def dump(self, name, *older):
        start = datetime(2025, 1, 1)
        lines = ["JobID|Submit|Start|End|Elapsed|NNodes|NCPUS|Timelimit"]
        jobs = [*older, *((3 * job, 3 * job) for job in range(169))]
        for number, (submitted, started) in enumerate(jobs, 1):
            times = [(start + timedelta(hours=hours)).isoformat() for hours in (submitted, started, started + 1)]
            lines.append("|".join([str(number), *times, "01:00:00|1|4|02:00:00"]))
        self.write("jobs.txt", "\n".join(lines) + "\n")
        self.rackcast("import", "sacct", "jobs.txt", "-o", name, "--core-speed", 1000)
        return {"pathToFile": name}

    def setUp(self):
        super().setUp()
        cluster = {"hosts": [host(2, yearlyCost=100)], "powerSource": {"pricePerKwh": 0.2}}
        self.write("topology.json", {"clusters": [cluster], "demandCharge": {"perKw": 10, "days": 7}})
        self.stretched = self.dump("stretched", (-60 * 24, -1))

    def test_they_change_no_yearly_figure(self):
        names = ("energy_per_year_kwh", "backlog_core_hours", "ownership_cost_per_year", "cost_per_core_hour")
        clean = self.simulate(workload=self.dump("clean"))
        self.assert_close([clean["energy_per_year_kwh"]], [8760 * (0.2 + 0.2 / 3)])
        found = self.simulate(workload=self.stretched)
        self.assert_close([found[name] for name in names], [clean[name] for name in names])
        basis = self.page()["cost_bases"]["0"]
        start_s = datetime(2025, 1, 1, tzinfo=UTC).timestamp()
        self.assertEqual([basis["window_from_s"], basis["window_s"]], [start_s, 21 * 86400])

    def test_a_demand_moves_no_copy_into_their_time(self):
        self.simulate(workload=self.stretched | {"demand": 2}, period="month")
        self.assertEqual(self.periods()["core_hours_submitted"], [2 * 4, 0, 2 * 169 * 4])


class Ownership(PlanTest):
    def setUp(self):
        super().setUp()
        self.tasks("2025-01-01", (0, 50, 4), (73 * 24, 2000, 1))

    def test_a_hundred_hosts_cost_260000_a_year(self):
        watts = 150_000_000 / 8760 / 100
        self.topology(host(100, watts, watts, purchasePrice=8000, expectedLifetime=4, yearlyCost=300))
        summary = self.simulate(currency="EUR")
        names = ("energy_per_year_kwh", "ownership_cost_per_year", "cost_per_core_hour")
        self.assert_close([summary[name] for name in names], [150_000, 260_000, 52_000 / 200])
        self.assertRegex(self.done.stdout, r"ownership_cost_per_year +260,?000 EUR")

    def test_copies_of_a_cluster_batteries_and_the_demand_charge_count(self):
        battery = BATTERY | {"purchasePrice": 1000, "expectedLifetime": 10, "yearlyCost": 7}
        hosts = [host(2, 500, 500, purchasePrice=50), host(1, 0, 0, yearlyCost=1), host(0, purchasePrice=1e6)]
        cluster = {"count": 3, "hosts": hosts, "battery": battery, "powerSource": {"pricePerKwh": 0.1}}
        self.write("topology.json", {"clusters": [cluster], "demandCharge": {"perKw": 10, "days": 5}})
        expected = 3 * (2 * 50 / 5 + 1 + 107) + 3 * 8760 * 0.1 + 3 * 10 * 73
        self.assert_close([self.simulate()["ownership_cost_per_year"]], [expected])

    def test_prices_can_be_swept_and_a_run_without_any_has_no_cost(self):
        self.topology(host(2), source={"pricePerKwh": 0})
        self.simulate(sweep={"topology.clusters[0].hosts[0].purchasePrice": [None, 0, 500]})
        self.assertEqual(self.table(f"{OUT}/summary.parquet")["ownership_cost_per_year"], [None, 0, 200])

    def test_electricity_without_a_price(self):
        self.topology(host(yearlyCost=40), source={})
        self.assertEqual(self.simulate()["ownership_cost_per_year"], 40)
        self.assertIn("leaves out energy", self.done.stderr)
        priced = {"hosts": [host(yearlyCost=40)], "powerSource": {"pricePerKwh": 1}}
        self.write("topology.json", {"clusters": [priced, {"hosts": [host()]}]})
        self.assertIsNone(self.simulate().get("ownership_cost_per_year"))
        self.assertIn("lacks a price", self.done.stderr)

    def test_bad_input_is_refused_with_its_place(self):
        self.experiment()
        for hosts, keys, message in [
            (host(purchasePrice=-1), {}, r"hosts\[0\]\.purchasePrice is -1"),
            (host(yearlyCost="a lot"), {}, r'hosts\[0\]\.yearlyCost is "a lot"'),
            (host(purchasePrice="8.000,50"), {}, r"hosts\[0\]\.purchasePrice is"),
            (host(purchasePrice=5, expectedLifetime=0, embodiedCarbon=0), {}, "expectedLifetime is 0.*above 0"),
            (host(), {"battery": BATTERY | {"purchasePrice": 5}}, "battery lacks the key expectedLifetime"),
        ]:
            self.topology(hosts, **keys)
            self.assertRegex(self.refusal("validate", "e.json"), rf"topology\.json:\d+:\d+: .*{message}")
        self.topology(host())
        for keys, message in [
            ({"period": "montly"}, 'period is "montly".*month'),
            ({"period": 30}, "period is 30"),
            ({"currency": "EUR\x1b[2J"}, "currency is .*one line"),
            ({"currency": "x" * 17}, "currency is .*16 characters"),
        ]:
            self.experiment(**keys)
            self.assertRegex(self.refusal("validate", "e.json"), rf"e\.json:\d+:\d+: {message}")


if __name__ == "__main__":
    unittest.main()
