"""Faster hosts, demand, recorded starts, orders of the queue, names as labels, and the column `hosts`."""

import collections
import unittest

import pyarrow.compute as pc
import pyarrow.parquet as pq
from harness import SANITIZERS, SHARED, CommandTest, needs_shared

HOUR, DAY, WEEK = 3_600_000, 86_400_000, 604_800_000
START = 1_740_787_200_000
HOSTS = "topology.clusters[0].hosts[0]"
WITH_HOSTS = {"filesToExport": ["job"], "computeExportConfig": {"jobExportColumns": ["start_time", "hosts"]}}


def hosts(count=1, name="node", mhz=1000, **keys):
    return {
        "name": name,
        "count": count,
        "cpu": {"coreCount": 1, "coreSpeed": mhz},
        "memory": {"memorySize": "64 GiB"},
        "cpuPowerModel": {"modelType": "linear", "idlePower": 100, "maxPower": 200},
        **keys,
    }


def job(length, at=0, nodes=1, **columns):
    return {"submission_time": START + at, "duration": length, "node_count": nodes, **columns}


class CapacityTest(CommandTest):
    def write_jobs(self, jobs):
        fixed = {"cpu_count": 1, "cpu_capacity": 1000, "mem_capacity": 1}
        rows = [{"id": number, **fixed, **row} for number, row in enumerate(jobs, 1)]
        tasks = {name: [row.get(name) for row in rows] for name in {name: 0 for row in rows for name in row}}
        self.write("jobs/tasks.parquet", tasks)
        fragments = {"id": tasks["id"], "duration": tasks["duration"], "cpu_usage": [500.0] * len(rows)}
        self.write("jobs/fragments.parquet", fragments)

    def experiment(self, entries, policy=None, workload=None, **keys):
        self.write("topology.json", {"clusters": [{"name": "main", "hosts": entries}]})
        experiment = {
            "name": "plan",
            "topologies": [{"pathToFile": "topology.json"}],
            "workloads": [{"type": "ComputeWorkload", "pathToFile": "jobs", "memoryUnit": "MiB", **(workload or {})}],
            "allocationPolicies": [policy or {"type": "batch"}],
            "exportModels": [{"filesToExport": ["job"]}],
        }
        return self.write("experiment.json", experiment | keys)

    def run_plan(self, *arguments, **keys):
        return self.rackcast("run", self.experiment(*arguments, **keys), "--no-report")

    def jobs(self, scenario=0, seed=0):
        table = pq.read_table(self.folder / f"output/plan/raw-output/{scenario}/seed={seed}/job.parquet")
        return table.sort_by("task_id").to_pydict()

    def times(self, column, scenario=0, unit=HOUR):
        return [(time - START) / unit for time in self.jobs(scenario)[column]]

    def summary(self):
        return self.table("output/plan/summary.parquet")


