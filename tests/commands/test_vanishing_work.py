"""Work, outages and data that a run lacks must show in its figures, and must not make a small cluster look enough."""

import json
import unittest

from harness import CommandTest

HOUR_MS = 3_600_000
DAY_MS = 24 * HOUR_MS
START_MS = 1_700_006_400_000  # 2023-11-15, midnight.
COUNT = "topology.clusters[0].hosts[0].count"
HOST = {
    "name": "plain",
    "cpu": {"coreCount": 4, "coreSpeed": 1000},
    "memory": {"memorySize": 9000},
    "cpuPowerModel": {"modelType": "linear", "idlePower": 1000, "maxPower": 2000},
}
GPU_HOST = {**HOST, "name": "gpu", "memory": {"memorySize": 100}, "gpu": {"coreCount": 1, "coreSpeed": 500}}
OVERCOMMITTING = {"type": "filter", "filters": [{"type": "VCpu", "allocationRatio": 8}], "weighers": [{"type": "VCpu"}]}


def task(*fragments, **columns):
    """Each fragment is its length in ms, its CPU demand and its GPU demand."""
    defaults = {"submission_time": START_MS, "cpu_count": 1, "cpu_capacity": 1000, "mem_capacity": 10, "gpu_count": 0}
    return {**defaults, "node_count": 1, "time_limit": 10**12, **columns}, fragments


class LossCase(CommandTest):
    def inputs(self, tasks, hosts=(HOST,), source=None, scaling="NoDelay", topology=None, **keys):
        rows = [{"id": number, **columns} for number, (columns, _) in enumerate(tasks)]
        lines = [",".join(map(str, cells)) for cells in (rows[0].keys(), *(row.values() for row in rows))]
        self.write("work/tasks.csv", "\n".join(lines))
        lines = [f"{number},{ms},{cpu},{gpu}" for number, (_, steps) in enumerate(tasks) for ms, cpu, gpu in steps]
        self.write("work/fragments.csv", "\n".join(["id,duration,cpu_usage,gpu_usage", *lines]))
        self.write("t.json", {"clusters": [{"hosts": hosts, "powerSource": source or {}}], **(topology or {})})
        workload = {"type": "ComputeWorkload", "pathToFile": "work", "scalingPolicy": scaling, "memoryUnit": "MiB"}
        self.write("e.json", {"name": "e", "topologies": [{"pathToFile": "t.json"}], "workloads": [workload], **keys})

    def summary(self):
        self.done = self.rackcast("run", "e.json")
        return {name: values[0] for name, values in self.table("output/e/summary.parquet").items()}

    def rows(self, table):
        return self.table(f"output/e/raw-output/0/seed=0/{table}.parquet")


class GpuTasks(LossCase):
    TASKS = (
        task((HOUR_MS, 100, 0), (HOUR_MS, 100, 200)),
        task((HOUR_MS, 100, 0), gpu_count=1),
        task((HOUR_MS, 100, 0)),
    )

    def hosts_of_tasks(self):
        rows = self.rows("task")
        return list(dict(zip(rows["task_id"], rows["host_name"], strict=True)).values())

    def test_they_get_a_host_with_a_gpu(self):
        strict = {"type": "prefab", "policyName": "CoreMem", "gpuTasksNeedGpu": True}
        for policies in ([], [strict], [{"type": "batch"}]):
            self.inputs(self.TASKS, [HOST, GPU_HOST], **({"allocationPolicies": policies} if policies else {}))
            self.assertEqual(self.summary()["work_lost_share"], 0)
            self.assertEqual(self.hosts_of_tasks(), ["gpu", "gpu", "plain"], policies)

    def test_without_any_gpu_their_work_does_not_count_as_done(self):
        self.inputs(self.TASKS)
        summary = self.summary()
        self.assertEqual((summary["tasks_completed"], summary["tasks_terminated"]), (2, 1))
        self.assertIn("work for a GPU", self.done.stderr)

    def test_a_named_prefab_places_as_in_opendc2_and_shows_the_loss(self):
        self.inputs(self.TASKS, [HOST, GPU_HOST], allocationPolicies=[{"type": "prefab", "policyName": "Mem"}])
        self.assertAlmostEqual(self.summary()["work_lost_share"], 200 / 600)
        self.assertIn("gpuTasksNeedGpu", self.done.stderr)


