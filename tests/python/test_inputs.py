"""Dicts, frames and Arrow tables in place of files."""

import datetime
import unittest
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from support import COUNT, START, PackageTest, cluster, experiment, outages, rackcast, starts_s, workload

HOURS = pd.date_range(START, periods=2, freq="h", name="timestamp")
CARBON = pd.DataFrame({"carbon_intensity": [100.0, 300.0]}, HOURS)
PRICES = pd.DataFrame({"timestamp": HOURS, "price_per_mwh": [50, 70]})


def figures(results):
    return results.summary.select_dtypes("number").dropna(axis="columns", how="all").to_dict()


class LikeTheirFiles(PackageTest):
    def whole_experiment(self, given):
        """`given` makes each input into what the experiment has for it."""
        source = {"carbonTracePath": given("carbon", CARBON), "priceTracePath": given("prices", PRICES)}
        failures = outages((150, 30, 1.0))
        failures[0]["pathToFile"] = given("failures", failures[0]["pathToFile"])
        return {
            "topologies": [{"pathToFile": given("topology", {"clusters": [cluster(10, source=source)]})}],
            "workloads": [{"pathToFile": given("jobs", workload()), "type": "ComputeWorkload"}],
            "allocationPolicies": [{"type": "batch"}],
            "failureModels": failures,
            "exportModels": [{"exportInterval": 60}],
        }

    def as_file(self, name, thing):
        if isinstance(thing, dict):
            return str(self.write(f"{name}.json", thing))
        if isinstance(thing, tuple):
            self.as_file(f"{name}/tasks", thing[0])
            return str(Path(self.as_file(f"{name}/fragments", thing[1])).parent)
        return str(self.write(f"{name}.parquet", thing))

    def as_arrow(self, name, thing):
        if isinstance(thing, tuple):
            return [pa.table(thing[0]), pa.record_batch(thing[1])]
        return thing if isinstance(thing, dict) else pa.table(thing)

    def test_they_give_the_same_results(self):
        expected = rackcast.run(self.whole_experiment(self.as_file))
        self.assertGreater(expected.summary[["carbon_operational_kg", "total_cost", "task_failures"]].min(axis=None), 0)
        for given in (lambda name, thing: thing, self.as_arrow):
            results = rackcast.run(self.whole_experiment(given))
            self.assertEqual(figures(results), figures(expected))
            for name in ("host", "task", "powerSource", "job"):
                self.assertEqual(results.arrow(name), expected.arrow(name), name)

    def test_they_are_refused_in_the_same_words(self):
        tasks, fragments = workload()
        for trace in [
            (tasks, fragments.assign(cpu_usage=[1, 2, 3, -4, 5, 6])),
            (tasks.drop(columns="cpu_count"), fragments),
            (tasks.assign(id=1), fragments),
            (tasks.assign(cpu_count="many"), fragments),
            (tasks[:0], fragments[:0]),
        ]:
            folder = self.as_file("jobs", trace)
            with self.assertRaises(rackcast.Error) as of_file:
                rackcast.run(experiment(trace=folder))
            with self.assertRaises(rackcast.Error) as of_frames:
                rackcast.run(experiment(trace=trace))
            expected = str(of_file.exception).replace(folder, "<workloads[0]>").replace(".parquet", "")
            self.assertEqual(str(of_frames.exception), expected)
        with self.refused(r"^<topologies\[0\]>: clusters\[0\].hosts\[0\].cpu.coreCount is -4; it must be at least 1"):
            rackcast.run(experiment(clusters=[cluster(10, cores=np.int16(-4))]))

    def test_a_bare_topology_makes_a_bare_interval_milliseconds_with_a_warning(self):
        def first_sample_ms(topology, interval):
            models = [{"exportInterval": interval}]
            results = rackcast.run(experiment(topologies=[topology], exportModels=models))
            return results.table("service").timestamp.drop_duplicates().diff().iloc[1]

        topology = {"clusters": [cluster(10)]}
        self.assertEqual(first_sample_ms({"pathToFile": topology}, 30), 30_000)
        self.assertEqual(first_sample_ms(topology, "30 s"), 30_000)
        with self.assertWarnsRegex(rackcast.InputWarning, r'exportModels\[0\].*"3000 s" or "3000 ms"') as warned:
            self.assertEqual(first_sample_ms(topology, 3000), 3000)
        self.assertEqual(warned.filename, __file__)
        with self.assertWarnsRegex(rackcast.InputWarning, r'sweep\["exportModel"\]\[0\].exportInterval is 3000'):
            rackcast.run(experiment(topologies=[topology]), sweep={"exportModel": [{"exportInterval": 3000}]})

    def test_memory_is_mib_where_a_file_would_have_kb(self):
        results = rackcast.run(experiment(trace=workload(submission_time=range(6), mem_capacity=1000)))
        self.assertEqual(list(results.summary.memory_unit), ["MiB"])
        self.assertEqual(set(results.table("task").mem_capacity), {1000})

    def test_they_can_be_swept_and_listed(self):
        small, large = ({"clusters": [cluster(count)]} for count in (10, 30))
        sweep = {"topology.pathToFile": [small, large, small], "workload.pathToFile": [workload([(0, 1, 5, 5)])]}
        summary = rackcast.run(experiment(carbonTracePaths=[CARBON, 2 * CARBON]), sweep=sweep).summary
        self.assertEqual(list(zip(summary.hosts, summary.makespan_s, strict=True)), [(10, 5), (30, 5)] * 2)
        self.assertAlmostEqual(summary.carbon_operational_kg[2], 2 * summary.carbon_operational_kg[0])
        self.assertEqual(starts_s(rackcast.run(experiment(workloads=[workload()]))), [0, 100, 253, 3, 4, 353])

    def test_resume_goes_by_the_content_of_a_frame(self):
        first = rackcast.run(experiment(trace=workload([(0, 1, 5, 9)])), output="out")
        rackcast.run(experiment(trace=workload([(0, 1, 5, 9)])), output="out", resume=True)
        self.assertEqual(len(first.table("job")), 1)
        changed = rackcast.run(experiment(trace=workload([(0, 1, 7, 9)])), output="out", resume=True)
        self.assertEqual(list(changed.summary.makespan_s), [7])


