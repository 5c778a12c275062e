"""GPU caps, power budgets and shifted starts, on examples that are worked out by hand."""

import unittest

from power_studies import DAY, HOUR, SECOND, START, PowerStudy, gpu_nodes, linear, nodes, task

CURVE = [{"limit": 120, "speed": 3}, {"limit": "0.2 kW", "speed": 4.5, "power": 180}, {"limit": 300, "speed": 6}]
CAP_LIMIT = "topology.clusters[0].hosts[0].gpuPowerCap.limit"
FCFS_AND_EASY = [{"backfill": "none"}, {"backfill": "easy"}]


def capped(limit=200, curve=CURVE, **keys):
    return gpu_nodes(1, linear(60, 300), {"limit": limit, "curve": curve}, **keys)


def gpu_task(length, mhz=1000.0, **columns):
    return task(length, **{"gpu_count": 1, "gpu_usage": mhz, **columns})


class GpuCaps(PowerStudy):
    def test_time_and_power_follow_the_curve(self):
        self.write_tasks([gpu_task(3 * HOUR)])
        self.assertEqual(self.warnings_of(capped(), scaling="Perfect", sweep={CAP_LIMIT: [120, 160, 200, 400]}), "")
        hours = [6, 4.8, 4, 3]
        self.assertEqual(self.figure("makespan_s"), [3600 * length for length in hours])
        for energy_kwh, length, gpu_w in zip(self.figure("host_energy_kwh"), hours, [120, 150, 180, 300], strict=True):
            self.assertAlmostEqual(energy_kwh, length * (100 + gpu_w) / 1000)

    def test_a_task_cannot_make_up_for_the_cap_with_other_gpus(self):
        self.write_tasks([gpu_task(3 * HOUR, 2000.0, gpu_count=2)])
        policies = [{}, {"type": "filter"}]
        self.warnings_of(capped(gpus=4, gpu_cores=2), policies=policies, scaling="Perfect")
        # Under `batch` it has two GPUs of 750 MHz, and otherwise the two cores of one.
        self.assertEqual(self.figure("makespan_s"), [4 * 3600, 8 * 3600])

    def test_warns_of_tasks_that_reach_their_limit(self):
        self.write_tasks([gpu_task(3 * HOUR, time_limit=3 * HOUR), task(2 * HOUR, time_limit=HOUR)])
        warnings = self.warnings_of(capped(), scaling="Perfect")
        self.assertIn("1 GPU task reached the time limit under a gpuPowerCap", warnings)

    def test_refusals(self):
        self.write_tasks([gpu_task(HOUR)])
        self.assertRegex(self.refusal_of(capped()), "NoDelay.*gpuPowerCap.*Perfect")
        many = [{"limit": 100 + watts, "speed": 1} for watts in range(1001)]
        for hosts, message in [
            (capped() | {"gpu": None}, "gpuPowerCap has nothing to cap"),
            (capped() | {"gpuPowerModel": {"modelType": "constant", "power": 9}}, "gpuPowerCap cannot lower a const"),
            (capped(curve=CURVE[:1]), "curve has 1 point;"),
            (capped(curve=many), "curve has 1,?001 points"),
            (capped(curve=CURVE[::-1]), r"curve\[1\].limit is 200.*300 W.*must rise"),
            (capped(curve=[{"limit": 50, "speed": 1}, *CURVE]), r"curve\[0\].limit is 50.*idlePower.*60 W"),
            (capped(curve=[CURVE[0] | {"speed": 0}, CURVE[1]]), r"curve\[0\].speed is 0"),
            (capped(limit=100), "gpuPowerCap.limit is 100.*120 W"),
        ]:
            self.assertRegex(self.refusal_of(hosts, scaling="Perfect"), message)