class Speedup(CapacityTest):
    def test_a_task_goes_at_the_pace_of_its_slowest_host_under_every_policy(self):
        self.write_jobs([job(12 * HOUR, nodes=2, recorded_wait=0)] * 2)
        policies = [{"type": "batch", "backfill": kind} for kind in ("none", "easy", "conservative", "greedy")]
        policies += [{"type": "recorded"}, {"type": "filter", "filters": [{"type": "VCpu"}]}]
        entries = [hosts(3, "new", 2500, speedup=4), hosts(1, "old", speedup=1.5)]
        done = self.run_plan(
            entries, allocationPolicies=policies, sweep={"workload.scalingPolicy": ["NoDelay", "Perfect"]}
        )
        self.assertEqual(done.stderr, "")
        for scenario in range(12):
            self.assertEqual(self.times("finish_time", scenario), [3, 8])
            # Each host is half loaded, whatever its clock, and so draws 150 W.
            self.assertEqual(self.jobs(scenario)["energy_j"], [2 * 150 * 3 * 3600, 2 * 150 * 8 * 3600])
        self.assertEqual(set(self.summary()["delay_mean_s"]), {0})

    def test_the_limit_shrinks_too_and_ends_are_rounded_up(self):
        self.write_jobs([job(1100), job(1101), job(5000, time_limit=2200)])
        self.run_plan([hosts(3, speedup=1.1)])
        self.assertEqual(self.times("finish_time", unit=1), [1000, 1001, 2000])
        self.assertEqual(self.jobs()["state"], ["COMPLETED", "COMPLETED", "TERMINATED"])

    def test_saved_work_goes_on_at_another_speed(self):
        self.write_jobs([job(12 * HOUR)])
        self.write("outages.csv", f"failure_interval,failure_duration,failure_intensity\n{5 * HOUR // 2},{DAY},0.5\n")
        self.run_plan(
            [hosts(1, "fast", speedup=4), hosts(1, "slow", speedup=2)],
            failureModels=[{"type": "trace-based", "pathToFile": "outages.csv", "repeat": False}],
            checkpointModels=[{"checkpointInterval": "2 h", "checkpointDuration": "15 min"}],
            runs=8,
        )
        # If the fast host fails, the trace's first 8 h are saved, and the other 4 take 2 h from 2.5 h on.
        self.assertEqual({(self.jobs(seed=seed)["finish_time"][0] - START) / HOUR for seed in range(8)}, {3.25, 4.5})

    def test_backfilling_plans_with_the_slowest_host_that_could_hold_a_task(self):
        self.write_jobs([job(4 * HOUR), job(HOUR, 1, nodes=2), job(6 * HOUR, 2)])
        self.run_plan([hosts(1, "old"), hosts(1, "new", speedup=2)])
        self.assertEqual(self.times("start_time")[2], 5)
        self.write_jobs([job(4 * HOUR), job(HOUR, 1, nodes=2), job(6 * HOUR, 2, mem_capacity=100_000)])
        self.run_plan([hosts(1, "old"), hosts(1, "new", speedup=2, memory={"memorySize": "128 GiB"})])
        self.assertEqual(self.times("start_time", unit=1)[2], 2)

    def test_a_faster_clock_without_speedup_gets_a_warning_for_a_job_log(self):
        self.write_jobs([job(HOUR)])
        warning = self.rackcast("validate", self.experiment([hosts(name="new", mhz=2000)])).stderr
        self.assertRegex(warning, r"warning: .*topologies\[0\] has the host .new. .*2000 MHz and no speedup.*1000 MHz")
        for entry in (hosts(mhz=1100), hosts(mhz=2000, speedup=1)):
            self.assertEqual(self.rackcast("validate", self.experiment([entry])).stderr, "")
        file = self.folder / "jobs/tasks.parquet"
        pq.write_table(pq.read_table(file).drop_columns("node_count"), file)
        self.assertEqual(self.rackcast("validate", self.experiment([hosts(mhz=2000)])).stderr, "")


class Demand(CapacityTest):
    def setUp(self):
        super().setUp()
        self.write_jobs(
            [job(1000 + index, index * 2 * HOUR, name=f"j{index}", recorded_wait=5) for index in range(1000)]
        )

    def submissions(self, scenario, seed=0):
        jobs = self.jobs(scenario, seed)
        return collections.Counter(zip(jobs["task_name"], jobs["submission_time"], strict=True))

    def test_copies_keep_the_hour_of_the_week_and_the_span(self):
        self.run_plan([hosts(4)], sweep={"workload.demand": [1, 1.5, 3]})
        original, grown, tripled = map(self.submissions, range(3))
        self.assertAlmostEqual(grown.total(), 1500, delta=60)
        self.assertEqual(tripled.total(), 3000)
        self.assertTrue(original < grown < tripled)
        first = {name: time for name, time in original}
        moves = collections.Counter((time - first[name]) / WEEK for name, time in tripled.elements())
        self.assertEqual(set(moves), set(range(-11, 12)))
        self.assertEqual(min(time for _, time in tripled), START)
        self.assertEqual(max(time for _, time in tripled), START + 1998 * HOUR)
        self.assertEqual(self.jobs(2)["task_id"], list(range(1, 3001)))

    def test_the_seeds_differ_unless_nothing_is_drawn(self):
        done = self.run_plan([hosts(4)], runs=2, sweep={"workload.demand": [1, 2]})
        self.assertIn("The 2 seeds give the same run in 1 of 2 scenarios, since nothing is drawn", done.stdout)
        self.assertNotEqual(self.submissions(1, 0), self.submissions(1, 1))
        self.assertNotIn("same run", self.run_plan([hosts(4)], workload={"demand": 2}, runs=2).stdout)

    def test_a_lower_demand_leaves_the_other_tasks_where_they_are(self):
        self.run_plan([hosts(4)], workload={"submissionTime": "2030-01-01"}, sweep={"workload.demand": [1, 0.1, 1e-9]})
        whole, tenth, least = map(self.submissions, range(3))
        self.assertAlmostEqual(tenth.total(), 100, delta=40)
        self.assertEqual(least.total(), 1)
        self.assertTrue(least < tenth < whole)

    def test_a_copy_waits_for_the_copy_of_its_parent(self):
        self.write_jobs([job(HOUR, parents=[]), job(HOUR, parents=[1]), job(1, 9 * WEEK, parents=[])])
        self.run_plan([hosts(30)], workload={"demand": 10})
        jobs = self.jobs()
        waits = collections.Counter(map(int.__sub__, jobs["ready_time"], jobs["submission_time"]))
        self.assertEqual(waits, {0: 20, HOUR: 10})

    def test_ids_that_leave_no_room_for_copies_are_refused(self):
        self.write_jobs([job(HOUR, id=2**31 - 1)])
        message = self.refusal("run", self.experiment([hosts()], workload={"demand": 2}))
        self.assertIn("needs ids for its copies above the workload's highest, 2,147,483,647", message)


