"""A batch policy written as a generator."""

import functools
import itertools
import random
import threading
import traceback
import unittest

import numpy as np
import pandas as pd
from support import (
    COUNT,
    SHARED,
    START,
    START_MS,
    PackageTest,
    cluster,
    experiment,
    needs_shared,
    outages,
    rackcast,
    shortest_first,
    starts_s,
    workload,
)

POWER_SAVING = {"idleSeconds": 20, "bootSeconds": 7, "bootPower": 125, "offPower": 10}


def first_come(sim):
    while True:
        all(sim.start(task) for task in sim.queue)
        yield


def easy(sim):
    """For whole, equal hosts."""
    while True:
        all(sim.start(task) for task in sim.queue)
        if sim.queue:
            head, *others = sim.queue
            ends = sorted((task.start_ms + task.estimate_ms, task.node_count) for task in sim.running)
            idle = sum(host.free_cores for host in sim.hosts)
            free_at = {time: idle + sum(nodes for end, nodes in ends if end <= time) for time, _ in ends}
            shadow = min(time for time in free_at if free_at[time] >= head.node_count)
            extra = free_at[shadow] - head.node_count
            for task in others:
                if sim.now_ms + task.estimate_ms <= shadow:
                    sim.start(task)
                elif task.node_count <= extra and sim.start(task):
                    extra -= task.node_count
        yield


def watching(look, policy=shortest_first):
    """A policy that calls `look` before each pass."""

    def watched(sim):
        passes = policy(sim)
        while True:
            look(sim)
            yield next(passes)

    return watched


def random_jobs(seed):
    draws = random.Random(seed)
    shapes = [(draws.randrange(4000), draws.randint(1, 10), draws.randrange(90)) for _ in range(150)]
    return [(at, nodes, length, length + draws.randint(1, 60)) for at, nodes, length in shapes]


class Figures(PackageTest):
    def test_shortest_first_on_six_tasks(self):
        results = rackcast.run(experiment(shortest_first))
        self.assertEqual(starts_s(results), [0, 100, 253, 3, 4, 54])
        self.assertEqual(list(results.summary.policy), ["shortest_first"])

    @needs_shared
    def test_shortest_first_on_the_kth_log(self):
        self.rackcast(
            "import",
            "swf",
            SHARED / "data/imports/swf/kth-sp2.swf",
            "-o",
            "kth",
            "--core-speed",
            1000,
            "--processors",
            "requested",
        )
        hosts = [cluster(100, memory={"memorySize": "64 GiB"})]
        content = experiment(shortest_first, hosts, "kth", exportModels=[{"filesToExport": ["job"]}])
        jobs = rackcast.run(content).table("job")
        self.assertEqual((jobs.start_time - jobs.ready_time).sum(), 149_481_056_000)

    def assert_twins(self, policy, backfill, exclusive=False, **keys):
        policies = [{"type": "batch", "exclusive": exclusive} | each for each in ({"policy": policy}, backfill)]
        results = rackcast.run(experiment(allocationPolicies=policies, **keys))
        self.assertGreater(results.summary.wait_mean_s[0], 0)
        for name in ("job", "host", "service"):
            self.assertEqual(results.arrow(name, 0), results.arrow(name, 1), name)

    def test_easy_in_python_equals_the_built_in(self):
        for seed in range(3):
            self.assert_twins(easy, {"backfill": "easy"}, trace=workload(random_jobs(seed)))

    def test_first_come_equals_the_built_in_with_outages_sleep_and_shared_hosts(self):
        clusters = [cluster(4, "small"), cluster(10, "large", cores=2, powerSaving=POWER_SAVING)]
        failures = outages((300, 50, 0.5), (400, 20, 1.0), (10, 200, 0.2))
        for seed in range(4):
            trace = workload(random_jobs(seed))
            self.assert_twins(
                first_come, {"backfill": "none"}, seed % 2 == 0, clusters=clusters, trace=trace, failureModels=failures
            )