class Budgets(PowerStudy):
    """Five idle hosts draw 500 W, and each busy one 100 W more."""

    def test_tasks_keep_clear_of_an_announced_event(self):
        self.write_hourly("budget.csv", "power_budget", [2000, 2000, 1200, 2000])
        widths_and_hours = [(3, 3), (1, 4), (2, 2), (1, 3)]
        self.write_tasks([task(hours * HOUR, node_count=width) for width, hours in widths_and_hours])
        source = {"pue": 2, "powerBudget": "1.8 kW", "powerBudgetTracePath": "budget.csv"}
        self.assertEqual(self.warnings_of(nodes(5), source, FCFS_AND_EASY), "")
        self.assertEqual(self.times("start_time", 0), [3, 3, 6, 6])
        self.assertEqual(self.times("start_time", 1), [3, 0, 0, 4])

    def test_each_estimate_lets_another_number_of_tasks_run(self):
        self.write_tasks([task(2 * HOUR)] * 5)
        fragments = {"id": sorted([1, 2, 3, 4, 5] * 2), "duration": [HOUR] * 10, "cpu_usage": [600.0, 400.0] * 5}
        self.write("tasks/fragments.parquet", fragments)
        sweep = {"allocationPolicy.powerEstimate": ["nameplate", "peak", "mean", "off"]}
        self.warnings_of(nodes(5), {"powerBudget": 700}, sweep=sweep)
        self.assertEqual([self.times("start_time", scenario).count(0) for scenario in range(4)], [2, 3, 4, 5])

    def test_runs_that_differ_in_pue_or_power_model_share_no_schedule(self):
        self.write_tasks([task(HOUR)] * 4)
        cluster = "topology.clusters[0]"
        sweep = {f"{cluster}.powerSource.pue": [1, 1.25], f"{cluster}.hosts[0].cpuPowerModel.maxPower": [200, 300]}
        self.warnings_of(nodes(5), {"powerBudget": 900}, sweep=sweep)
        self.assertEqual(sorted(self.figure("makespan_s")), [3600, 7200, 7200, 14400])

    def test_a_task_goes_to_the_first_site_with_power(self):
        self.write_tasks([task(HOUR)] * 4)
        clusters = [{"name": "a", "count": 2, "hosts": [nodes(5)], "powerSource": {"powerBudget": 600}}]
        self.warnings_of(None, topology={"clusters": clusters})
        self.assertEqual(self.times("start_time"), [0, 0, 1, 1])

    def test_a_task_that_could_never_have_power_ends_and_blocks_no_other(self):
        self.write_tasks([task(HOUR, node_count=3), task(HOUR, node_count=2)])
        warnings = self.warnings_of(nodes(5), {"powerBudget": 700}, FCFS_AND_EASY)
        self.assertRegex(warnings, "1 task was terminated, since the powerBudget .* task 1,")
        self.assertNotIn("fit no host and", warnings)
        for scenario in range(2):
            self.assertEqual(self.job_column("state", scenario), ["TERMINATED", "COMPLETED"])
            self.assertEqual(self.times("finish_time", scenario), [0, 1])

    def test_refusals(self):
        self.write_tasks([task(HOUR)])
        for policy in ({"backfill": "greedy"}, {"backfill": "conservative"}, {"type": "filter"}):
            self.assertRegex(self.refusal_of(nodes(5), {"powerBudget": 900}, [policy]), "powerBudget.*none or easy")
        self.assertRegex(self.refusal_of(nodes(5), {"powerBudget": 600, "pue": 1.2}), "600 W.*600 W.*bare number is W")
        self.assertRegex(self.refusal_of(nodes(5), {"powerBudget": -1}), "powerBudget is -1")
        self.write_hourly("kw.csv", "power_budget", [0.9, 0.7])
        self.assertRegex(self.refusal_of(nodes(5), {"powerBudgetTracePath": "kw.csv"}), "at most 0.9 W.* 500 W")
        self.write_hourly("kw.csv", "power_budget", [900, -1])
        self.assertRegex(self.refusal_of(nodes(5), {"powerBudgetTracePath": "kw.csv"}), "kw.csv:3.*power_budget")
        datacenter = {"clusters": [{"count": 2, "hosts": [nodes(5)]}], "powerSource": {"powerBudget": 900}}
        self.assertIn("take 1000 W", self.refusal_of(None, topology={"datacenters": [datacenter]}))

    def test_dates_that_cannot_be_read_are_not_also_called_repeated(self):
        self.write_tasks([task(HOUR)])
        for first, second in (("03/06/2024 00:00", "03/06/2024 01:00"), (45446, 45446.5)):
            self.write("budget.csv", f"timestamp,power_budget\n{first},900\n{second},800\n")
            message = self.refusal_of(nodes(5), {"powerBudgetTracePath": "budget.csv"})
            self.assertIn("budget.csv:2: timestamp is", message)
            self.assertNotIn("same time", message)

    def test_fit_refuses_a_budget_that_is_planned_for(self):
        self.write_tasks([task(HOUR)])
        self.write_hourly("meter.csv", "power_draw", [600, 600])
        message = self.refusal("fit", self.study(nodes(5), {"powerBudget": 900}), "--measured", "meter.csv")
        self.assertRegex(message, 'powerBudget.*"off"')

    def test_warns_of_an_estimate_without_a_budget(self):
        self.write_tasks([task(HOUR)])
        self.assertIn("powerEstimate, which has no", self.warnings_of(nodes(5), None, [{"powerEstimate": "peak"}]))


