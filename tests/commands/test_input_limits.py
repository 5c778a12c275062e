"""The limits on settings, traces and packed files: a value at the limit passes, and one beyond it is refused."""

import gzip
import random
import resource
import struct
import unittest

import pyarrow as pa
import pyarrow.parquet as pq
from harness import SANITIZERS, CommandTest

MIB = 2**20
YEARS_1000_MS = 365_250 * 86_400_000
HOST = {
    "cpu": {"coreCount": 1, "coreSpeed": 1000},
    "memory": {"memorySize": 1000},
    "cpuPowerModel": {"modelType": "linear", "idlePower": 200, "maxPower": 400},
}
TASK = {"id": 1, "submission_time": 0, "cpu_count": 1, "cpu_capacity": 1, "mem_capacity": 0}
FRAGMENT = {"id": 1, "duration": 1, "cpu_usage": 1}
WORKLOAD = {"type": "ComputeWorkload", "pathToFile": "w", "memoryUnit": "MiB"}
IMPORT = ("-o", "out", "--core-speed", "1000")


def one_row(row):
    return {name: [value] for name, value in row.items()}


class LimitTest(CommandTest):
    def inputs(self, host=(), cluster=(), task=(), fragment=(), **keys):
        """The arguments that validate a small experiment with these changes."""
        self.write("w/tasks.parquet", one_row(TASK | dict(task)))
        self.write("w/fragments.parquet", one_row(FRAGMENT | dict(fragment)))
        self.write("t.json", {"clusters": [{"hosts": [HOST | dict(host)], **dict(cluster)}]})
        experiment = {"topologies": [{"pathToFile": "t.json"}], "workloads": [WORKLOAD], **keys}
        return "validate", self.write("e.json", experiment)

    def assert_limit(self, message, changes, within, beyond):
        with self.subTest(message):
            self.rackcast(*self.inputs(**changes(within)))
            self.assertRegex(self.refusal(*self.inputs(**changes(beyond))), message)


class Settings(LimitTest):
    def test_experiments(self):
        def sampled(value):
            sampler = {"type": "constant", "value": value}
            samplers = dict.fromkeys(("iatSampler", "durationSampler", "nohSampler"), sampler)
            return {"failureModels": [{"type": "custom", **samplers}]}

        def swept(end):
            bounds = {"from": end, "to": end}
            return {"sweep": {"topology.clusters[0].powerSource.maxPower": bounds}}

        self.assert_limit("runs .* at most 1,000,000", lambda runs: {"runs": runs}, 10**6, 10**6 + 1)
        self.assert_limit(r"initialSeed .* 9.2e\+18", lambda seed: {"initialSeed": seed}, 92 * 10**17, 921 * 10**16)
        self.assert_limit(r"value .* at most 1e\+100", sampled, 1e100, 1.1e100)
        self.assert_limit(r"from .* at most 1e\+100", swept, 1e100, 1.1e100)
        self.assert_limit(
            "checkpointInterval .* 1,000 years",
            lambda ms: {"checkpointModels": [{"checkpointInterval": ms}]},
            YEARS_1000_MS,
            YEARS_1000_MS + 1,
        )
        self.assert_limit(
            "submissionTime",
            lambda date: {"workloads": [WORKLOAD | {"submissionTime": date}]},
            "0001-01-01",
            "0001-01-01T00:00+00:01",
        )

    def test_topologies(self):
        def cpu(key):
            return lambda value: {"host": {"cpu": HOST["cpu"] | {key: value}}}

        def gpus(count):
            return {
                "host": {
                    "gpu": {"count": count, "coreCount": 1, "coreSpeed": 1000},
                    "gpuPowerModel": HOST["cpuPowerModel"],
                }
            }

        def power(watts):
            return {"host": {"cpuPowerModel": {"modelType": "constant", "power": watts}}}

        def battery(watts):
            policy = {"type": "single", "carbonThreshold": 1}
            return {"cluster": {"battery": {"capacity": 1, "chargingSpeed": watts, "batteryPolicy": policy}}}

        self.assert_limit("it may have 10,000,000", lambda count: {"host": {"count": count}}, 10**7, 10**7 + 1)
        self.assert_limit("it may have 1,000,000", lambda count: {"cluster": {"count": count}}, 10**6, 10**6 + 1)
        self.assert_limit("coreCount .* at most 1,000,000", cpu("coreCount"), 10**6, 10**6 + 1)
        self.assert_limit("count .* at most 1,024", gpus, 1024, 1025)
        self.assert_limit("coreSpeed .* at least 1e-06 MHz", cpu("coreSpeed"), "1 Hz", "0.9 Hz")
        self.assert_limit("coreSpeed .* at most", cpu("coreSpeed"), 1e12, 1.1e12)
        self.assert_limit("power .* at most 1,000,000,000 W", power, "1 GW", "1.1 GW")
        self.assert_limit("chargingSpeed .* at most", battery, "1000 GW", "1001 GW")
        self.assert_limit("pue .* at most 1,000", lambda pue: {"cluster": {"powerSource": {"pue": pue}}}, 1000, 1001)
        self.assert_limit("embodiedCarbon .* at most", lambda kg: {"host": {"embodiedCarbon": kg}}, 1e15, 1.1e15)

    def test_the_nesting_of_imports(self):
        def chain(length):
            for link in range(1, length):
                self.write(f"{link}.json", {"importFrom": f"{link + 1}.json"})
            self.write(f"{length}.json", {"runs": 1})
            return {"importFrom": "1.json"}

        self.assert_limit("deeper than 100 levels", chain, 99, 100)

    def test_too_many_runs_hide_no_other_problem(self):
        wrong = {"host": {"memory": {}}, "task": {"cpu_count": -1}}
        steps = {"from": 1001, "to": 3000}
        huge = {f"topology.clusters[0].hosts[0].{key}": steps for key in ("count", "embodiedCarbon", "cpu.coreSpeed")}
        huge["topology.clusters[0].count"] = {"of": "topology.clusters[0].hosts[0].count"}
        for keys, count in [({"runs": 10**6, "maxNumFailures": [1, 2]}, 2), ({"sweep": huge}, 2000**3)]:
            lines = self.refusal(*self.inputs(**wrong, **keys)).splitlines()
            self.assertEqual(len(lines), 3, lines)
            self.assertRegex("\n".join(lines), f"make {count} scenarios.*\n.*lacks the key memorySize.*\n.*cpu_count")