class WhatItSees(PackageTest):
    def test_instants_queues_and_running_tasks(self):
        seen = []

        def look(sim):
            self.assertEqual({type(sim.queue), type(sim.running), type(sim.hosts)}, {tuple})
            ids = [[task.id for task in tasks] for tasks in (sim.queue, sim.running)]
            seen.append(((sim.now_ms - START_MS) / 1000, *ids))

        rackcast.run(experiment(watching(look)))
        self.assertEqual([now for now, _, _ in seen], [0, 1, 2, 3, 4, 5, 54, 74, 100, 200, 253, 353])
        self.assertEqual(seen[5], (5, [2, 3, 6], [1, 4, 5]))
        self.assertEqual(seen[9], (200, [3], [4]))

    def test_a_task(self):
        names = "id name node_count cpu_count memory_mib gpu_count ready_ms estimate_ms deferrable deadline_ms start_ms"
        seen = []

        def policy(sim):
            while True:
                for task in sim.queue:
                    self.assertEqual((task.start_ms, task.hosts), (None, None))
                    self.assertIs(sim.start(task, sim.hosts[: -task.node_count - 1 : -1]), True)
                    self.assertIs(sim.running[-1], task)
                    seen.append([getattr(task, name) for name in names.split()] + [sim.hosts.index(task.hosts[0])])
                    for name in ("id", "duration"):
                        self.assertRaises(AttributeError, setattr, task, name, 1)
                    others = "hosts parents partition user account qos reservation features array"
                    self.assertEqual({name for name in dir(task) if name[0] != "_"}, {*names.split(), *others.split()})
                yield

        columns = {"name": ["a", "b"], "parents": [[], [1]], "deferrable": [True, False], "time_limit": [90_000, None]}
        trace = workload([(0, 2, 10, 0), (3, 1, 20, 0)], deadline=[START + pd.Timedelta("1h"), None], **columns)
        rackcast.run(experiment(policy, trace=trace))
        first = [1, "a", 2, 1, 256, 0, START_MS, 90_000, True, START_MS + 3_600_000, START_MS, 9]
        self.assertEqual(
            seen, [first, [2, "b", 1, 1, 256, 0, START_MS + 10_000, 20_000, False, None, START_MS + 10_000, 9]]
        )

    def test_a_task_has_its_labels(self):
        partitions = {}

        def policy(sim):
            while True:
                for task in sim.queue:
                    partitions[task.id] = task.partition
                    sim.start(task)
                yield

        trace = workload([(0, 1, 10, 20)] * 3, partition=["b", None, "a"])
        rackcast.run(experiment(policy, [cluster(2, "a"), cluster(2, "b")], trace))
        self.assertEqual(partitions, {1: "b", 2: None, 3: "a"})

    def test_a_host(self):
        trace = pd.DataFrame(
            {"timestamp": [START_MS, START_MS + 1000], "carbon_intensity": [1, 2], "price_per_kwh": [3, 4]}
        )
        source = {"carbonTracePath": trace, "priceTracePath": trace, "pricePerKwh": 0.5}
        gpu = {"count": 2, "coreCount": 1, "coreSpeed": 1000}
        clusters = [cluster(1, "a", 4, source, gpu=gpu, powerSaving=POWER_SAVING), cluster(1, "b")]
        seen = []

        def look(sim):
            host, other = sim.hosts
            self.assertEqual((host.name, host.cluster, other.cluster), ("a", "a", "b"))
            self.assertEqual([host.carbon_at(START_MS + after) for after in (-1e300, 999, 1000, 1e300)], [1, 1, 2, 2])
            self.assertEqual((host.price_at(np.int64(0)), other.carbon_at(0), other.price_at(0)), (3.5, None, None))
            state = (host.up, host.on, host.free_cores, host.free_memory_mib, host.free_gpus)
            seen.append(((sim.now_ms - START_MS) / 1000, *state, [task.start_ms for task in sim.queue]))

        jobs = workload([(0, 1, 10, 10), (2, 1, 1, 1), (100, 1, 1, 1)], gpu_count=1)
        with self.assertWarnsRegex(rackcast.InputWarning, "carbon|price"):
            rackcast.run(experiment(watching(look), clusters, jobs, failureModels=outages((5, 1, 1.0))))
        self.assertEqual(seen[1], (2, True, True, 3, 768, 1, [None]))
        self.assertEqual(seen[3], (5, False, False, 4, 1024, 2, [None]))
        self.assertEqual(seen[-2], (100, True, False, 4, 1024, 2, [None]))

    def test_hosts_without_room_change_nothing(self):
        def policy(sim):
            first, second, bound = sim.queue
            self.assertTrue(sim.start(first, iter(sim.hosts[:2])))
            self.assertIs(sim.start(second, sim.hosts[1:3]), False)
            self.assertIs(sim.start(bound, [sim.hosts[2]]), False)
            self.assertEqual((sim.queue, [host.free_cores for host in sim.hosts]), ((second, bound), [0, 0, 1, 1]))
            yield from shortest_first(sim)

        trace = workload([(0, 2, 5, 5), (0, 2, 5, 5), (0, 1, 5, 5)], partition=[None, None, "other"])
        self.assertEqual(
            starts_s(rackcast.run(experiment(policy, [cluster(3), cluster(1, "other")], trace))), [0, 5, 0]
        )

    def test_each_yield_names_the_next_wake(self):
        seen = []

        def policy(sim):
            for wake in (START_MS + 500, np.int64(START_MS + 9000), float(START_MS + 7000)):
                yield wake
                seen.append(sim.now_ms - START_MS)
            yield from watching(lambda sim: seen.append(sim.now_ms - START_MS))(sim)

        results = rackcast.run(experiment(policy, trace=workload([(0, 1, 5, 5), (2, 1, 5, 5)])))
        self.assertEqual((seen, starts_s(results)), ([500, 2000, 7000, 7000, 12_000], [7, 7]))