class Recorded(CapacityTest):
    def test_due_tasks_go_by_their_time_and_none_blocks_another(self):
        self.write_jobs(
            [
                job(4 * HOUR, recorded_wait=HOUR),
                job(HOUR, nodes=2, recorded_wait=3 * HOUR),
                job(HOUR, nodes=2, recorded_wait=2 * HOUR),
                job(HOUR // 2, recorded_wait=4 * HOUR),
                job(HOUR, 2 * HOUR),
            ]
        )
        warning = self.run_plan([hosts(2)], {"type": "recorded", "exclusive": True}).stderr
        self.assertEqual(self.times("start_time"), [1, 6, 5, 4, 2])
        self.assertRegex(warning, "2 tasks started later than recorded, task 2 by the most, 10800 s")
        self.assertEqual(self.run_plan([hosts(5)], {"type": "recorded"}).stderr, "")
        self.assertEqual(self.times("start_time"), [1, 3, 2, 4, 2])

    def test_a_workload_without_the_column_is_refused(self):
        self.write_jobs([job(HOUR)])
        message = self.refusal("run", self.experiment([hosts()], {"type": "recorded"}))
        self.assertRegex(message, r"experiment.json:\d+:\d+: allocationPolicies\[0\] .*recorded_wait")


class Orders(CapacityTest):
    def test_each_order(self):
        self.write_jobs([job(HOUR, nodes=4), job(4 * HOUR, 1, 3), job(3 * HOUR, 2, 4), job(5 * HOUR, 3, 2)])
        orders = ["submission", "shortest", "smallest", "widest"]
        self.run_plan([hosts(4)], {"type": "batch", "backfill": "none"}, sweep={"allocationPolicy.order": orders})
        starts = [self.times("start_time", scenario)[1:] for scenario in range(4)]
        self.assertEqual(starts, [[1, 5, 8], [4, 1, 8], [6, 10, 1], [4, 1, 8]])
        self.assertEqual(self.summary()["policy"][:2], ["batch none", "batch none shortest"])

    def test_greedy_backfilling_protects_no_task(self):
        self.write_jobs([job(HOUR), job(HOUR, 1, 2), job(3 * HOUR, HOUR // 2)])
        self.run_plan([hosts(2)], sweep={"allocationPolicy.backfill": ["easy", "greedy"]})
        self.assertEqual([self.times("start_time", scenario) for scenario in (0, 1)], [[0, 1, 2], [0, 3.5, 0.5]])


class Settings(CapacityTest):
    def setUp(self):
        super().setUp()
        self.write_jobs([job(HOUR, nodes=2), job(HOUR, nodes=9)])

    def test_bad_values_are_refused_with_their_place(self):
        cases = [
            ({"entries": [hosts(speedup=0)]}, r"topology.json:\d+:\d+: .*speedup is 0; it must be above 0"),
            ({"entries": [hosts(speedup="fast")]}, r"speedup is .fast.; it must be a number"),
            ({"workload": {"demand": -1}}, r"experiment.json:\d+:\d+: workloads\[0\].demand is -1; it must be above 0"),
            ({"workload": {"demand": 101}}, "demand is 101; it must be at most 100"),
            ({"workload": {"sampleFraction": 1.5}}, "sampleFraction is 1.5; .*use the key demand"),
            (
                {"policy": {"type": "batch", "order": "shortst"}},
                r":\d+:\d+: .*order is .shortst.*did you mean .?shortest",
            ),
            (
                {"policy": {"type": "batch", "order": "widest", "backfill": "conservative"}},
                "order .* must be submission",
            ),
            ({"policy": {"type": "batch", "params": 3}}, "params is 3; it must be an object"),
            ({"sweep": {f"{HOSTS}.speedup": [1, -2]}}, "is -2; it must be above 0"),
        ]
        for keys, pattern in cases:
            with self.subTest(pattern):
                self.assertRegex(self.refusal("validate", self.experiment(**{"entries": [hosts()]} | keys)), pattern)

    def test_a_name_is_the_label_and_leaves_a_stored_run_valid(self):
        self.run_plan([hosts(2)])
        tracker = (self.folder / "output/plan/trackr.json").read_text()
        self.assertNotRegex(tracker, "demand|order")
        named = self.experiment(
            [hosts(2)],
            {"type": "batch", "name": "Our queue", "order": "submission"},
            {"name": 2024, "demand": 1},
            topologies=[{"pathToFile": "topology.json", "name": "Today"}],
        )
        self.assertIn("0 runs simulated", self.rackcast("run", named, "--resume", "--no-report").stdout)
        summary = self.summary()
        self.assertEqual(
            [summary[part] for part in ("topology", "workload", "policy")], [["Today"], ["2024"], ["Our queue"]]
        )

    def test_the_hosts_of_a_job_are_written_only_on_request(self):
        self.run_plan([hosts(1, "a"), hosts(1, "b")])
        self.assertNotIn("hosts", self.jobs())
        self.run_plan([hosts(1, "a"), hosts(1, "b")], exportModels=[WITH_HOSTS])
        self.assertEqual(list(self.jobs()), ["start_time", "hosts", "task_id", "task_name"])
        self.assertEqual(self.jobs()["hosts"], ["a,b", None])


@needs_shared
@unittest.skipIf(SANITIZERS, "too slow under a sanitizer")
class KthLog(CapacityTest):
    def import_log(self, processors="requested"):
        log = SHARED / "data/imports/swf/kth-sp2.swf"
        self.rackcast("import", "swf", log, "-o", "jobs", "--core-speed", 1000, "--processors", processors)

    def test_the_total_wait_under_each_order(self):
        self.import_log()
        totals_s = {
            ("shortest", "greedy"): 149_481_056,
            ("shortest", "easy"): 130_975_065,
            ("smallest", "none"): 435_011_880,
            ("widest", "easy"): 210_448_172,
        }
        policies = [{"type": "batch", "order": order, "backfill": backfill} for order, backfill in totals_s]
        self.run_plan([hosts(100)], allocationPolicies=policies)
        for scenario, (policy, total_s) in enumerate(totals_s.items()):
            jobs = self.jobs(scenario)
            self.assertEqual(sum(jobs["start_time"]) - sum(jobs["ready_time"]), total_s * 1000, policy)

    def test_a_speedup_of_two_equals_a_halved_trace(self):
        self.import_log()
        self.run_plan([hosts(100, mhz=2000, speedup=2)])
        faster, faster_summary = self.jobs(), self.summary()
        for name, columns in (("tasks", ("duration", "time_limit")), ("fragments", ("duration",))):
            table = pq.read_table(file := self.folder / f"jobs/{name}.parquet")
            for column in columns:
                table = table.set_column(table.column_names.index(column), column, pc.divide(table[column], 2))
            pq.write_table(table, file)
        self.run_plan([hosts(100)])
        self.assertEqual(len(faster["task_id"]), 28_481)
        self.assertEqual([column for column, values in self.jobs().items() if values != faster[column]], [])
        for figure in ("wait_mean_s", "delay_mean_s", "grid_energy_kwh"):
            self.assertEqual(faster_summary[figure], self.summary()[figure])

    def test_recorded_starts_every_job_when_the_log_does(self):
        self.import_log("allocated")
        tasks = pq.read_table(self.folder / "jobs/tasks.parquet").sort_by("id").to_pydict()
        self.assertEqual(self.run_plan([hosts(200)], {"type": "recorded"}).stderr, "")
        jobs = self.jobs()
        self.assertTrue(list(map(int.__sub__, jobs["start_time"], jobs["submission_time"])) == tasks["recorded_wait"])
        self.assertTrue(list(map(int.__sub__, jobs["finish_time"], jobs["start_time"])) == tasks["duration"])


if __name__ == "__main__":
    unittest.main()