class LostWork(LossCase):
    def test_it_is_the_share_of_cpu_and_gpu_demand_that_was_not_met(self):
        tasks = [task((HOUR_MS, 3000, 800), (HOUR_MS, 1000, 0)), task((HOUR_MS, 2000, 0))]
        self.inputs(tasks, [GPU_HOST])
        self.assertAlmostEqual(self.summary()["work_lost_share"], (1000 + 300) / 6800)
        self.assertRegex(self.done.stdout, r"work_lost_share +0\.191")
        self.inputs(tasks, [GPU_HOST], scaling="Perfect")
        self.assertEqual(self.summary()["work_lost_share"], 0)
        self.assertNotIn("work_lost_share", self.done.stdout)


class Sizing(LossCase):
    def size(self, *conditions):
        until = [word for condition in ("tasks_late<=0", *conditions) for word in ("--until", condition)]
        done = self.rackcast("size", "e.json", "--vary", COUNT, "--min", 1, "--max", 9, "--json", *until)
        answer = json.loads(done.stdout)
        return answer["value"], {trial["value"]: trial for trial in answer["trials"]}

    def test_a_task_that_is_slowed_past_its_limit_fails_a_trial(self):
        # Two on a host just keep their limit. The last task would overrun its limit on any number of hosts.
        tasks = [task((HOUR_MS, 4000, 0), cpu_count=4, time_limit=2 * HOUR_MS)] * 6
        tasks.append(task((HOUR_MS, 0, 0), time_limit=1000))
        self.inputs(tasks, scaling="Perfect", allocationPolicies=[OVERCOMMITTING])
        value, trials = self.size()
        self.assertEqual((value, trials[2]["tasks_slowed_to_limit"]), (3, 6))

    def test_work_that_only_the_smaller_value_loses_fails_a_trial_unless_it_is_allowed(self):
        # Each task loses a fifth of its work even on a host of its own.
        self.inputs([task((HOUR_MS, 5000, 0), cpu_count=4)] * 4, allocationPolicies=[OVERCOMMITTING])
        value, trials = self.size()
        self.assertEqual(value, 4)
        self.assertAlmostEqual(trials[3]["extra_work_lost_share"], 0.2)
        self.assertEqual(self.size("work_lost_share<=0.65")[0], 2)