class Runs(PackageTest):
    def test_each_has_its_own_generator_in_order_on_the_calling_thread(self):
        events = []

        def policy(sim):
            events.append((len(sim.hosts), sim.seed, threading.get_ident()))
            try:
                yield from shortest_first(sim)
            finally:
                events.append("closed")

        sweep = {COUNT: [10, 11], "topology.clusters[0].hosts[0].cpuPowerModel.idlePower": [50, 60]}
        rackcast.run(experiment(policy, runs=2, initialSeed=7), sweep=sweep, parallelism=4, summary_only=True)
        runs = [(hosts, seed, threading.get_ident()) for hosts in (10, 10, 11, 11) for seed in (7, 8)]
        self.assertEqual(events, [event for run in runs for event in (run, "closed")])

    def test_they_are_not_resumed_but_the_others_are(self):
        def named(function):
            def policy(sim):
                return function(sim)

            return experiment(allocationPolicies=[{"type": "batch", "policy": policy}, {"type": "batch"}])

        first = rackcast.run(named(first_come), output="out")
        second = rackcast.run(named(shortest_first), output="out", resume=True)
        self.assertEqual(starts_s(second), [0, 100, 253, 3, 4, 54])
        self.assertEqual(starts_s(first, 1), starts_s(second, 1))

    def test_policies_can_be_swept_and_keep_their_names(self):
        policies = [first_come, functools.partial(shortest_first), functools.partial(first_come), None]
        results = rackcast.run(experiment(), sweep={"allocationPolicy.policy": policies})
        self.assertEqual(list(results.summary.policy), ["first_come", "shortest_first", "first_come #2", "batch easy"])
        self.assertEqual([starts_s(results, scenario)[5] for scenario in range(4)], [300, 54, 300, 353])

    def test_it_takes_the_place_of_backfill(self):
        policies = [{"type": "batch", "policy": shortest_first, "backfill": "conservative"}]
        with self.assertWarnsRegex(rackcast.InputWarning, "takes the place of its backfill"):
            results = rackcast.run(experiment(allocationPolicies=policies, clusters=[cluster(10, cores=4)]))
        self.assertEqual(starts_s(results), [0, 1, 2, 3, 4, 5])

    def test_a_sweep_of_backfill_under_it_is_warned_of(self):
        own = experiment(allocationPolicies=[{"type": "batch", "policy": shortest_first}])
        with self.assertWarnsRegex(rackcast.InputWarning, "has no effect: a policy of your own"):
            rackcast.run(own, sweep={"allocationPolicy.backfill": ["none", "easy"]})

    def test_in_a_file_the_key_is_unknown(self):
        self.rackcast("init", ".")
        self.write(
            "own.json", {"importFrom": "experiment.json", "allocationPolicies": [{"type": "batch", "policy": "a"}]}
        )
        self.assertIn('unknown key "policy", which is ignored', self.rackcast("validate", "own.json").stderr)

    def test_it_may_run_an_experiment_itself(self):
        inner = []
        look = watching(lambda sim: inner.append(starts_s(rackcast.run(experiment(first_come)))[5]))
        self.assertEqual(starts_s(rackcast.run(experiment(look, trace=workload([(0, 1, 5, 5)])))), [0])
        self.assertEqual(inner, [300, 300])