class Traces(LimitTest):
    def test_values(self):
        def task(name):
            return lambda value: {"task": {name: value}}

        def fragment(name):
            return lambda value: {"fragment": {name: value}}

        last_ms = 253_402_300_799_999
        self.assert_limit("years 1 to 9999", task("submission_time"), last_ms, last_ms + 1)
        self.assert_limit("0 to 1,000 years", fragment("duration"), YEARS_1000_MS, YEARS_1000_MS + 1)
        self.assert_limit("cpu_usage .* 0 to 1e15", fragment("cpu_usage"), 10**15, 10**15 + 1)
        self.assert_limit("32 bits", lambda id_: {"task": {"id": id_}, "fragment": {"id": id_}}, 2**31 - 1, 2**31)
        for name in ("cpu_count", "gpu_count", "node_count"):
            self.assert_limit(f"{name} .* to 2,147,483,647", task(name), 2**31 - 1, 2**31)

    def test_a_string_has_no_limit_of_its_own(self):
        self.rackcast(*self.inputs(task={"name": "n" * 70_000}))

    def test_the_lines_above_a_header(self):
        def titled(lines):
            self.write("c.csv", "A title\n\n" * lines + "timestamp,carbon_intensity\n0,1\n")
            return {"carbonTracePaths": ["c.csv"]}

        self.assert_limit("at most 199 lines", titled, 199, 200)

    def test_a_page_that_claims_a_huge_size(self):
        arguments = self.inputs()
        path = self.folder / "w/fragments.parquet"
        pq.write_table(pa.table(one_row(FRAGMENT)), path, use_dictionary=False)
        start = pq.read_metadata(path).row_group(0).column(0).data_page_offset
        stored = path.read_bytes()
        # In Thrift: the page's type, its unpacked size (2^31 - 1), and its stored size less the 4 bytes added here.
        header = stored[start : start + 3] + b"\xfe\xff\xff\xff\x0f\x15" + bytes([stored[start + 5] - 8])
        end = start + pq.read_metadata(path).row_group(0).column(0).total_compressed_size
        path.write_bytes(stored[:start] + header + stored[start + 6 : end - 4] + stored[end:])
        self.assertIn("a page of the column id unpacks to more than 1 GiB", self.refusal(*arguments))


@unittest.skipIf(SANITIZERS, "reaches limits that are far above real use")
class LargeInputs(LimitTest):
    def tearDown(self):
        self.assertLess(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024, 2e9)

    def refusal_of_parts(self, name, columns, parts):
        """The table is a folder with one part many times over."""
        arguments = self.inputs()
        table = self.folder / "w" / name
        table.unlink()
        table.mkdir()
        pq.write_table(pa.table(columns), self.folder / "part.parquet", row_group_size=10**7)
        for part in range(parts):
            (table / f"{part}.parquet").symlink_to(self.folder / "part.parquet")
        return self.refusal(*arguments)

    def test_the_rows_of_fragments(self):
        message = self.refusal_of_parts("fragments.parquet", {"id": pa.nulls(4 * 10**6)}, 501)
        self.assertIn("more than 2,000,000,000 rows", message)

    def test_the_rows_of_tasks(self):
        message = self.refusal_of_parts("tasks.parquet", dict.fromkeys(TASK, pa.nulls(10**6)), 201)
        self.assertRegex(message, r"^[^\n]*has 201,000,000 rows; .* more than 200,000,000\n$")

    def test_the_values_of_lists(self):
        parents = pa.ListArray.from_arrays([0, 10**6], pa.repeat(1, 10**6))
        message = self.refusal_of_parts("tasks.parquet", {"id": [1], "parents": parents, "name": parents}, 201)
        self.assertIn("the column name has more than 200,000,000 values", message)

    def test_the_text_of_a_column(self):
        names = pa.DictionaryArray.from_arrays(pa.repeat(0, 10**5), ["n" * 100])
        message = self.refusal_of_parts("tasks.parquet", {"name": names}, 108)
        self.assertIn("the column name has more than 1 GiB of text", message)

    def test_a_pipe_without_end(self):
        self.assertIn("larger than 1024 MiB", self.refusal("import", "swf", "/dev/zero", *IMPORT))

    def test_a_large_gzip_file_is_judged_by_the_size_that_it_states(self):
        packed = gzip.compress(random.Random(1).randbytes(17 * MIB), 0)
        self.write("log.gz", packed[:-4] + struct.pack("<I", 1024 * MIB + 1))
        self.assertIn("larger than 1 GiB when unpacked", self.refusal("import", "swf", "log.gz", *IMPORT))


if __name__ == "__main__":
    unittest.main()