class Shifts(PowerStudy):
    def setUp(self):
        super().setUp()
        yesterday, today = [500, 90, 400, 400, 400, 400], [300, 500, 200, 210, 100, 600]
        self.write_hourly("carbon.csv", "carbon_intensity", yesterday + [400] * 18 + today + [400] * 42, -24)
        self.source = {"carbonTracePath": "carbon.csv"}

    def test_each_forecast_under_each_backfill(self):
        self.write_tasks([task(HOUR), task(2 * HOUR), task(HOUR, deferrable=True, deadline=START + 4 * HOUR)])
        self.write_hourly("forecast.csv", "carbon_intensity", [9, 9, 9, 9, 9, 1, 1, 9])
        shifts = [{}, {"forecast": "perfect"}, {"forecastTracePath": "forecast.csv"}]
        for backfill in ("none", "greedy", "easy", "conservative"):
            policies = [{"backfill": backfill, "shift": {"maxDelay": "5 h", **shift}} for shift in shifts]
            self.assertEqual(self.warnings_of(nodes(3), self.source, policies), "")
            self.assertEqual([self.times("start_time", run) for run in range(3)], [[1, 1, 1], [4, 3, 2], [5, 5, 0]])
            self.assertEqual(self.figure("shift_mean_s"), [3600, 10800, 12000])
            self.assertEqual(self.figure("wait_mean_s"), self.figure("shift_mean_s"))

    def test_a_sweep_makes_the_shift_and_a_run_without_one_has_no_figure(self):
        self.write_tasks([task(HOUR)])
        self.assertEqual(
            self.warnings_of(nodes(1), self.source, sweep={"allocationPolicy.shift.maxDelay": [0, DAY]}), ""
        )
        self.assertEqual(self.figure("shift_mean_s"), [0, 3600])
        self.warnings_of(nodes(1), self.source, [{}, {"shift": {"maxDelay": DAY}}])
        self.assertEqual(self.figure("shift_mean_s"), [None, 3600])
        self.assertEqual(self.figure("policy"), ["batch easy", "batch easy shifted"])

    def test_follows_prices_also_below_zero(self):
        self.write_tasks([task(HOUR)])
        self.write_hourly("price.csv", "price_per_mwh", [30, -5, -20, -20, 10])
        shift = {"maxDelay": DAY, "signal": "price"}
        policies = [{"shift": shift | {"forecast": "perfect"}}, {"shift": shift | {"forecastTracePath": "price.csv"}}]
        self.warnings_of(nodes(1), {"priceTracePath": "price.csv"}, policies)
        self.assertEqual(self.figure("shift_mean_s"), [7200, 7200])

    def test_a_held_task_queues_behind_those_that_joined_before_its_planned_start(self):
        urgent = {"deferrable": True, "deadline": START}
        self.write_tasks([task(HOUR), task(2 * HOUR, **urgent), task(HOUR, at=SECOND, **urgent)])
        self.warnings_of(nodes(1), self.source, [{"shift": {"maxDelay": "1 h"}}])
        self.assertEqual(self.times("start_time"), [3, 0, 2])

    def test_warnings(self):
        self.write_tasks([task(HOUR)])
        self.write_hourly("old.csv", "carbon_intensity", [1, 2], -100)
        for shift, message in [
            ({}, "no maxDelay, and .* no deferrable task"),
            ({"maxDelay": DAY, "signal": "price"}, "no price trace to follow; set priceTracePath"),
            ({"maxDelay": DAY, "forecastTracePath": "old.csv"}, "old.csv: .* outside this forecast trace"),
        ]:
            self.assertRegex(self.warnings_of(nodes(1), self.source, [{"shift": shift}]), message)
            self.assertEqual(self.times("start_time"), [0])

    def test_refusals(self):
        self.write_tasks([task(HOUR)])
        for shift, message in [
            ({"maxDelay": -1}, "shift.maxDelay is -1"),
            ({"maxDelay": 24}, "shift.maxDelay is 24, but a bare number is milliseconds"),
            ({"forecastTracePath": "none.csv"}, "none.csv"),
            ({"forecastTracePath": "carbon.csv", "signal": "price"}, "carbon.csv.*price_per_kwh"),
        ]:
            self.assertRegex(self.refusal_of(nodes(1), self.source, [{"shift": shift}]), message)