class Mistakes(PackageTest):
    def test_its_own_exception_ends_the_call_with_its_traceback(self):
        mistake = KeyError("mine")

        def policy(sim):
            yield
            raise mistake

        try:
            rackcast.run(experiment(policy), sweep={COUNT: [10, 11]})
        except KeyError as error:
            self.assertIs(error, mistake)
            self.assertEqual(traceback.extract_tb(error.__traceback__)[-1].line, "raise mistake")
        else:
            self.fail("nothing was raised")

    def test_wrong_starts(self):
        others = []
        rackcast.run(experiment(watching(lambda sim: others.extend([*sim.queue, sim.hosts[0]]))))
        for start, pattern in [
            (lambda sim, task: sim.start(task) and sim.start(task), "started task 1, which is not queued"),
            (lambda sim, task: sim.start(task, sim.hosts[:1]), "gave 1 host to task 1, whose node_count is 2"),
            (lambda sim, task: sim.start(task, []), "gave 0 hosts to task 1"),
            (lambda sim, task: sim.start(task, sim.hosts[:1] * 2), "gave one host twice to task 1"),
            (lambda sim, task: sim.start(task, sim.hosts[1:3]), "gave hosts of two clusters to task 1"),
            (lambda sim, task: sim.start(task, itertools.cycle(sim.hosts)), "more hosts than there are"),
            (lambda sim, task: sim.start(task, sim.hosts[0]), "needs its hosts in a list"),
            (lambda sim, task: sim.start(task, [0, None]), "needs a host, and was given a value of the type int"),
            (lambda sim, task: sim.start(None), "needs a task"),
            (lambda sim, task: sim.start(others[0]), "a task of another run"),
            (lambda sim, task: sim.start(task, [others[1]]), "a host of another run"),
            (lambda sim, task: sim.hosts[0].carbon_at(float("nan")), "the time is nan"),
        ]:
            policy = watching(lambda sim, start=start: start(sim, sim.queue[0]))
            with self.subTest(pattern), self.refused(pattern):
                rackcast.run(experiment(policy, [cluster(2), cluster(2, "other")], workload([(0, 2, 5, 5)])))

    def test_wrong_yields(self):
        for value, pattern in [
            (START_MS, f"yielded {START_MS}, which does not lie ahead"),
            (60_000, "yielded 60000, which does not lie ahead; times are ms since 1970"),
            (START_MS + 0.5, "it must yield nothing, or a time in whole ms"),
            (float("inf"), "yielded inf"),
            (True, "yielded True"),
            (10**5000, "yielded a value of the type int"),
            ("soon", "yielded a value of the type str"),
        ]:
            with self.subTest(pattern), self.refused(f"^<experiment>: scenario 0: at now_ms {START_MS}, .*{pattern}"):
                rackcast.run(experiment(lambda sim, value=value: (value for _ in itertools.count())))

    def test_a_generator_that_returns_early_or_is_none(self):
        with self.refused("returned before the end of the run, with 2 tasks waiting, 0 running and 4 to come"):
            rackcast.run(experiment(lambda sim: (yield)))
        with self.refused("the policy <lambda> is no generator function"):
            rackcast.run(experiment(lambda sim: None))
        with self.refused(r"allocationPolicies\[0\].policy is a value of the type generator"):
            rackcast.run(experiment(shortest_first(None)))

    def test_a_standstill(self):
        seen = []

        def idle(sim):
            while True:
                seen.append((sim.now_ms - START_MS) / 1000)
                yield

        for jobs, failures, instants in [
            ([(0, 1, 5, 5), (3, 1, 5, 5)], [None], [0, 3]),
            ([(0, 1, 5, 5), (3, 1, 5, 5)], outages((1, 10, 0.5)), [0, 1, 3, 11]),
            ([(0, 1, 5, 5), (3, 99, 5, 5)], [None], [0]),
        ]:
            seen.clear()
            with self.refused("left . tasks? waiting, the first being task 1, though none runs or is to come"):
                rackcast.run(experiment(idle, trace=workload(jobs), failureModels=failures))
            self.assertEqual(seen, instants)

    def test_objects_kept_after_their_run(self):
        kept = []
        rackcast.run(experiment(watching(lambda sim: kept.append((sim, sim.queue, sim.hosts)))))
        sim, (task,), hosts = kept[0]
        self.assertEqual((task.id, task.start_ms, task.hosts, hosts[0].cluster), (1, START_MS, hosts[:6], "main"))
        for use in (lambda: sim.queue, lambda: sim.hosts, lambda: sim.start(task), lambda: hosts[0].free_cores):
            with self.refused("the run is over"):
                use()

    def test_another_thread_may_look_but_not_start(self):
        seen = []

        def use(sim):
            seen.append(len(sim.queue))
            with self.refused("only by the policy, on its own thread"):
                sim.start(sim.queue[0])
            seen.append("refused")

        def policy(sim):
            thread = threading.Thread(target=use, args=(sim,))
            thread.start()
            thread.join()
            yield from shortest_first(sim)

        rackcast.run(experiment(policy))
        self.assertEqual(seen, [1, "refused"])


if __name__ == "__main__":
    unittest.main()