def nested(depth, wrap):
    value = 0
    for _ in range(depth):
        value = wrap(value)
    return value


class OddValues(PackageTest):
    def test_in_a_dict(self):
        cycle = {}
        cycle["again"] = [cycle]
        for value, pattern in [
            (cycle, r"runs.again\[0\] holds itself"),
            (nested(100_000, lambda inner: [inner]), "nested more than 100 levels"),
            (nested(60, lambda inner: [inner, inner]), "more than 10,000,000 values"),
            (range(10**30), "more than 10,000,000 values"),
            (np.broadcast_to(1, (10**6, 10**6)), "more than 10,000,000 values"),
            (float("nan"), "runs is nan; it must be a finite number"),
            (np.float32("inf"), "runs is inf"),
            (10**5000, "runs is too large a number"),
            (2**64, "runs is 1.84467440737096e.19; it must be at most 1,000,000"),
            ("\ud800", r"runs is '\\ud800', which is not valid Unicode"),
            ({"\udc80": 1}, "not valid Unicode"),
            ({1: 2}, "runs has a key that is a value of the type int"),
            (True, "runs is true"),
            (np.True_, "runs is true"),
            (np.timedelta64(2, "s"), "timedelta64, which has no kin in JSON"),
            (datetime.date.today(), "date, which has no kin"),
            ({2}, "set, which has no kin"),
            (2j, "complex, which has no kin"),
            (CARBON, "runs is a table"),
            (len, "runs is a function"),
        ]:
            with self.subTest(pattern), self.refused(f"^<experiment>: .*{pattern}"):
                rackcast.run(experiment(runs=value))
        with self.refused(r'^<sweep>: sweep\["topology.*count"\]\[1\] is nan'):
            rackcast.run(experiment(), sweep={COUNT: [10, np.nan]})

    def test_in_a_frame(self):
        tasks, fragments = workload()
        cycle = []
        cycle.append(cycle)

        def with_cell(cell):
            cells = np.empty(6, object)
            cells[0] = cell
            return tasks.assign(parents=pd.Series(cells, dtype=object))

        deep_type = nested(30, lambda inner: pa.list_(inner or pa.int8()))
        for odd, pattern in [
            (with_cell(cycle), "parents .* nested more than 20 levels"),
            (with_cell(nested(100_000, lambda inner: {"a": inner})), "parents .* nested more than 20 levels"),
            (with_cell(10**30), "parents has no type"),
            (with_cell(object()), "parents has no type"),
            (with_cell("\ud800"), "parents has no type"),
            (tasks.assign(cpu_count=[1, "two", 3, 4, 5, 6]), "cpu_count has no type.*'two'"),
            (tasks.assign(cpu_count=1j), "cpu_count has no type"),
            (pd.concat([tasks, tasks.cpu_count], axis=1), "two columns are called cpu_count"),
            (pa.table(tasks).append_column("name", pa.nulls(6, deep_type)), "name .* nested more than 20 levels"),
            (pa.table(tasks).append_column("name", pa.nulls(6, pa.month_day_nano_interval())), "name has no type"),
            (pd.DataFrame(), "the column id is missing"),
            (pd.DataFrame(np.eye(6)), "the column id is missing"),
        ]:
            with self.subTest(pattern), self.refused(rf"^<workloads\[0\]>/tasks: .*{pattern}"):
                rackcast.run(experiment(trace=(odd, fragments)))

    def test_an_unknown_column_may_hold_anything(self):
        tasks, fragments = workload()
        odd = {"size": pd.cut(tasks.node_count, 2), "file": Path("a"), "note": [1, "a"] * 3, "more": [{}] * 6}
        spans = pa.nulls(6, pa.month_day_nano_interval())
        for trace in [
            (tasks.assign(**odd), fragments.assign(**odd)),
            (pa.table(tasks).append_column("span", spans), pa.record_batch(fragments).append_column("span", spans)),
        ]:
            self.assertEqual(starts_s(rackcast.run(experiment(trace=trace))), [0, 100, 253, 3, 4, 353])

    def test_a_column_that_is_read_may_not(self):
        tasks, fragments = workload()
        optional = "name duration gpu_count gpu_capacity parents children deferrable nature deadline partition"
        uses = [
            (tasks, [*optional.split(), "recorded_wait"], lambda odd: experiment(trace=(odd, fragments))),
            (fragments, ["gpu_usage"], lambda odd: experiment(trace=(tasks, odd))),
            (CARBON.reset_index(), [], lambda odd: experiment(carbonTracePaths=[odd])),
            (PRICES, [], lambda odd: experiment(clusters=[cluster(10, source={"priceTracePath": odd})])),
        ]
        for frame, others, using in uses:
            for column in [*frame.columns, *others]:
                with self.subTest(column), self.refused(f"the column {column} has no type"):
                    rackcast.run(using(frame.assign(**{column: pd.cut(range(len(frame)), 2)})))

    def test_a_near_miss_is_told_what_to_write(self):
        with self.refused(r"workloads is one pair of tables; .* \[\(tasks, fragments\)\]"):
            rackcast.run(experiment(workloads=workload()))
        series = CARBON.carbon_intensity
        with self.refused(r"carbonTracePath is a Series; .*to_frame"):
            rackcast.run(experiment(clusters=[cluster(10, source={"carbonTracePath": series})]))
        with self.refused(r"carbonTracePaths\[0\] is a Series"):
            rackcast.run(experiment(carbonTracePaths=[series]))
        paths = pd.Series([str(self.write("carbon.parquet", CARBON))])
        self.assertGreater(rackcast.run(experiment(carbonTracePaths=paths)).summary.carbon_operational_kg[0], 0)

    def test_a_table_is_no_topology_and_no_workload(self):
        with self.refused(r"topologies\[0\].pathToFile is a table"):
            rackcast.run(experiment(topologies=[{"pathToFile": CARBON}]))
        with self.refused(r"a workload is a pair of tables: \(tasks, fragments\)"):
            rackcast.run(experiment(workloads=[{"pathToFile": CARBON, "type": "ComputeWorkload"}]))

    def test_the_kinds_of_column_that_pandas_has(self):
        tasks, fragments = workload(name=pd.Categorical(list("abcdef")))
        tasks = tasks.astype({"cpu_count": "UInt8", "node_count": "int32[pyarrow]"})
        tasks["time_limit"] = pd.to_timedelta(tasks.time_limit, "ms")
        tasks["parents"] = [[], None, np.array([]), (), [], []]
        results = rackcast.run(experiment(trace=(tasks.set_index("id")[::-1], fragments)))
        self.assertEqual(starts_s(results), [0, 100, 253, 3, 4, 353])


if __name__ == "__main__":
    unittest.main()
