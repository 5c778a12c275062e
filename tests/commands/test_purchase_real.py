"""A purchase planned on real job logs, with one experiment file and no script."""

import collections
import unittest
from datetime import UTC, datetime, timedelta

from harness import SANITIZERS, SHARED, CommandTest, needs_shared


def nodes(name, count, cores, **keys):
    power = {"modelType": "linear", "idlePower": 150, "maxPower": 450}
    cpu = {"coreCount": cores, "coreSpeed": 2400}
    return {
        "name": name,
        "count": count,
        "cpu": cpu,
        "memory": {"memorySize": "192 GiB"},
        "cpuPowerModel": power,
    } | keys


def site(name, *hosts):
    return {"name": name, "clusters": [{"hosts": hosts, "powerSource": {"pricePerKwh": 0.2, "pue": 1.3}}]}


def month_of(time):
    return time.year, time.month


@needs_shared
@unittest.skipIf(SANITIZERS, "too slow under a sanitizer")
class RealLogs(CommandTest):
    def simulate(self, **keys):
        workloads = [{"type": "ComputeWorkload", "pathToFile": "jobs"}]
        self.write("e.json", {"name": "plan", "workloads": workloads, "period": "month", **keys})
        self.rackcast("run", "e.json", "--summary-only")
        return self.table("output/plan/summary.parquet"), self.table("output/plan/periods.parquet")

    def test_recorded_gives_the_core_hours_of_each_month_of_the_kth_log(self):
        log = SHARED / "data/imports/swf/kth-sp2.swf"
        lines = log.read_text(errors="replace").splitlines()
        origin_s = next(int(line.split(":")[1]) for line in lines if "UnixStartTime" in line)
        expected = collections.Counter()
        for line in lines:
            if not line.strip() or line.startswith(";"):
                continue
            _, submit_s, wait_s, run_s, cores, _, _, _, limit_s = map(float, line.split()[:9])
            # An import cuts a job to its time limit.
            time = datetime.fromtimestamp(origin_s + submit_s + wait_s, UTC)
            end = time + timedelta(seconds=min(run_s, limit_s) if limit_s > 0 else run_s)
            while time < end:
                until = min(end, datetime(time.year + time.month // 12, time.month % 12 + 1, 1, tzinfo=UTC))
                expected[month_of(time)] += cores * (until - time) / timedelta(hours=1)
                time = until
        self.rackcast("import", "swf", log, "-o", "jobs", "--core-speed", 2400, "--processors", "allocated")
        _, periods = self.simulate(
            topologies=[site("sp2", nodes("n", 128, 1))], allocationPolicies=[{"type": "recorded"}]
        )
        found = dict(zip(map(month_of, periods["period_start"]), periods["core_hours_used"], strict=True))
        self.assertEqual(list(found), sorted(expected))
        self.assertEqual(len(found), 12)
        for month, core_hours in found.items():
            self.assertAlmostEqual(core_hours, expected[month], delta=1e-6, msg=month)

    def test_use_growth_replacement_and_cost_of_a_crowded_site(self):
        self.rackcast("import", "sacct", SHARED / "data/slurm/crowded/jobs.txt.gz", "-o", "jobs", "--core-speed", 2400)
        old = {"cores": 40, "yearlyCost": 900}
        new = {"cores": 40, "speedup": 2, "purchasePrice": 12_000, "expectedLifetime": 5, "yearlyCost": 400}
        summary, periods = self.simulate(
            currency="EUR",
            topologies=[
                site("keep", nodes("old", 159, **old)),
                site("half", nodes("new", 80, **new), nodes("old", 79, **old)),
                site("whole", nodes("new", 159, **new)),
            ],
            allocationPolicies=[{"type": "batch", "exclusive": True}],
            sweep={"workload.demand": [1, 1.2, 1.5]},
        )
        runs = {(name, summary["workload.demand"][row]): row for row, name in enumerate(summary["topology"])}

        def figure(column, name, demand):
            return summary[column][runs[name, demand]]

        def by_month(column, name, demand):
            pairs = zip(periods["scenario"], periods[column], strict=True)
            return [value for scenario, value in pairs if scenario == runs[name, demand]]

        self.assertEqual(set(summary["tasks_terminated"]), {0})
        self.assertEqual(sum(by_month("tasks_started", "keep", 1)), 118_425)
        self.assertGreater(min(by_month("occupancy", "keep", 1)[1:8]), 0.6)
        submitted = sum(by_month("core_hours_submitted", "keep", 1))
        for demand in (1, 1.2, 1.5):
            self.assertAlmostEqual(
                sum(by_month("core_hours_submitted", "keep", demand)) / submitted, demand, delta=0.03
            )
            for column in ("wait_mean_s", "backlog_core_hours"):
                keep, half, whole = (figure(column, name, demand) for name in ("keep", "half", "whole"))
                self.assertTrue(keep > half > whole, (column, demand))
            for name, hardware in {"keep": 159 * 900, "half": 79 * 900 + 80 * 2800, "whole": 159 * 2800}.items():
                electricity = 0.2 * figure("energy_per_year_kwh", name, demand)
                self.assertAlmostEqual(figure("ownership_cost_per_year", name, demand), hardware + electricity, 5)
                self.assertTrue(150 < electricity / (0.2 * 1.3 * 159 * 8.76) < 450)
        # Growth is not free: the old nodes fall far behind, which the new ones do not.
        self.assertGreater(figure("backlog_core_hours", "keep", 1.5), 0.2 * submitted)
        self.assertLess(figure("backlog_core_hours", "whole", 1.5), 0.05 * submitted)


if __name__ == "__main__":
    unittest.main()
