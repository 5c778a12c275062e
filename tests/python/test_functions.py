"""An order of the queue as a function, `params`, and a workload as a function of the seed."""

import random
import threading
import unittest

from support import START_MS, PackageTest, cluster, experiment, outages, rackcast, starts_s, workload

QUEUE = [(0, 4, 100, 100), (1, 3, 400, 400), (2, 4, 300, 300), (3, 2, 500, 500)]


def batch(clusters=None, trace=None, **keys):
    policies = [{"type": "batch", **keys}]
    return experiment(clusters=clusters or [cluster(4)], trace=trace or workload(QUEUE), allocationPolicies=policies)


def random_jobs(seed, count=150):
    draw = random.Random(seed)
    lengths = [draw.randint(1, 200) for _ in range(count)]
    return workload(
        [(draw.randrange(2000), draw.randint(1, 4), length, length + draw.randrange(90)) for length in lengths]
    )


def shortest(task):
    return task.estimate_ms


def weighted(task, Limit=0, width=0):
    return Limit * task.estimate_ms + width * task.node_count


class Order(PackageTest):
    def test_equals_the_built_in_order_under_each_backfill(self):
        mixed = cluster(3, speedup=2)
        mixed["hosts"] += cluster(3, speedup=1.5)["hosts"]
        sweep = {
            "allocationPolicy.backfill": ["none", "easy", "greedy"],
            "allocationPolicy.order": ["shortest", shortest],
        }
        results = rackcast.run(batch([mixed], random_jobs(1)) | {"failureModels": outages((300, 50, 0.5))}, sweep=sweep)
        starts = [starts_s(results, scenario) for scenario in range(6)]
        self.assertEqual(starts[0::2], starts[1::2])
        self.assertEqual(len(set(map(tuple, starts))), 3)
        self.assertEqual(list(results.summary.policy[:2]), ["batch none shortest", "batch none shortest()"])

    def test_is_called_once_for_each_task_on_the_calling_thread(self):
        calls = []

        def noting(task):
            calls.append((task.id, task.ready_ms - START_MS, task.start_ms, threading.current_thread()))
            return -task.id

        results = rackcast.run(batch(order=noting, backfill="none") | {"failureModels": outages((50, 10, 1))})
        self.assertEqual(calls, [(task, 1000 * (task - 1), None, threading.current_thread()) for task in (1, 2, 3, 4)])
        self.assertEqual(starts_s(results), [1260, 860, 560, 60])

    def test_what_is_no_number_is_refused_and_an_exception_passes(self):
        for value, shown in ((float("nan"), "nan"), ((1, 2), "a value of the type tuple"), (None, ".*NoneType")):
            with self.refused(f"for task 1, the order <lambda>\\(\\) returned {shown}; it must return a number"):
                rackcast.run(batch(order=lambda task, value=value: value))
        with self.assertRaises(ZeroDivisionError):
            rackcast.run(batch(order=lambda task: 1 / 0))

    def test_is_refused_where_it_cannot_act(self):
        with self.refused("order .* must be submission"):
            rackcast.run(batch(order=shortest, backfill="conservative"))
        with self.refused("has functions for both policy and order"):
            rackcast.run(batch(order=shortest, policy=shortest))


class Params(PackageTest):
    def test_are_keywords_that_can_be_swept(self):
        sweep = {"allocationPolicy.params.width": [0, 10**9]}
        results = rackcast.run(batch(order=weighted, backfill="none", params={"Limit": 1}), sweep=sweep)
        self.assertEqual(
            [starts_s(results, scenario) for scenario in (0, 1)], [[0, 400, 100, 800], [0, 600, 1000, 100]]
        )
        self.assertEqual(list(results.summary["allocationPolicy.params.width"]), [0, 10**9])

    def test_reach_a_generator_as_they_were_written(self):
        given = []

        def policy(sim, **params):
            given.append(params)
            while True:
                all(sim.start(task) for task in sim.queue)
                yield

        params = {"windowsize": 2, "type": "x", "shares": {"Name": [1.5, None, True]}}
        rackcast.run(batch(policy=policy, params=params), sweep={"allocationPolicy.params.Count": ["3"]})
        self.assertEqual(given, [params | {"Count": "3"}])

    def test_without_a_function_get_a_warning(self):
        with self.assertWarnsRegex(rackcast.InputWarning, "has params, which have no effect"):
            rackcast.run(batch(params={"width": 1}))


class Attributes(PackageTest):
    def test_a_task_shows_its_labels_and_parents(self):
        labels = {"user": ["ada", None, "bo", "ada"], "account": "physics", "qos": [1, 1, 2, 2]}
        seen = {}

        def noting(task):
            seen[task.id] = task.user, task.account, task.qos, task.parents
            return 0

        rackcast.run(batch(trace=workload(QUEUE, parents=[[], [], [2, 1], []], **labels), order=noting))
        self.assertEqual(seen[2], (None, "physics", "1", ()))
        self.assertEqual(seen[3], ("bo", "physics", "2", (1, 2)))

    def test_a_host_shows_its_size_and_a_task_its_estimate_there(self):
        seen = []

        def policy(sim):
            (task,) = sim.queue
            seen.extend([(host.cores, host.memory_mib, host.gpus, host.speedup) for host in sim.hosts])
            seen.append(task.estimate_ms)
            sim.start(task, sim.hosts[1:])
            seen.append(task.estimate_ms)
            while True:
                yield

        clusters = [cluster(1), cluster(1, "new", cores=8, speedup=4)]
        rackcast.run(batch(clusters, workload([(0, 1, 60, 100)]), policy=policy))
        self.assertEqual(seen, [(1, 1024, 0, 1), (8, 1024, 0, 4), 100_000, 25_000])


class WorkloadOfTheSeed(PackageTest):
    def test_each_seed_runs_its_own_tables(self):
        seeds = []

        def jobs(seed):
            seeds.append(seed)
            return random_jobs(seed, 10 + seed)

        study = batch() | {"workloads": [jobs], "runs": 3, "initialSeed": 5}
        summary = rackcast.run(study, sweep={"allocationPolicy.backfill": ["none", "easy"]}).summary
        self.assertEqual(seeds, [5, 6, 7])
        self.assertEqual(list(summary.tasks_total), [15, 16, 17] * 2)
        self.assertEqual(set(summary.workload), {"<jobs>"})
        self.assertEqual(summary.wait_mean_s[4], rackcast.run(batch(trace=random_jobs(6, 16))).summary.wait_mean_s[0])

    def test_resume_notices_other_tables(self):
        for count in (3, 4):
            study = batch(trace=lambda seed, count=count: random_jobs(seed, count))
            self.assertEqual(rackcast.run(study, output="out", resume=True).summary.tasks_total[0], count)

    def test_the_tables_of_every_seed_are_checked_before_any_run(self):
        def jobs(seed):
            return workload(QUEUE, cpu_count=1 - 2 * seed)

        with self.refused(r"<jobs>\(seed=1\)/tasks: row 1: cpu_count"):
            rackcast.run(batch(trace=jobs) | {"runs": 2}, output="out")
        self.assertFalse((self.folder / "out").exists())
        with self.refused(r"for the seed 0; it must return \(tasks, fragments\)"):
            rackcast.run(batch(trace=lambda seed: None))
        with self.assertRaises(KeyError):
            rackcast.run(batch(trace=lambda seed: {}[seed]))


if __name__ == "__main__":
    unittest.main()