class TracesWithoutData(LossCase):
    """The host draws 1 kW throughout."""

    def priced_run(self, hours_of_rows, run_hours):
        for name, column in (("carbon", "carbon_intensity"), ("price", "price_per_kwh")):
            rows = [f"{START_MS + hour * HOUR_MS},200" for hour in hours_of_rows]
            self.write(f"{name}.csv", "\n".join([f"timestamp,{column}", *rows]))
        self.inputs(
            [task((run_hours * HOUR_MS, 0, 0))],
            source={"carbonTracePath": "carbon.csv", "priceTracePath": "price.csv"},
            topology={"demandCharge": {"perKw": 3}},
            exportModels=[{"exportInterval": 86_400, "taskFootprint": True}],
        )
        return self.summary()

    def test_carbon_and_cost_are_null(self):
        for hours, run_hours, cause in [
            (range(50, 60), 5, "wholly outside"),
            ([*range(-200, -190), *range(100, 110)], 5, "wholly in a gap"),
            ([*range(30), *range(90, 120)], 120, "50% of .* in a gap"),
            (range(30), 120, "75% of .* outside"),
        ]:
            summary, jobs = self.priced_run(hours, run_hours), self.rows("job")
            for name in ("carbon_operational_kg", "carbon_total_kg", "energy_cost", "total_cost"):
                self.assertIsNone(summary.get(name), f"{name}, {cause}")
            self.assertEqual((jobs["carbon_operational_g"], jobs["energy_cost"]), ([None], [None]))
            self.assertGreater(summary["demand_cost"], 0)
            self.assertRegex(self.done.stderr, f"carbon.csv: .*{cause}")
            self.assertRegex(self.done.stderr, f"price.csv: .*{cause}")

    def test_a_coarse_trace_a_constant_and_a_few_missing_rows_are_no_gap(self):
        for hours in ([-720, 24, 744], [-5000], [*range(30), *range(40, 120)]):
            summary = self.priced_run(hours, 120)
            self.assertAlmostEqual(summary["carbon_operational_kg"], 24)
            self.assertAlmostEqual(summary["energy_cost"], 24_000)

    def test_a_sum_over_only_some_sites_is_no_total(self):
        self.priced_run(range(5), 2)
        topology = json.loads((self.folder / "t.json").read_text())
        self.write("t.json", {"clusters": [*topology["clusters"], {"name": "bare", "hosts": [GPU_HOST]}]})
        summary = self.summary()
        self.assertEqual((summary["carbon_total_kg"], summary.get("energy_cost")), (None, None))


class PeakPower(LossCase):
    def test_a_last_short_span_is_metered_with_the_time_before_it(self):
        # A day and 90 s, of which the last 180 s draw 2 kW. The second billing period holds only those 90 s.
        tasks = [task((DAY_MS - 90_000, 0, 0), (180_000, 4000, 0))]
        self.inputs(tasks, topology={"demandCharge": {"perKw": 960, "days": 1}})
        summary = self.summary()
        self.assertAlmostEqual(summary["peak_power_kw"], 1.2)
        self.assertAlmostEqual(summary["demand_cost"], 960 * 1.1 + 1.2)


class Outages(LossCase):
    def outages(self, row):
        self.write("outages.csv", f"failure_interval,failure_duration,failure_intensity\n{row}\n")
        return [{"type": "trace-based", "pathToFile": "outages.csv"}]

    def test_a_trace_whose_shares_round_to_no_host_strikes_by_the_seed(self):
        # About 1,000 outages, of which a fifth hit one of the two hosts.
        models = self.outages(f"{HOUR_MS},1000,0.1")
        tasks = [task((1000 * HOUR_MS, 0, 0), cpu_count=4, node_count=2)]
        checkpoints = [{"checkpointInterval": 600_000, "checkpointDuration": 1}]
        keys = {"failureModels": models, "checkpointModels": checkpoints, "maxNumFailures": [1000], "runs": 4}
        self.inputs(tasks, [{**HOST, "count": 2}], **keys)
        self.rackcast("run", "e.json", "--summary-only")
        failures = self.table("output/e/summary.parquet")["task_failures"]
        self.assertTrue(all(150 < count < 270 for count in failures), failures)
        self.assertGreater(len(set(failures)), 1)

    def test_each_host_of_a_task_counts_its_failures_and_its_end(self):
        # Outages begin at 50 s and at 110 s, which ends the run.
        keys = {"failureModels": self.outages("50000,10000,1"), "maxNumFailures": [2]}
        for running_totals, errors in ((False, [0, 1, 1]), (True, [0, 1, 2])):
            exports = [{"exportInterval": 50, "runningTotals": running_totals}]
            self.inputs([task((HOUR_MS, 0, 0), node_count=2)], [{**HOST, "count": 2}], exportModels=exports, **keys)
            self.summary()
            rows = self.rows("host")
            for host in (0, 1):
                self.assertEqual(rows["tasks_error"][host::2], errors)
                self.assertEqual(rows["tasks_terminated"][host::2], [0, 0, 1])


if __name__ == "__main__":
    unittest.main()