class UnderSlurm(PowerStudy):
    def test_a_plan_claims_power_for_its_job(self):
        self.write_hourly("budget.csv", "power_budget", [900, 900, 600, 900])
        widths_and_hours = [(3, 3), (1, 4), (2, 2), (1, 3), (5, 1)]
        self.write_tasks([task(hours * HOUR, node_count=width) for width, hours in widths_and_hours])
        warnings = self.warnings_of(nodes(5), {"powerBudgetTracePath": "budget.csv"}, [{"type": "slurm"}])
        self.assertRegex(warnings, "1 task was terminated, since the powerBudget .* task 5,")
        self.assertEqual(self.times("start_time"), [3, 0, 0, 4, None])

    def test_a_job_claims_only_what_the_hosts_of_its_partition_draw(self):
        self.write_tasks([task(HOUR, partition="thin")] * 3)
        hosts = [nodes(3, name="thin"), nodes(1, name="fat", cpuPowerModel=linear(100, 900))]
        topology = {"clusters": [{"hosts": hosts, "powerSource": {"powerBudget": 600}}]}
        policy = {"type": "slurm", "partitions": [{"name": name, "hosts": [name]} for name in ("thin", "fat")]}
        self.assertEqual(self.warnings_of(None, None, [policy], topology=topology), "")
        self.assertEqual(self.times("start_time"), [0, 0, 1])

    def test_replayed_jobs_ignore_the_budget_and_the_shift_but_their_claims_count(self):
        self.write_hourly("carbon.csv", "carbon_intensity", [300, 300, 100, 300, 300, 300])
        self.write_tasks([task(4 * HOUR, node_count=3, recorded_wait=0), task(HOUR, at=HOUR, recorded_wait=0)])
        policy = {"type": "slurm", "replayUntil": START + HOUR, "shift": {"maxDelay": "2 h", "forecast": "perfect"}}
        self.warnings_of(nodes(5), {"powerBudget": 700, "carbonTracePath": "carbon.csv"}, [policy])
        self.assertEqual(self.times("start_time"), [0, 4])
        self.assertEqual(self.figure("shift_mean_s"), [3600])
        self.assertEqual(self.figure("policy"), ["slurm shifted"])


if __name__ == "__main__":
    unittest.main()
